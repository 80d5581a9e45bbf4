"""Ways to draw a sample in three dimensions. A view never changes what is analysed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..sample import Sample
from ..space.classical_scaling import landmark_scaling, signed
from ..space.pca import principal_axes
from ..space.products import products_map
from ..space.subsample import some_rows
from ..work import map_chunks
from .angles import unrolled
from .opening import JUDGED_ROWS, Side, clearest_view, side_of_columns

Map = Callable[[np.ndarray], np.ndarray]

# The tour turns through this many axes.
_MOST_AXES = 8
#: Principal axes are fitted to about this many values, for speed, but to no fewer rows.
_FITTED_VALUES, _FEWEST_FITTED_ROWS = 2_000_000, 200
#: Enough rows to fix a few axes by their distances.
_LANDMARKS = 300
#: A view is centred between these quantiles, and reaches at most this many times as far as all but
#: the last hundredth of the points, which takes in a Gaussian cloud.
_MIDDLE, _REACH = [0.005, 0.995], 1.5
#: Positions further from the centre than this are far outliers, which a view need not show.
BULK_RADIUS = 1.2
#: Keeps the axes from running through the outermost points.
_BOX_MARGIN = 0.04
#: These take seconds, where the others take a moment.
SLOW_VIEWS = "isomap", "t-sne"


@dataclass(frozen=True)
class Ruler:
    """The position p stands for the values `centre + radius * p` along axes of these `names`.

    The bulk of the positions lies between `low` and `high`.
    """

    names: tuple[str, ...]
    unit: str
    centre: np.ndarray
    radius: float
    low: np.ndarray
    high: np.ndarray

    def corners(self) -> np.ndarray:
        """Of that box. The binary digits of a corner's number tell where it is `high`."""
        return np.array([np.where(at, self.high, self.low) for at in np.ndindex(2, 2, 2)])


@dataclass(frozen=True)
class Embedding:
    """`positions` has at least three columns, and its bulk fills the unit ball.

    `place` takes any points of the data's space into the view and `lift` brings them back, where
    the view allows that. There is no `ruler` where lengths in the view mean nothing.
    """

    positions: np.ndarray
    caption: str
    flat: bool
    place: Map | None = None
    lift: Map | None = None
    ruler: Ruler | None = None
    #: Where the camera stands until the user moves it.
    side: Side = Side()


def embed(sample: Sample, view: str, columns: list[str], rows: Sequence[int] = ()) -> Embedding:
    """`view` is "principal", "isomap", "t-sne", "columns" with its `columns`, or "cycle" with its
    `rows`."""
    embedding = _embed(sample, view, columns, rows)
    ruler = embedding.ruler and replace(embedding.ruler, unit=sample.origin.unit)
    return replace(embedding, ruler=ruler)


def _embed(sample: Sample, view: str, columns: list[str], rows: Sequence[int]) -> Embedding:
    cloud = sample.cloud
    if view == "t-sne":
        from .tsne import MOST_POINTS, tsne

        caption = "t-SNE: neighbours stay together; sizes and distances mean little"
        if len(cloud) > MOST_POINTS:
            caption += f". Fitted to {MOST_POINTS:,} rows"
        start = embed(sample, "principal", []).positions[:, :2]
        return _in_unit_ball(tsne(sample.space, start), caption, ())
    if view == "cycle":
        return _facing(sample, np.array(rows, int) % len(cloud))
    if view == "isomap":
        # Deferred, with scipy and numba, to keep it out of the time to the first frame.
        from .isomap import isomap

        positions = isomap(sample.space, _LANDMARKS, _MOST_AXES)
        return _in_unit_ball(
            positions, "Isomap: distances measured along the shape", _numbered("Isomap")
        )
    if view == "columns":
        return _columns(sample, columns)
    if cloud.is_distance_matrix:
        some = some_rows(len(cloud), _LANDMARKS)
        positions = landmark_scaling(sample.space.distances(columns=some), some)
        return _in_unit_ball(positions[:, :_MOST_AXES], "Classical scaling", _numbered("Axis"))
    if sample.projective:
        return _projective(sample)
    if len(cloud.columns) <= 3:
        return _columns(sample, list(cloud.columns))
    return _principal(cloud.points)


def _principal(points: np.ndarray) -> Embedding:
    """The first three axes, unless others hide much less, as where a loop lies in a later one."""
    mean, axes, shares = _principal_axes(points)
    some = points[some_rows(len(points), JUDGED_ROWS)]
    shown, side = clearest_view((some - mean) @ axes.T)
    order = [*shown, *(axis for axis in range(len(axes)) if axis not in shown)]
    numbers = [axis + 1 for axis in shown]
    caption = "First three principal axes"
    if max(numbers) > 3:
        caption = "Principal axes {}, {} and {}".format(*numbers)
    caption += f": {_of_variance(shares[[*shown]])}"
    return replace(
        _on_axes(points, mean, axes[order], caption, _numbered("PC", numbers)), side=side
    )


def _on_axes(
    points: np.ndarray, mean: np.ndarray, axes: np.ndarray, caption: str, names: list[str]
) -> Embedding:
    return _in_unit_ball(
        points,
        caption,
        names,
        # Centring first would copy the whole table.
        lambda given: given @ axes.T - mean @ axes.T,
        lambda positions: positions @ axes[: positions.shape[1]] + mean,
    )


def embed_angles(sample: Sample, angles: np.ndarray) -> Embedding:
    """The sample drawn in its `angles[row, loop]`."""
    positions = embed(sample, "principal", []).positions
    coordinates, caption = unrolled(angles[:, :_MOST_AXES], positions)
    if angles.shape[1] == 1:
        return _in_unit_ball(coordinates, caption, ())
    embedding = _in_unit_ball(np.degrees(coordinates), caption, _numbered("Angle"))
    return replace(embedding, ruler=embedding.ruler and replace(embedding.ruler, unit="°"))


def drawable_columns(sample: Sample) -> dict[str, np.ndarray]:
    """The coordinates, and the numeric labels, such as an embedding that came with the file."""
    cloud = sample.cloud
    numeric = {name: values for name, values in cloud.labels.items() if values.dtype.kind in "fiu"}
    if cloud.is_distance_matrix:
        return numeric
    return dict(zip(cloud.columns, cloud.points.T, strict=True)) | numeric


def _columns(sample: Sample, names: list[str]) -> Embedding:
    cloud, caption = sample.cloud, ", ".join(names)
    if not set(names) <= set(cloud.columns):
        table = drawable_columns(sample)
        return _in_unit_ball(
            np.nan_to_num(np.column_stack([table[n] for n in names])), caption, names
        )
    chosen = [cloud.columns.index(name) for name in names]
    if sample.projective:
        place = sample.space.place  # type: ignore[attr-defined]
        caption += " of the unit vector whose largest coordinate is positive"
        return _in_unit_ball(cloud.points, caption, names, lambda points: place(points)[:, chosen])
    mean, axes = cloud.points.mean(axis=0), np.eye(len(cloud.columns))[chosen]
    view = _in_unit_ball(
        cloud.points,
        caption,
        names,
        lambda points: points[:, chosen],
        lambda positions: mean + (positions - mean[chosen]) @ axes,
    )
    return view if view.flat else replace(view, side=side_of_columns(view.positions))


def _projective(sample: Sample) -> Embedding:
    """Principal axes of the products uᵢuⱼ, which are the same for u and −u."""
    points, place = sample.cloud.points, sample.space.place  # type: ignore[attr-defined]
    units = place(points[some_rows(len(points), 5000)])
    products = products_map(units)
    mean, axes, shares = _principal_axes(products(units))
    caption = f"Principal axes of uuᵀ, so u and −u coincide: {_of_variance(shares[:3])}"
    return _in_unit_ball(
        points, caption, _numbered("PC"), lambda rows: (products(place(rows)) - mean) @ axes.T
    )


def _facing(sample: Sample, rows: np.ndarray) -> Embedding:
    """The principal axes of these rows alone."""
    points, caption = sample.cloud.points, "Principal axes of the cycle"
    if sample.cloud.is_distance_matrix or sample.projective:
        positions = landmark_scaling(sample.space.distances(columns=rows), rows)
        return _in_unit_ball(positions[:, :_MOST_AXES], caption, _numbered("Axis"))
    mean, axes, _ = _principal_axes(points[rows])
    return _on_axes(points, mean, axes, caption, _numbered("Axis"))


def _principal_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, the leading axes, and their shares of the variance."""
    some = points[
        some_rows(len(points), max(_FEWEST_FITTED_ROWS, _FITTED_VALUES // points.shape[1]))
    ]
    mean = some.mean(axis=0)
    (spreads,), (axes,) = principal_axes((some - mean)[None])
    variances = (spreads / (spreads[0] or 1)) ** 2
    return mean, signed(axes[:_MOST_AXES]), variances / (variances.sum() or 1)


def _of_variance(shares: np.ndarray) -> str:
    return f"{100 * shares.sum():.0f} % of the variance"


def _numbered(name: str, numbers: Sequence[int] = (1, 2, 3)) -> list[str]:
    return [f"{name} {number}" for number in numbers]


def _in_unit_ball(
    points: np.ndarray,
    caption: str,
    names: Sequence[str],
    place: Map | None = None,
    lift: Map | None = None,
) -> Embedding:
    """Centre and scale a view so that a few far outliers do not shrink the rest to a dot.

    A view whose axes have no `names` gets no ruler.
    """
    raw = points
    if place:
        raw = np.vstack(map_chunks(lambda rows: place(points[rows]), len(points), 50_000))
    width = raw.shape[1]
    if width == 0:
        raise InputError("There is nothing to draw: all points coincide.")
    some = raw[some_rows(len(raw), 50_000)]
    centre = np.quantile(some, _MIDDLE, axis=0, method="nearest").mean(axis=0)
    radii = np.linalg.norm((some - centre)[:, :3], axis=1)
    radius = min(radii.max(), _REACH * np.quantile(radii, 0.99, method="lower")) or radii.max() or 1

    def fit(coordinates: np.ndarray) -> np.ndarray:
        fitted = np.zeros((len(coordinates), max(3, width)), np.float32)
        fitted[:, :width] = np.clip((coordinates - centre) / radius, -1e9, 1e9)
        return fitted

    positions, shown = fit(raw), min(3, width)
    bulk = fit(some[radii <= BULK_RADIUS * radius])[:, :3].astype(float)
    low, high = bulk.min(axis=0) - _BOX_MARGIN, bulk.max(axis=0) + _BOX_MARGIN
    ruler = Ruler(tuple(names[:shown]), "", centre, float(radius), low, high)
    return Embedding(
        positions,
        caption,
        flat=bool(np.ptp(positions[:, 2]) < 1e-6),
        place=(lambda points: fit(place(points))) if place else None,
        lift=(lambda seen: lift(seen[:, :shown] * radius + centre[:shown])) if lift else None,
        ruler=ruler if names else None,
    )
