"""Studies of what a script or a command hands over: a file, a project or an array."""

from __future__ import annotations

import copy
import os
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..engine.cloud import Cloud
from ..engine.errors import InputError
from ..engine.findings.groups import GROUPS, Grouping, stored_groups
from ..engine.findings.questions import EVIDENCE_KINDS
from ..engine.findings.study import Study
from ..engine.prepare.preparation import Preparations
from ..engine.results import PerPoint, Result
from ..engine.sample import Sample
from . import export, project_file, readers
from .project import SampleEntry
from .readers.options import ROW_NAME
from .signature import AnyPath, is_project

if TYPE_CHECKING:
    import pandas

#: Earlier samples are forgotten once there are more than this many, or they hold more values.
_MOST_RECENT_SAMPLES, _MOST_RECENT_VALUES = 4, 10_000_000

_PER_POINT_KINDS = "local", "singular", "equations", "coordinates", "geometry"

_recent_samples: list[Preparations] = []
_recent_lock = threading.Lock()


class ScriptStudy(Study):
    """A study that shares its work with recent ones of equal points, and can be saved.

    What is shared is private: the caller may change its array, or a result, without effect.
    """

    #: The index of the data frame or AnnData that was given.
    _index: pandas.Index | None = None

    def __init__(self, cloud: Cloud, projective: bool = False, prepare: Any = True) -> None:
        shared = _shared_preparations(cloud, bool(projective))
        cloud = replace(cloud, points=_read_only(shared.given.cloud.points))
        super().__init__(cloud, projective, prepare, shared)
        self._copies: dict[Result, Result] = {}
        self._stored_groups: list[Result] = []
        self._groupings: dict[str | None, Grouping] = {}

    @classmethod
    def of(cls, data: Any, projective: bool, prepare: Any, reading: Mapping[str, Any]) -> Self:
        """`data` is points, a table or a path. Of a project, the current sample is taken."""
        if isinstance(data, str | os.PathLike):
            return cls.of_entry(samples_in(data, reading, warnings.warn)[0], projective, prepare)
        if isinstance(data, Cloud):
            if reading:
                raise InputError(
                    f"A Cloud has been read already, so {', '.join(reading)} cannot apply."
                )
            return cls(data, projective, prepare)
        cloud = readers.read(data, **reading) if reading or _is_table(data) else Cloud(data)
        study = cls(cloud, projective, prepare)
        study._index = _index_of(data, cloud)
        return study

    @classmethod
    def of_entry(cls, entry: SampleEntry, projective: bool = False, prepare: Any = True) -> Self:
        """It reuses the entry's results, as far as they can be read, and by default its steps."""
        entry = replace(entry, projective=entry.projective or projective)
        recipe = entry.recipe if prepare is True else prepare
        study = cls(replace(entry.cloud.get(), name=entry.name), entry.projective, recipe)
        for kept in entry.results:
            if kept.projective == entry.projective:
                with suppress(InputError):
                    study.reuse(kept.result.get())
        return study

    @property
    def cloud(self) -> Cloud:
        prepared = super().cloud
        return replace(prepared, points=_read_only(prepared.points))

    def result(self, kind: str, **parameters: Any) -> Result:
        shared = super().result(kind, **parameters)
        if shared not in self._copies:
            self._copies[shared] = self._copy_of(shared)
        return self._copies[shared]

    def reuse(self, stored: Result) -> None:
        super().reuse(stored)
        if stored.kind == GROUPS:
            self._stored_groups.append(stored)

    def grouping(self, by: Any, name: str) -> Grouping:
        """`by` is a label's name, a value for each row, or None for the sample as one group."""
        if not (by is None or isinstance(by, str)):
            title = str(getattr(by, "name", None) or "group")
            return Grouping(name, lambda: self, title, values=_one_a_row(by, len(self.given_cloud)))
        earlier = [each.result for each in self._groupings.values() if each.result]
        stored = stored_groups([*self._stored_groups, *earlier], by, self.projective, self.recipe)
        self._groupings[by] = Grouping(name, lambda: self, by, stored)
        return self._groupings[by]

    def _copy_of(self, shared: Result) -> Result:
        return copy.deepcopy(shared)

    @property
    def results_so_far(self) -> list[Result]:
        """Those that were asked for, in that order, and then the groups."""
        return [*self._copies, *filter(None, (each.result for each in self._groupings.values()))]

    def per_point(self) -> dict[str, PerPoint]:
        """The default results that have a value for each point, by the names of their columns."""
        results, _ = self.default_results(_PER_POINT_KINDS)
        return export.listed_per_point(results.values(), len(self.given_cloud))

    def to_frame(self, results_only: bool = False) -> pandas.DataFrame:
        """A row for each row given: its coordinates, its labels and its per-point results."""
        import pandas

        if results_only:
            return pandas.DataFrame(dict(export.field_columns(self.per_point())), self._index)
        columns = dict(export.point_columns(self.given_cloud, self.per_point()))
        # pandas cannot sort or group by a name that is both a column's and the index's.
        for name in () if self._index is None else {ROW_NAME, *self._index.names}:
            if name in self.given_cloud.labels:
                columns.pop(name, None)
        return pandas.DataFrame(columns, self._index)

    def save(self, path: AnyPath) -> None:
        """Add the sample to a project, new or not, with every finding's evidence.

        Any other result that was asked of this study is kept too.
        """
        evidence = self.default_results(EVIDENCE_KINDS)[0].values()
        self.keep(path, list(dict.fromkeys([*self.results_so_far, *evidence])))

    def keep(self, path: AnyPath, results: Sequence[Result]) -> None:
        """Add the sample to a project with just these results."""
        project_file.add_results(path, self.given_cloud, self.projective, results, self.recipe)


def _one_a_row(values: Any, count: int) -> np.ndarray:
    """With pandas' missing values as blanks."""
    if np.ndim(values) != 1 or len(values) != count:
        raise InputError(f"Group by the name of a label, or by a value for each of {count:,} rows.")
    if np.asarray(values).dtype != object:
        return np.asarray(values)
    import pandas

    return np.where(pandas.isna(values), "", np.asarray(values).astype(str))


def _index_of(data: Any, cloud: Cloud) -> pandas.Index | None:
    """That of a data frame or an AnnData, for the rows that became the cloud's points."""
    if cloud.reading.get("options", {}).get("transpose"):
        return None
    index: Any = getattr(getattr(data, "obs", data), "index", None)
    rows_given = len(cloud) + len(cloud.reading.get(readers.DROPPED_ROWS, ()))
    if not hasattr(index, "names") or len(index) != rows_given:
        return None
    return index if rows_given == len(cloud) else index[readers.rows_in_table(cloud)]


def _is_table(data: Any) -> bool:
    """Whether it is more than an array of numbers, whose columns are all coordinates."""
    is_named = isinstance(data, Mapping) or getattr(getattr(data, "dtype", None), "names", None)
    return bool(is_named) or any(hasattr(data, a) for a in ("columns", "iloc", "obs", "toarray"))


def samples_in(
    path: AnyPath,
    reading: Mapping[str, Any],
    warn: Callable[[str], object],
    current_first: bool = True,
) -> list[SampleEntry]:
    """The sample in a data file, or all those of a project.

    `warn` is told if the project is damaged but can be read.
    """
    if not is_project(path):
        return [SampleEntry.of(readers.read(path, **reading))]
    if reading:
        raise InputError(
            f"{path} is a project, whose samples have been read already, so the reading options "
            f"({', '.join(reading)}) cannot apply. Leave them out, or name the data file."
        )
    project = project_file.ProjectFile(path).open(warn)
    if not project.samples:
        raise InputError(f"{path} holds no samples.")
    return sorted(
        project.samples, key=lambda sample: current_first and sample.id != project.current
    )


def forget_recent_samples() -> None:
    """Free their memory, and have the next call start afresh."""
    with _recent_lock:
        _recent_samples.clear()


def _shared_preparations(cloud: Cloud, projective: bool) -> Preparations:
    def is_same(known: Preparations) -> bool:
        return known.given.projective == projective and is_same_data(known.given.cloud, cloud)

    with _recent_lock:
        shared = next(filter(is_same, _recent_samples), None)
        shared = shared or Preparations(Sample(copy.deepcopy(cloud), projective))
        earlier = [known for known in _recent_samples if known is not shared]
        del earlier[_MOST_RECENT_SAMPLES:]
        while sum(known.given.cloud.points.size for known in earlier) > _MOST_RECENT_VALUES:
            earlier.pop()
        _recent_samples[:] = [shared, *earlier]
        return shared


def is_same_data(first: Cloud, second: Cloud) -> bool:
    """In all that preparation and analyses read."""

    def outline(cloud: Cloud) -> tuple:
        return (
            cloud.is_distance_matrix,
            cloud.columns,
            [*cloud.labels],
            cloud.reading.get("options"),
        )

    def is_same_label(name: str) -> bool:
        ours, theirs = np.asarray(first.labels[name]), np.asarray(second.labels[name])
        return np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == theirs.dtype.kind == "f")

    return (
        outline(first) == outline(second)
        and np.array_equal(first.points, second.points)
        and all(map(is_same_label, first.labels))
    )


def _read_only(points: np.ndarray) -> np.ndarray:
    view = points.view()
    view.flags.writeable = False
    return view
