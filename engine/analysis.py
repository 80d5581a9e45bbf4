"""What an analysis is, and how one runs on a sample."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import registry, work
from .cloud import Cloud
from .errors import InputError
from .parameters import validate
from .results import Field, Result, plain

if TYPE_CHECKING:
    from .space.spaces import CoordinateSpace, Space

_REMEMBERED_RESULTS = 12


@dataclass(frozen=True)
class Analysis:
    """A frozen dataclass of declared parameters and a function `(context, parameters) → result`.

    The function's docstring is the analysis's entry in the reference.
    """

    title: str
    parameters: type
    function: Callable[[Context, Any], Result]
    needs_coordinates: bool = False


class Sample:
    """A cloud in a space, with the results found for it lately."""

    def __init__(self, cloud: Cloud, projective: bool = False) -> None:
        self.cloud = cloud
        self.projective = bool(projective)
        self._results: list[Result] = []

    @cached_property
    def space(self) -> Space:
        # Deferred, with scipy, to keep it out of the time to the first frame.
        from .space.spaces import space_of

        return space_of(self.cloud, self.projective)

    def checked(self) -> Sample:
        """Itself, if it has a shape to learn in its space. Raises `InputError` if not."""
        _ = self.space
        return self

    def remember(self, result: Result) -> None:
        others = [known for known in self._results if known is not result]
        self._results = [result, *others][:_REMEMBERED_RESULTS]

    def recall(self, kind: str, method: str, requested: dict[str, Any]) -> Result | None:
        wanted = kind, method, requested
        return next((r for r in self._results if (r.kind, r.method, r.requested) == wanted), None)


class Context:
    """An analysis's view of its sample and its caller."""

    progress = staticmethod(work.progress)

    def __init__(
        self, sample: Sample, kind: str, method: str, requested: dict[str, Any], is_needed: bool
    ) -> None:
        #: Whether anyone would see a partial result. Nobody sees that of a needed analysis.
        self.shows_partial = work.monitor().shows_partial and not is_needed
        self.sample = sample
        self.space = sample.space
        self._kind, self._method, self._requested = kind, method, requested
        self._chosen: dict[str, Any] = {}
        self._notes: list[str] = []
        self._sources: list[str] = []

    @property
    def coordinate_space(self) -> CoordinateSpace:
        """`space`, for an analysis that declares `needs_coordinates`."""
        return self.space  # type: ignore[return-value]

    def need(self, kind: str, **parameters: Any) -> Result:
        """Another analysis of this sample, computed once and then reused."""
        self._sources.append(kind)
        return run(self.sample, kind, parameters, is_needed=True)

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
        named = {"method": self._method} if self._method else {}
        space = {"projective": self.sample.projective}
        return Result(
            kind=self._kind,
            method=self._method,
            fields=fields,
            summary=summary,
            projective=self.sample.projective,
            requested=self._requested,
            parameters=named | self._requested | self._chosen | space,
            notes=tuple(dict.fromkeys(self._notes)),
            sources=tuple(dict.fromkeys(self._sources)),
        )


def run(sample: Sample, kind: str, given: Mapping[str, Any], is_needed: bool = False) -> Result:
    """Run an analysis. `given` holds its parameters and, where the kind has several, `method`."""
    method = registry.method_name(kind, given.get("method"))
    analysis = registry.analysis(kind, method)
    settings = {name: value for name, value in given.items() if name != "method"}
    parameters: Any = validate(analysis.parameters, settings, analysis.title)
    requested = plain({f.name: getattr(parameters, f.name) for f in dataclasses.fields(parameters)})
    if analysis.needs_coordinates and sample.cloud.is_distance_matrix:
        raise InputError(f"{analysis.title} needs coordinates, and this is a distance matrix.")
    result = sample.recall(kind, method, requested)
    if result is None:
        result = analysis.function(Context(sample, kind, method, requested, is_needed), parameters)
    sample.remember(result)
    return result
