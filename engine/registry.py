"""Every analysis, by kind and method.

A line names the module that holds the `ANALYSIS`. Modules load on first use, so that a command
pays only for the libraries that it needs.
"""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .analysis import Analysis


@dataclass(frozen=True)
class Kind:
    """One question. Its first method is the default; a sole method has the name "".

    `function` is its name in the Python API. A kind without one is a detail that the window asks
    for, which has no command and is not stored.
    """

    title: str
    function: str
    methods: dict[str, str]


KINDS = {
    "local": Kind(
        "Local dimension",
        "local_dimension",
        {
            "auto": "dimension.local.auto",
            "softmax-pca": "dimension.softmax.local",
            "pca": "dimension.local.pca",
            "mle": "dimension.local.mle",
            "anova": "dimension.local.anova",
            "mom": "dimension.local.mom",
            "tle": "dimension.local.tle",
        },
    ),
    "dimension": Kind(
        "Global dimension",
        "global_dimension",
        {
            "auto": "dimension.overall.auto",
            "pca": "dimension.overall.pca",
            "twonn": "dimension.overall.twonn",
            "mle": "dimension.overall.mle",
            "correlation": "dimension.overall.correlation",
            "box-counting": "dimension.overall.box_counting",
            "mst": "dimension.overall.mst",
            "ph": "topology.ph_dimension",
        },
    ),
    "diagram": Kind("Dimension diagram", "dimension_diagram", {"": "dimension.diagram.curves"}),
    "barcode": Kind("Barcode", "barcode", {"": "topology.barcode"}),
    "equations": Kind("Equations", "equations", {"": "algebra.equations"}),
    "zero-set": Kind("Learned shape", "", {"": "algebra.zero_set"}),
    "geometry": Kind("Geometry", "geometry", {"": "geometry.measures"}),
    "singular": Kind("Singular points", "singularities", {"": "geometry.singularities"}),
    "cycle": Kind("Cycle", "", {"": "topology.cycle"}),
    "skeleton": Kind("Edges of the complex", "", {"": "topology.skeleton"}),
    "neighbourhood": Kind("Neighbourhood", "", {"": "dimension.multiscale.neighbourhood"}),
    "spectra": Kind("Softmax spectra", "softmax_spectra", {"": "dimension.softmax.spectra"}),
    "sweep": Kind("Softmax sweep", "", {"": "dimension.softmax.sweep"}),
    "probe": Kind("Softmax probe", "", {"": "dimension.softmax.probe"}),
}

#: What opening a sample starts, and what "Analyse everything" does.
FIRST_LOOK = ("local", "diagram", "dimension", "barcode")
EVERYTHING = (*FIRST_LOOK, "singular", "equations", "geometry")


def title(kind: str) -> str:
    """Any kind has one, even that of a stored result whose plug-in is not installed."""
    return KINDS[kind].title if kind in KINDS else kind.replace("-", " ").capitalize()


def method_name(kind: str, given: Any) -> str:
    methods = KINDS[kind].methods
    if given is None:
        return next(iter(methods))
    name = str(given).strip().lower()
    if name not in methods:
        allowed = f"one of {', '.join(methods)}" if len(methods) > 1 else "left out"
        raise InputError(f"method must be {allowed}; got {given!r}.")
    return name


def analysis(kind: str, method: str) -> Analysis:
    return import_module(f".{KINDS[kind].methods[method]}", __package__).ANALYSIS
