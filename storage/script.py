"""The lines of Python that reproduce a result. Values go through `repr`, so text stays text."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..engine import registry
from ..engine.analysis import changed_parameters
from ..engine.cloud import Cloud
from ..engine.errors import InputError
from ..engine.findings.outdated import follows_steps, is_outdated
from ..engine.findings.study import Study
from ..engine.prepare.preparation import STEP_NAMES, Recipe, step_type
from ..engine.results import Result, plain
from . import readers
from .project import Project, SampleEntry
from .study import is_same_data

_MOST_LITERAL_VALUES = 2_000_000


def python_script(project: Project, sample: SampleEntry, result: Result) -> str:
    changed = changed_parameters(result)
    method = {"method": result.method} if result.method else {}
    space = {"projective": True} if result.projective else {}
    loading, cloud = _loading(project, sample)
    recipe = _recipe(result, cloud, sample.recipe)
    prepare = {} if recipe is True else {"prepare": recipe}
    keywords = _keywords(method | changed | space | prepare)
    call = f"{registry.KINDS[result.kind].function}(cloud{keywords})"
    lines = ["import variscope", "", *loading, f"result = variscope.{call}"]
    return "\n".join([*lines, "print(result.summary)", ""])


def _recipe(result: Result, cloud: Cloud, present: Any) -> Recipe:
    """The sample's `present` recipe if that leads to the result's steps, or else these in full."""
    if not follows_steps(result):
        return True
    with suppress(InputError):
        study = Study(cloud, result.projective, present)
        if not is_outdated(result, study.preparation):
            return study.recipe
    if not result.steps:
        return False
    others = {name: False for name in STEP_NAMES if step_type(name).evidence}
    return others | {step["name"]: step["parameters"] for step in result.steps}


def _loading(project: Project, sample: SampleEntry) -> tuple[list[str], Cloud]:
    """The lines, and the cloud that they make.

    They read the sample's source where that still gives the same data, or else hold a literal.
    """
    cloud, parent = sample.cloud.get(), project.sample(sample.parent)
    options = _keywords(cloud.reading.get("options", {}))
    if parent and sample.rows:
        subset = f"cloud = cloud.subset({sample.rows.get().tolist()})"
        return [*_loading(project, parent)[0], subset], cloud
    if "example" in cloud.reading:
        return [f"cloud = variscope.example({cloud.reading['example']!r}{options})"], cloud
    if _is_unchanged_on_disk(cloud):
        return [f"cloud = variscope.read({cloud.reading['path']!r}{options})"], cloud
    if cloud.points.size > _MOST_LITERAL_VALUES:
        raise InputError(
            "This sample's file is gone or has changed, and it is too large to write out as code. "
            "Select all, export the rows, and open that file."
        )
    return _literal(cloud), replace(cloud, reading={})


def _literal(cloud: Cloud) -> list[str]:
    arguments = [str(cloud.points.tolist())]
    if cloud.is_distance_matrix:
        arguments.append("is_distance_matrix=True")
    else:
        arguments.append(f"columns={tuple(map(str, cloud.columns))!r}")
    if cloud.labels:
        labels = (f"{str(n)!r}: array({values.tolist()!r})" for n, values in cloud.labels.items())
        arguments.append(f"labels={{{', '.join(labels)}}}")
    imports = ["from numpy import array, inf, nan"]
    needs_imports = cloud.is_distance_matrix or cloud.labels
    return [*(imports if needs_imports else []), f"cloud = variscope.Cloud({', '.join(arguments)})"]


def _is_unchanged_on_disk(cloud: Cloud) -> bool:
    if not (path := cloud.reading.get("path")):
        return False
    try:
        again = readers.read(path, **cloud.reading.get("options", {}))
    except InputError:
        return False
    return is_same_data(replace(again, reading=cloud.reading), cloud)


def _keywords(values: dict[str, Any]) -> str:
    # Names come from a project file, which anyone may have written.
    return "".join(f", {name}={plain(v)!r}" for name, v in values.items() if name.isidentifier())
