"""Studies and results that show themselves in a notebook.

The plots are the window's own. Another process draws them, since Qt in the kernel would clash with
any other use of it there, such as napari's.
"""

from __future__ import annotations

import atexit
import base64
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..engine import registry, work
from ..engine.child import ChildDied, ChildPool
from ..engine.errors import InputError
from ..engine.findings.comparison import Comparison, compare, told_apart
from ..engine.results import Curves, Field, Interval, Number, PerPoint, Result, Text, brief
from ..engine.sample import Sample
from ..engine.views.embedding import Embedding, embed
from ..storage import export
from ..storage.atomic import write_bytes
from ..storage.signature import AnyPath
from ..storage.study import ScriptStudy

if TYPE_CHECKING:
    import pandas

#: The results whose plots a study shows. Its findings have computed them.
_PLOTTED_KINDS = "local", "barcode"
_MOST_SPECTRA = 8

_painters = ChildPool()
atexit.register(_painters.close)
#: The sample to draw for each result. Neither is kept alive for the sake of the other.
_samples: weakref.WeakKeyDictionary[Result, weakref.ref[Sample]] = weakref.WeakKeyDictionary()


class NotebookResult(Result):
    """A result as the API hands it out."""

    _index: pandas.Index | None = None
    _columns: tuple[str, ...] = ()

    def to_frame(self) -> pandas.DataFrame:
        """Its values for each point, under the index of the data that were given."""
        import pandas

        columns = export.field_columns(export.listed_per_point([self]))
        if not columns:
            raise InputError(f"{registry.title(self.kind)} has no value for each point.")
        is_whole_sample = self._index is not None and len(self._index) == len(columns[0][1])
        return pandas.DataFrame(dict(columns), self._index if is_whole_sample else None)

    def _repr_html_(self) -> str:
        sample = _samples[self]() if self in _samples else None
        short = {
            name: brief(field.value)
            for name, field in self.fields.items()
            if field.listed and isinstance(field, Number | Interval | Text)
            if field.value is not None
        }
        return _page(
            title=registry.title(self.kind),
            about=", ".join(f".{name}" for name, field in self.fields.items() if field.listed),
            headline=self.summary,
            steps=[step["text"] for step in self.steps],
            rows=[(name, text, "", "") for name, text in short.items() if text],
            notes=self.notes,
            **_drawn({self.kind: _plottable(self, sample)}, sample, self._columns),
        )


class NotebookStudy(ScriptStudy):
    """A study as the API hands it out."""

    def _copy_of(self, shared: Result) -> Result:
        copy = super()._copy_of(shared)
        result = NotebookResult(**{part.name: getattr(copy, part.name) for part in fields(copy)})
        vars(result).update(_index=self._index, _columns=self.given_cloud.columns)
        if result.per_point() or result.kind == "cycle":
            _samples[result] = weakref.ref(self.preparation.shown if result.steps else self.given)
        return result

    def by(self, label: Any, equal_sizes: bool = True) -> NotebookComparison:
        """Dimension, pieces and loops for each class of a label, or of a value for each row."""
        return NotebookComparison.of([(self.given_cloud.name, self)], label, equal_sizes)

    def _repr_html_(self) -> str:
        about = {"title": self.given_cloud.name, "about": self.given.description}
        try:
            findings = list(self.every_finding().values())
            results, _ = self.default_results(_PLOTTED_KINDS)
        except InputError as error:
            return _page(**about, notes=[str(error)])
        return _page(
            **about,
            headline=self.summary,
            steps=[step.text for step in self.steps],
            rows=[(f.title, f.answer, f.remark, f.sureness) for f in findings],
            **_drawn(results, self.preparation.shown, self.given_cloud.columns),
        )


class NotebookComparison(Comparison):
    """A comparison of groups as the API hands it out."""

    @classmethod
    def of(cls, studies: Sequence[tuple[str, ScriptStudy]], by: Any, equal_sizes: bool) -> Self:
        names = told_apart(name for name, _ in studies)
        groupings = [study.grouping(by, n) for n, (_, study) in zip(names, studies, strict=True)]
        comparison = compare(groupings, equal_sizes)
        for name, reason in comparison.failures.items():
            raise InputError(f"{name}: {reason}")
        return cls(**vars(comparison))

    def to_frame(self) -> pandas.DataFrame:
        """A row for each group, under its name."""
        import pandas

        heading, *rows = self.table()
        return pandas.DataFrame(rows, columns=heading).set_index(list(self.headings))

    def save(self, path: AnyPath) -> None:
        """The table as .csv, or the figure as .pdf, .svg or .png."""
        export.check_result_output(path, (".csv", *export.FIGURE_SUFFIXES))
        suffix = Path(path).suffix.lower()
        if suffix == ".csv":
            export.write_table(self.table(), path)
        else:
            write_bytes(path, self._figure(suffix))

    def _figure(self, suffix: str) -> bytes:
        try:
            return _painters.call(_draw_groups, (self, suffix), lambda: work.progress(0))
        except (ImportError, ChildDied) as error:
            raise InputError(f"The figure needs Qt, which cannot start here ({error}).") from error

    def _repr_html_(self) -> str:
        about = {
            "title": f"By {self.by or 'sample'}",
            "table": self.in_words(),
            "notes": self.notes,
        }
        try:
            address = f"data:image/png;base64,{base64.b64encode(self._figure('.png')).decode()}"
        except InputError as error:
            return _page(**about, trouble=str(error))
        return _page(**about, images=[("", address)])


def _draw_groups(comparison: Comparison, suffix: str) -> bytes:
    from .figures.groups import groups_file

    return groups_file(comparison, suffix)


def _plottable(result: Result, sample: Sample | None) -> Result:
    """The two kinds that have no plot of their own get fields that do."""
    drawn: dict[str, Field] = {}
    if result.kind == "spectra":
        medians = np.nanmedian(result.shares, axis=1).T[1 : _MOST_SPECTRA + 1]
        curves = {
            f"{count} {'axes' if count > 1 else 'axis'}": m for count, m in enumerate(medians, 1)
        }
        shares = Curves(curves, "Median share of the variance", over="distances", log_x=True)
        drawn = {"distances": result.fields["distances"], "shares": shares}
    elif result.kind == "cycle" and sample:
        is_on_it = np.isin(np.arange(len(sample.cloud)), result.rows)
        values = np.where(is_on_it, 0, np.nan)
        drawn = {"rows": PerPoint(values, "Cycle", whole=True, names=("on it",), missing="off it")}
    return replace(result, fields=drawn) if drawn else result


def _drawn(
    results: Mapping[str, Result], sample: Sample | None, columns: tuple[str, ...]
) -> dict[str, Any]:
    """The `images` and `equations` of the results, or the `trouble` with drawing them."""
    view = None
    with suppress(InputError):
        view = sample and replace(embed(sample, "principal", []), place=None, lift=None)
    has_steps = bool(sample and sample.origin.steps)
    try:
        return _painters.call(_draw, (results, view, has_steps, columns), lambda: work.progress(0))
    except (ImportError, ChildDied) as error:
        return {"trouble": f"The plots need Qt, which cannot start here ({error})."}


def _draw(
    results: Mapping[str, Result], view: Embedding | None, has_steps: bool, columns: tuple[str, ...]
) -> dict[str, Any]:
    from . import offscreen, report

    offscreen.application()
    plots = report.figures(results, ".png")
    images, equations = [], []
    for kind, result in results.items():
        images += report.cloud_images(result, view, has_steps) if view else []
        images += [] if kind == "cycle" else plots[kind]
        equations += report.typeset(result, columns)
    return {"images": [(image.caption, image.address) for image in images], "equations": equations}


def _page(**parts: Any) -> str:
    import jinja2

    source = (files("variscope.resources") / "notebook.html").read_text("utf-8")
    return jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source).render(parts)
