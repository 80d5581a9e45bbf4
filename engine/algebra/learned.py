"""What a search for equations has learned, and the result that shows it."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..analysis import Context
from ..results import Array, Number, PerPoint, Polynomials, Result, Table, Text
from .fitting.readable import as_field
from .fitting.writer import Equation
from .standing import APPROXIMATE, Standing, counted
from .support import Support
from .system import PolynomialSystem
from .variables import Variables


@dataclass(frozen=True, eq=False)
class Learned:
    """The fields of the result, which the manual's page on equations explains.

    `lacks_points` says that the points needed belong in the summary.
    """

    equations: list[Equation]
    system: PolynomialSystem
    residual: np.ndarray
    standing: Standing
    kernel: list[dict[str, Any]]
    advice: str
    points_needed: int | None
    lacks_points: bool
    complete: bool = False
    exact: bool = True
    support: Support = field(default_factory=Support)
    dimensions: list[int] = field(default_factory=list)
    spectra: dict[str, np.ndarray] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)

    @property
    def degree(self) -> int:
        """The highest that is shown."""
        return self.kernel[-1]["degree"]

    @property
    def summary(self) -> str:
        found = self.equations
        summary = counted(each.degree for each in found) or "No equations"
        if self.standing == APPROXIMATE:
            summary += f" that {'fits' if len(found) == 1 else 'fit'} to within the noise"
        if not self.lacks_points:
            return summary
        lacking = f"degree {self.degree} needs at least {self.points_needed:,} points"
        return f"{summary}; {lacking}" if found else f"Too few points: {lacking}"

    def result(self, context: Context, variables: Variables) -> Result:
        rows = [{"degree": each.degree, "residual": each.residual} for each in self.equations]
        return context.result(
            self.summary,
            polynomials=Polynomials(as_field(self.equations, variables), "Equations"),
            in_prepared=Number(variables.are_prepared, "In prepared coordinates", listed=False),
            variables=Array(list(variables.names), "Variables"),
            coordinates=Array(
                list(variables.places), "Variables that are coordinates", listed=False
            ),
            equations=Table(rows, "Residuals on held-out points"),
            kernel=Table(self.kernel, "Kernel by degree"),
            residual=PerPoint(self.residual, "Distance from the equations", missing="no equations"),
            standing=Text(self.standing, "Standing"),
            complete=Number(self.complete, "Complete"),
            exact=Number(self.exact, "Consistent to rounding error"),
            sureness=Text(self.support.sureness, "That these are all the equations", listed=False),
            hidden_miss=Number(self.support.hidden_miss, "Unseen miss, in radii", listed=False),
            stand_out=Number(self.support.stand_out, "Apart from approximations", listed=False),
            ruled_out=Number(
                self.support.ruled_out, "No curved equation up to degree", listed=False
            ),
            advice=Text(self.advice, "What would help", listed=False),
            points_needed=Number(self.points_needed, "Points needed"),
            dimension=Number(max(self.dimensions, default=None), "Dimension", listed=False),
            dimensions=Array(self.dimensions, "Dimensions", listed=False),
            singular_values=Array(self.spectra, "Singular values", listed=False),
            thresholds=Array(self.thresholds, "Thresholds", listed=False),
            system=Array(asdict(self.system), "Equations in local coordinates", listed=False),
        )
