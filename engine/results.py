"""Results: records of named fields. Storage, export and plots know the field types alone."""

import math
import pickle
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from .polynomial_text import as_python, symbols
from .threads import cached_property
from .version import VERSION, is_older


@dataclass(frozen=True, eq=False)
class Field:
    """`value` is built from None, numbers, text, arrays, lists and dicts with text keys.

    A field that is not `listed` is evidence for the window: it is stored, and is an attribute of
    the result, but JSON and CSV leave it out.
    """

    value: Any
    label: str = ""
    listed: bool = True

    def public(self) -> Any:
        """The value as an attribute of the result."""
        return self.value

    def plain(self) -> Any:
        """The value as JSON holds it."""
        return plain(self.value)


F = TypeVar("F", bound=Field)


class Number(Field):
    """One number; NaN or None where the sample cannot give it."""


@dataclass(frozen=True, eq=False)
class Interval(Field):
    """The pair (low, high) that goes with the `Number` field named by `of`."""

    of: str = ""

    def public(self) -> tuple[float, ...] | None:
        return None if self.value is None else tuple(self.value)


class Text(Field):
    """A word or a sentence."""


class Array(Field):
    """An array or a list of any shape."""


@dataclass(frozen=True, eq=False)
class PerPoint(Field):
    """One value for each row of the sample; the viewer can colour by it.

    `whole` values get a legend, and others a colour bar. With `names`, the value i stands for
    `names[i]`. `missing` is what a NaN means. `cyclic` values are angles from 0 to 2π.
    """

    whole: bool = False
    names: tuple[str, ...] = ()
    missing: str = "undefined"
    cyclic: bool = False

    def spread(self, rows: np.ndarray, count: int) -> Self:
        """For a sample of `count` rows, of which these `rows` have the values."""
        values = np.full(count, np.nan)
        values[rows] = self.value
        return replace(self, value=values)


class Angles(Field):
    """`value[row, loop]` is an angle from 0 to 2π."""

    def columns(self, name: str) -> dict[str, PerPoint]:
        """A field for each loop: `angle_1`, `angle_2`, … if this one's `name` is `angles`."""
        return {
            f"{name.removesuffix('s')}_{loop}": PerPoint(
                values, f"{self.label} {loop}", self.listed, cyclic=True
            )
            for loop, values in enumerate(self.value.T, 1)
        }


@dataclass(frozen=True, eq=False)
class Curves(Field):
    """Named arrays, each over the `Array` field named by `over`. NaN is a gap."""

    over: str = "scales"
    log_x: bool = False
    log_y: bool = False


class Bars(Field):
    """For each degree, an array with rows of birth and death."""


class Rows(Field):
    """Indices of rows of the sample."""


class Table(Field):
    """A list of dicts that share their keys. A cell may be a field, such as `Polynomials`."""

    def public(self) -> list[dict[str, Any]]:
        return [
            {key: cell.public() if isinstance(cell, Field) else cell for key, cell in row.items()}
            for row in self.value
        ]


class Polynomials(Field):
    """`value` is {"variables": n, "terms": [for each polynomial, [[exponents, coefficient], …]]}.

    A coefficient is a float, or text such as "-3" or "1/2" where it is exact. The variables are
    the columns given, unless "names" lists the prepared coordinates that they are instead.
    """

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # In many variables the exponents run to millions, which `deepcopy` would visit singly.
        return replace(self, value=pickle.loads(pickle.dumps(self.value)))

    @cached_property
    def _polynomials(self) -> list[Any]:
        import sympy

        variables = [sympy.Symbol(name) for name in symbols(self.value)]
        return [
            sympy.Poly.from_dict(
                {tuple(e): sympy.Rational(c) if isinstance(c, str) else c for e, c in terms},
                *variables,
            )
            for terms in self.value["terms"]
        ]

    def public(self) -> list[Any]:
        return list(self._polynomials)

    def plain(self) -> list[str]:
        # Not through sympy, which takes minutes to print hundreds of variables.
        return as_python(self.value)


#: The names under which the project file records the types.
FIELD_TYPES: dict[str, type[Field]] = {
    "number": Number,
    "interval": Interval,
    "text": Text,
    "array": Array,
    "per-point": PerPoint,
    "angles": Angles,
    "curves": Curves,
    "bars": Bars,
    "rows": Rows,
    "table": Table,
    "polynomials": Polynomials,
}


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What an analysis found. Each field is an attribute.

    `requested` holds the parameters as they were asked for, which reproduces the result;
    `parameters` holds those used, with the automatic ones resolved. `summary` is the answer in
    one line, `sources` names the kinds of result that this one drew on, and `version` is that of
    the Variscope that made it. `steps` are those that prepared the sample for it, and `unit` is
    what they left lengths in, if not the data's own.
    """

    kind: str
    method: str
    fields: dict[str, Field]
    summary: str = ""
    projective: bool = False
    requested: dict[str, Any] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    version: str = VERSION
    steps: tuple[dict[str, Any], ...] = ()
    unit: str = ""

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dict__.get("fields", ()):
            raise AttributeError(f"This result has no field {name!r}.")
        return self.fields[name].public()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.fields]

    def __repr__(self) -> str:
        return f"<{self.kind}: {self.summary}; fields {', '.join(self.fields)}>"

    @property
    def seed(self) -> int | None:
        return self.parameters.get("seed")

    @property
    def is_older(self) -> bool:
        """Whether an earlier version made it, so that running it again may give a better answer."""
        return is_older(self.version)

    def fields_of(self, field_type: type[F]) -> dict[str, F]:
        return {name: item for name, item in self.fields.items() if isinstance(item, field_type)}

    def per_point(self) -> dict[str, PerPoint]:
        """The fields with one value for each row, with each column of `Angles` as one."""
        found: dict[str, PerPoint] = {}
        for name, item in self.fields.items():
            if isinstance(item, Angles):
                found |= item.columns(name)
            elif isinstance(item, PerPoint):
                found[name] = item
        return found

    def plain(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        listed = {name: item.plain() for name, item in self.fields.items() if item.listed}
        about = {"summary": self.summary, "parameters": self.parameters, "notes": self.notes}
        origin = {"version": self.version, "steps": self.steps, "unit": self.unit}
        return listed | plain(about | origin)


def plain(value: Any) -> Any:
    """Lists, dicts and scalars only, with None for a number that is undefined or infinite."""
    if isinstance(value, Field):
        return value.plain()
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.where(np.isfinite(value), value.astype(object), np.array(None)).tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def brief(value: Any) -> str:
    """A plain value in a few words, for people to read."""
    if isinstance(value, list | tuple):
        start = ", ".join(map(brief, value[:8]))
        return f"{start}, …" if len(value) > 8 else start
    return f"{value:.5g}" if isinstance(value, float) else str(value)
