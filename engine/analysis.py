"""What an analysis is, and how one runs on a sample."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import registry, work
from .cloud import Cloud
from .errors import InputError
from .parameters import declared, validate
from .results import Field, Result, plain
from .sample import Request, Sample
from .threads import one_blas_thread

if TYPE_CHECKING:
    import numpy as np

    from .space.spaces import CoordinateSpace


@dataclass(frozen=True)
class Analysis:
    """A frozen dataclass of declared parameters and a function `(context, parameters) → result`.

    The function's docstring is the analysis's entry in the reference. It gets the sample as given,
    unless it `prepares` under its parameters. A detail gets the same sample as the kind of result
    that it `explains`.
    """

    title: str
    parameters: type
    function: Callable[[Context, Any], Result]
    needs_coordinates: bool = False
    prepares: Callable[[Any], bool] = lambda _: False
    explains: str = ""


def always(parameters: Any) -> bool:
    """`prepares`, for an automatic method."""
    return True


class Context:
    """An analysis's view of its sample and its caller."""

    progress = staticmethod(work.progress)

    def __init__(self, sample: Sample, request: Request, is_needed: bool) -> None:
        #: Whether anyone would see a partial result. Nobody sees that of a needed analysis.
        self.shows_partial = work.monitor().shows_partial and not is_needed
        self.sample = sample
        self.space = sample.space
        self._request = request
        self._outermost_stage = work.current_stage()
        self._chosen: dict[str, Any] = {}
        self._notes: list[str] = []
        self._sources: list[str] = []

    @property
    def coordinate_space(self) -> CoordinateSpace:
        """`space`, for an analysis that declares `needs_coordinates`."""
        return self.space  # type: ignore[return-value]

    def need(self, kind: str, **parameters: Any) -> Result:
        """Another analysis of this sample, computed once and then reused.

        Its progress fills the stage that the call stands in. Outside any, the bar stays still.
        """
        self._sources.append(kind)
        if _is_detail(self._request.kind):
            # A click is about the result on show, even if this version would compute another.
            shown = self.sample.on_show.get(kind)
            if shown and Request.of(shown) == validated(kind, parameters)[0]:
                return shown
        with work.uncounted() if work.current_stage() is self._outermost_stage else nullcontext():
            return run(self.sample, kind, parameters, is_needed=True)

    def of_part(self, part: Cloud) -> Context:
        """The context of the same analysis on some of the points, with results of its own."""
        return Context(Sample(part, self.sample.projective), self._request, is_needed=True)

    def of_rows(self, rows: np.ndarray) -> Context:
        """As `of_part`, for rows of this sample, whose columns keep their origin."""
        part = Sample(
            self.sample.cloud.subset(rows, "part"), self.sample.projective, self.sample.origin
        )
        return Context(part, self._request, is_needed=True)

    def chose(self, **values: Any) -> None:
        """Record the values taken for parameters that were left automatic."""
        self._chosen |= plain(values)

    def note(self, text: str) -> None:
        self._notes.append(text)

    def publish(self, summary: str, /, **fields: Field) -> None:
        """Show a partial result. It is never stored."""
        if self.shows_partial:
            work.monitor().publish(self.result(summary, **fields))

    def result(self, summary: str, /, **fields: Field) -> Result:
        """The analysis's answer: `summary` in one line, and a field for each attribute."""
        kind, method, requested = self._request
        named = {"method": method} if method else {}
        space = {"projective": self.sample.projective}
        return Result(
            kind=kind,
            method=method,
            fields=fields,
            summary=summary,
            projective=self.sample.projective,
            requested=requested,
            parameters=named | requested | self._chosen | space,
            notes=tuple(dict.fromkeys(self._notes)),
            sources=tuple(dict.fromkeys(self._sources)),
            steps=self.sample.origin.steps,
            unit=self.sample.origin.unit,
        )


def find_analysis(kind: str, method: str | None = None) -> Analysis:
    """Raises `InputError` if there is none, or if its plug-in is broken."""
    method = registry.method_name(kind, method)
    if registry.is_built_in(kind, method):
        return registry.load(kind, method)
    try:
        analysis = registry.load(kind, method)
        if not isinstance(analysis, Analysis):
            raise TypeError("its entry point is not an Analysis")
        declared(analysis.parameters)
    except Exception as error:
        raise InputError(
            f"The plug-in {kind}.{method} cannot be loaded ({type(error).__name__}: {error}). "
            "Update or uninstall its package."
        ) from error
    return analysis


def run(sample: Sample, kind: str, given: Mapping[str, Any], is_needed: bool = False) -> Result:
    """Run an analysis. `given` holds its parameters and, where the kind has several, `method`."""
    return run_validated(sample, *validated(kind, given), is_needed=is_needed)


def run_validated(
    sample: Sample, request: Request, analysis: Analysis, parameters: Any, is_needed: bool = False
) -> Result:
    """As `run`, with what `validated` gave."""
    kind = request.kind
    if analysis.needs_coordinates and sample.cloud.is_distance_matrix:
        raise InputError(f"{analysis.title} needs coordinates, and this is a distance matrix.")

    def compute() -> Result:
        with one_blas_thread if registry.is_built_in(kind, request.method) else nullcontext():
            return analysis.function(Context(sample, request, is_needed), parameters)

    if _is_detail(kind):
        return compute()
    is_default = request.method == registry.method_name(kind, None)
    return sample.once(request, compute, keep=is_default and parameters == analysis.parameters())


def validated(kind: str, given: Mapping[str, Any]) -> tuple[Request, Analysis, Any]:
    """What is asked for, the analysis that answers it, and its checked parameters."""
    method = registry.method_name(kind, given.get("method"))
    analysis = find_analysis(kind, method)
    values = {name: value for name, value in given.items() if name != "method"}
    parameters: Any = validate(analysis.parameters, values, analysis.title)
    requested = plain({f.name: getattr(parameters, f.name) for f in dataclasses.fields(parameters)})
    return Request(kind, method, requested), analysis, parameters


def changed_parameters(result: Result) -> dict[str, Any]:
    """Those that were asked for and are not the defaults."""
    known = declared(find_analysis(result.kind, result.method).parameters)
    return {
        n: v for n, v in result.requested.items() if n in known and v != plain(known[n].default)
    }


def _is_detail(kind: str) -> bool:
    return not registry.KINDS[kind].function
