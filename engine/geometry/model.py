"""The equations that the geometry of a sample is read from: learned ones, or the user's own."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..algebra.conjecture import Checked
from ..algebra.equations import MAX_MONOMIALS
from ..algebra.fitting.readable import as_field
from ..algebra.standing import (
    CONFIRMED,
    NONE,
    PARTIAL,
    Standing,
    are_confirmed,
    stand_out,
    standing_of,
)
from ..algebra.system import PolynomialSystem
from ..algebra.variables import Variables
from ..analysis import Context, changed_parameters
from ..dimension.answers import LOW_CONFIDENCE
from ..errors import InputError
from ..parameters import RequestedParameters, TypedPolynomials, declare
from ..results import Field, Number, Result, Text, brief
from ..space.subsample import some_rows
from .arrays import middle, squares
from .limits import EXACT, FEW_POINTS, NOTABLE_SHARE
from .wording import OF_COMPONENTS, TYPED

_NOT_FOUND = "No equations were found that cut out the shape."


@dataclass(frozen=True, eq=False)
class Model:
    """`polynomials` is the value of a `Polynomials` field, and `residual` has each row's distance.

    They are `complete` if their zero set has the sample's dimension, and `exact` if they share
    their complex zeros. `shortfall` says why they are not complete, and `source` names them.
    """

    system: PolynomialSystem
    polynomials: dict[str, Any]
    residual: np.ndarray
    standing: Standing
    confirmed: bool
    complete: bool
    exact: bool
    shortfall: str
    source: str
    #: False if the curved equations are more likely approximations than not.
    stand_out: bool = True

    @classmethod
    def learned(cls, equations: Result) -> Self:
        shortfall = _NOT_FOUND
        if needed := equations.points_needed:
            shortfall = f"Finding its equations needs at least {needed:,} points."
        changes = ", ".join(
            f"{name.replace('_', ' ')} {brief(value)}"
            for name, value in changed_parameters(equations).items()
        )
        return cls(
            PolynomialSystem.of(equations),
            equations.fields["polynomials"].value,
            equations.residual,
            standing_of(equations),
            are_confirmed(equations),
            bool(equations.complete),
            bool(equations.exact),
            shortfall,
            f"the equations learned with {changes}" if changes else "the learned equations",
            stand_out(equations),
        )

    @classmethod
    def typed(cls, context: Context, text: str) -> Self:
        """Raises `InputError` if one of them does not hold on the sample."""
        checked = Checked(context, text)
        for number, verdict in enumerate(checked.verdicts, 1):
            if not verdict.holds:
                raise InputError(f"Equation {number} cannot be used. {verdict.text}")
        system, points = checked.system, context.coordinate_space.coordinates
        complete = _cuts_out(system, points, context.need("local"))
        # Without the centre, whose size would limit the precision.
        moved = replace(system, centre=np.zeros_like(system.centre))
        feet = moved.project(points[some_rows(len(points), FEW_POINTS)] - system.centre)
        misses = np.abs(moved.values(moved.to_local(feet))).max(axis=1, initial=0)
        shortfall = (
            "Your equations hold, but their zero set has more dimensions than the sample, or their "
            "Jacobian has too low a rank on it. Add equations."
        )
        if not complete:
            context.note(f"{shortfall} Until then the results come from neighbourhoods.")
        return cls(
            system,
            checked.field,
            system.distances(points),
            CONFIRMED if complete else PARTIAL,
            complete,
            complete,
            bool(np.median(misses) < EXACT),
            shortfall,
            TYPED,
        )

    @classmethod
    def none(cls, context: Context, shortfall: str) -> Self:
        space = context.coordinate_space
        points = space.coordinates[some_rows(space.size, FEW_POINTS)]
        centre = middle(space, points)
        scale = float(np.sqrt(squares(points - centre).mean())) or 1.0
        system = PolynomialSystem.empty(
            centre, np.zeros((len(centre), 0)), scale, space.homogeneous
        )
        polynomials = as_field([], Variables.of(context.sample))
        return cls(system, polynomials, np.zeros(0), NONE, False, False, False, shortfall, "")

    @property
    def is_typed(self) -> bool:
        return self.source == TYPED

    @property
    def is_empty(self) -> bool:
        return not self.polynomials["terms"]

    @property
    def is_curved(self) -> bool:
        return len(self.system) > 0

    @property
    def is_rational(self) -> bool:
        """Whether all coefficients are fractions, in which the noise has no part."""
        numbers = (number for terms in self.polynomials["terms"] for _, number in terms)
        return all(isinstance(n, str) and not set(n) & set(".e") for n in numbers)


def _cuts_out(system: PolynomialSystem, points: np.ndarray, local: Result) -> bool:
    """Whether the zero set has no more dimensions than any piece that is sure of its own."""
    for piece in local.pieces:
        rows = np.flatnonzero(local.piece == piece["piece"])
        size, rows = len(rows), rows[some_rows(len(rows), FEW_POINTS)]
        # Telling a dimension d takes about 10·2ᵈ points.
        is_sure = (
            np.median(local.confidence[rows]) >= LOW_CONFIDENCE
            and np.log2(size / 10) >= piece["dimension"]
        )
        is_notable = size >= NOTABLE_SHARE * len(points)
        if (
            is_sure
            and is_notable
            and system.dimension_at(system.to_local(points[rows])) > piece["dimension"]
        ):
            return False
    return True


def least_confirmed(models: list[Model]) -> Model | None:
    """Of the components' own equations, those that an answer from them all is no surer than."""
    if not models:
        return None
    weakest = min(
        models, key=lambda each: (each.confirmed, each.standing == CONFIRMED, -each.system.noise)
    )
    return replace(weakest, source=OF_COMPONENTS)


def equation_fields(used: Model | None) -> dict[str, Field]:
    """What a result says of the equations that it rests on, if any."""
    return {
        "equations_used": Text(used and used.source, "From"),
        "equations_standing": Text(used and used.standing, "These equations are"),
        "equations_confirmed": Number(bool(used and used.confirmed), listed=False),
    }


def declare_equations() -> Any:
    help = "Your own equations, which must hold on the sample, in place of the learned ones."
    return declare(TypedPolynomials(None, help, none="learned"))


def declare_equation_settings() -> Any:
    return declare(
        RequestedParameters(
            None,
            'Learn the equations with these parameters, such as {"degree": 4}.',
            none="default",
            advanced=True,
        )
    )


def model_of(context: Context, typed: str | None, settings: dict[str, Any] | None) -> Model:
    if typed:
        return Model.typed(context, typed)
    if context.coordinate_space.coordinates.shape[1] >= MAX_MONOMIALS:
        return Model.none(context, "There are too many coordinates to learn equations in.")
    model = Model.learned(context.need("equations", **(settings or {})))
    if model.complete and not model.is_curved:
        # That no curved equation was found does not show that the sample fills its flat.
        highest = (context.need("dimension").interval or (0, np.inf))[1]
        if highest <= model.system.variables - model.system.homogeneous - 1:
            return replace(model, complete=False, confirmed=False, shortfall=_NOT_FOUND)
    return model
