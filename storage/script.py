"""The lines of Python that reproduce a result. Values go through `repr`, so text stays text."""

from typing import Any

import numpy as np

from ..engine import registry
from ..engine.analysis import find_analysis
from ..engine.cloud import Cloud
from ..engine.errors import InputError
from ..engine.parameters import declared
from ..engine.results import Result, plain
from . import readers
from .project import Project, SampleEntry

_MOST_LITERAL_VALUES = 2_000_000


def python_script(project: Project, sample: SampleEntry, result: Result) -> str:
    known = declared(find_analysis(result.kind, result.method).parameters)
    defaults = {name: plain(parameter.default) for name, parameter in known.items()}
    changed = {n: v for n, v in result.requested.items() if n in defaults and v != defaults[n]}
    method = {"method": result.method} if result.method else {}
    space = {"projective": True} if result.projective else {}
    call = f"{registry.KINDS[result.kind].function}(cloud{_keywords(method | changed | space)})"
    lines = ["import variscope", "", *_loading(project, sample), f"result = variscope.{call}"]
    return "\n".join([*lines, "print(result.summary)", ""])


def _loading(project: Project, sample: SampleEntry) -> list[str]:
    """From the sample's source where that still gives the same points, or else as a literal."""
    cloud, parent = sample.cloud.get(), project.sample(sample.parent)
    options = _keywords(cloud.reading.get("options", {}))
    if parent and sample.rows:
        return [*_loading(project, parent), f"cloud = cloud.subset({sample.rows.get().tolist()})"]
    if "example" in cloud.reading:
        return [f"cloud = variscope.example({cloud.reading['example']!r}{options})"]
    if _is_unchanged_on_disk(cloud):
        return [f"cloud = variscope.read({cloud.reading['path']!r}{options})"]
    if cloud.points.size > _MOST_LITERAL_VALUES:
        raise InputError(
            "This sample's file is gone or has changed, and it is too large to write out as code. "
            "Select all, export the rows, and open that file."
        )
    if cloud.is_distance_matrix:
        matrix = f"{cloud.points.tolist()}, is_distance_matrix=True"
        return ["from math import inf", f"cloud = variscope.Cloud({matrix})"]
    return [f"cloud = variscope.Cloud({cloud.points.tolist()})"]


def _is_unchanged_on_disk(cloud: Cloud) -> bool:
    try:
        again = readers.read(cloud.reading.get("path") or "", **cloud.reading.get("options", {}))
    except InputError:
        return False
    return np.array_equal(again.points, cloud.points)


def _keywords(values: dict[str, Any]) -> str:
    # Names come from a project file, which anyone may have written.
    return "".join(f", {name}={plain(v)!r}" for name, v in values.items() if name.isidentifier())
