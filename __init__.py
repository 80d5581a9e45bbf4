"""Learn the shape behind a point cloud.

`points` is any array-like with one point a row, or a `Cloud`. Every analysis returns a `Result`,
takes `projective=False`, and raises `InputError` on bad input. docs/reference.md lists the
parameters of each.
"""

from os import PathLike
from typing import Any

from .engine.analysis import Sample, run
from .engine.cloud import Cloud, as_cloud
from .engine.errors import InputError
from .engine.results import Result

__all__ = [
    "Cloud",
    "InputError",
    "Result",
    "barcode",
    "dimension_diagram",
    "equations",
    "example",
    "geometry",
    "global_dimension",
    "local_dimension",
    "read",
    "singularities",
    "softmax_spectra",
]


def read(path: str | PathLike[str], **options: Any) -> Cloud:
    """The points in a data file. docs/input.md lists the formats and options."""
    from .storage import readers

    return readers.read(path, **options)


def example(name: str, **parameters: Any) -> Cloud:
    """A generated sample of a known shape; takes `n`, `noise`, `ambient` and `seed`."""
    from .engine import examples

    return examples.generate(name, **parameters)


def local_dimension(points: Any, method: str = "auto", **parameters: Any) -> Result:
    """The `.dimension` at each point; NaN for an outlier."""
    return _analyse("local", points, method=method, **parameters)


def softmax_spectra(points: Any, distances: Any = None, at: Any = None, **rest: Any) -> Result:
    """Cumulative `.shares[distance, point, 0…p]` of variance under softmax weights."""
    return _analyse("spectra", points, distances=distances, at=at, **rest)


def global_dimension(points: Any, method: str = "auto", **parameters: Any) -> Result:
    """The `.dimension` of the whole sample, with its `.interval`."""
    return _analyse("dimension", points, method=method, **parameters)


def dimension_diagram(points: Any, methods: Any = None, scales: Any = None, **rest: Any) -> Result:
    """Estimates of dimension, `.curves[name]`, at each of `.scales`."""
    return _analyse("diagram", points, methods=methods, scales=scales, **rest)


def barcode(
    points: Any, max_degree: Any = "auto", field: int = 2, complex: str = "auto", **rest: Any
) -> Result:
    """Persistence `.bars[degree]`, and the `.betti` numbers read from them."""
    return _analyse("barcode", points, max_degree=max_degree, field=field, complex=complex, **rest)


def equations(points: Any, degree: int | None = None, **parameters: Any) -> Result:
    """The `.polynomials` that vanish on the sample, none a consequence of lower degrees."""
    return _analyse("equations", points, degree=degree, **parameters)


def geometry(points: Any, **parameters: Any) -> Result:
    """The variety's `.dimension`, `.degree`, `.reach` and `.volume`."""
    return _analyse("geometry", points, **parameters)


def singularities(points: Any, **parameters: Any) -> Result:
    """A `.score` for each point; higher is more singular."""
    return _analyse("singular", points, **parameters)


def _analyse(kind: str, points: Any, projective: bool = False, **parameters: Any) -> Result:
    return run(Sample(as_cloud(points), projective), kind, parameters)
