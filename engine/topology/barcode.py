"""The barcode analysis."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Analysis, Context
from ..farthest import farthest_points
from ..parameters import AUTO, Auto, Choice, Real, Switch, Whole, declare, declare_seed
from ..results import Array, Bars, Interval, Number, Result, Rows, Text
from .rips import rips_bars


@dataclass(frozen=True)
class Parameters:
    max_degree: int | Auto = declare(Whole(AUTO, "Highest degree of holes.", low=0, high=8))
    field: int = declare(Whole(2, "The prime p of the coefficients Z/p.", low=2, high=251))
    complex: str = declare(Choice(AUTO, "The complex.", options=("auto", "rips", "alpha")))
    max_distance: float | Auto | None = declare(Real(AUTO, "The cut-off.", above=0, none="all"))
    landmarks: int | Auto | None = declare(Whole(AUTO, "Points used.", low=2, none="all"))
    compare_fields: bool = declare(Switch(False, "Also compute over Z/3, to reveal torsion."))
    seed: int = declare_seed()


def barcode(context: Context, parameters: Parameters) -> Result:
    """Persistent homology on farthest-point landmarks."""
    degree = 2 if parameters.max_degree == AUTO else parameters.max_degree
    count = 200 if parameters.landmarks == AUTO else parameters.landmarks or context.space.size
    cutoff = np.inf if parameters.max_distance in (AUTO, None) else float(parameters.max_distance)
    rows, radii = farthest_points(context.space, count, parameters.seed)
    space = context.space.subset(rows)
    low, high = 2.5 * radii[-1], 3.5 * radii[-1]
    fields = {}
    for prefix, field in [("", parameters.field), ("other_", 3)][: 1 + parameters.compare_fields]:
        bars = rips_bars(space, degree, field, cutoff)
        betti = [int(((b[:, 0] <= low) & (b[:, 1] > high)).sum()) for b in bars]
        fields |= {f"{prefix}bars": Bars(bars, "Bars"), f"{prefix}betti": Array(betti, "Betti")}
    if parameters.compare_fields:
        fields["other_field"] = Number(3, "Other field")
    return context.result(
        "Betti numbers " + ", ".join(map(str, fields["betti"].value)),
        **fields,
        window=Interval((low, high), "Supporting scales", of="betti"),
        complex=Text("rips", "Complex"),
        cutoff=Number(min(cutoff, space.diameter), "Cut-off"),
        landmarks=Rows(rows, "Landmarks", listed=False),
        error=Number(2 * radii[-1], "Error from subsampling"),
    )


ANALYSIS = Analysis("Barcode", Parameters, barcode)
