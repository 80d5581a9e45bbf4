"""Ways to draw a sample in three dimensions. A view never changes what is analysed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..analysis import Sample
from ..errors import InputError
from ..space.pca import principal_axes
from ..space.subsample import some_rows
from ..work import map_chunks, progress

Map = Callable[[np.ndarray], np.ndarray]

TOUR_AXES = 8
_FITTED_VALUES = 4_000_000
_LANDMARKS = 300
_ISOMAP_POINTS = 10_000
_ISOMAP_NEIGHBOURS = 12


@dataclass(frozen=True)
class Embedding:
    """`positions` has at least three columns, and its bulk fills the unit ball.

    `place` takes any points of the data's space into the view and `lift` brings them back, where
    the view allows that.
    """

    positions: np.ndarray
    caption: str
    flat: bool
    place: Map | None = None
    lift: Map | None = None


def embed(sample: Sample, view: str, columns: list[str]) -> Embedding:
    """`view` is "principal", "isomap" or "columns"; `columns` serves the last."""
    cloud = sample.cloud
    if view == "isomap":
        return _isomap(sample)
    if view == "columns":
        return _columns(sample, columns)
    if cloud.is_distance_matrix:
        rows = some_rows(len(cloud), _LANDMARKS)
        return _fitted(_classical_scaling(cloud.points[rows], rows), "Classical scaling")
    if sample.projective:
        return _projective(sample)
    if len(cloud.columns) <= 3:
        return _columns(sample, list(cloud.columns))
    mean, axes, shares = _principal_axes(cloud.points)
    return _fitted(
        cloud.points,
        f"First three principal axes: {100 * shares[:3].sum():.0f} % of the variance",
        lambda points: (points - mean) @ axes.T,
        lambda positions: positions @ axes[: positions.shape[1]] + mean,
    )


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
        return _fitted(np.nan_to_num(np.column_stack([table[n] for n in names])), caption)
    chosen = [cloud.columns.index(name) for name in names]
    if sample.projective:
        from ..space.spaces import Projective

        caption += " of the unit vector whose largest coordinate is positive"
        return _fitted(cloud.points, caption, lambda points: Projective.place(points)[:, chosen])
    mean, axes = cloud.points.mean(axis=0), np.eye(len(cloud.columns))[chosen]
    return _fitted(
        cloud.points,
        caption,
        lambda points: points[:, chosen],
        lambda positions: mean + (positions - mean[chosen]) @ axes,
    )


def _projective(sample: Sample) -> Embedding:
    """Principal axes of the products uᵢuⱼ, which are the same for u and −u."""
    from ..space.spaces import Projective

    points = sample.cloud.points
    units = Projective.place(points)[some_rows(len(points), 5000)]
    # The number of products is quadratic in the coordinates, so keep the leading ones.
    basis = np.linalg.svd(units, full_matrices=False)[2][:16].T
    left, right = np.triu_indices(basis.shape[1])
    weights = np.where(left == right, 1, np.sqrt(2))

    def products(rows: np.ndarray) -> np.ndarray:
        reduced = Projective.place(rows) @ basis
        return reduced[:, left] * reduced[:, right] * weights

    mean, axes, shares = _principal_axes(products(units))
    caption = f"Principal axes of uuᵀ, so u and −u coincide: {100 * shares[:3].sum():.0f} %"
    return _fitted(points, f"{caption} of the variance", lambda p: (products(p) - mean) @ axes.T)


def _principal_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, the leading axes and their shares of the variance."""
    some = points[some_rows(len(points), max(200, _FITTED_VALUES // points.shape[1]))]
    mean = some.mean(axis=0)
    (spreads,), (axes,) = principal_axes((some - mean)[None])
    variances = (spreads / (spreads[0] or 1)) ** 2
    return mean, _signed(axes[:TOUR_AXES]), variances / (variances.sum() or 1)


def _signed(axes: np.ndarray) -> np.ndarray:
    """Fix each row's sign, so that a saved camera shows the same picture on any machine."""
    return axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))


def _isomap(sample: Sample) -> Embedding:
    """Landmark Isomap (de Silva and Tenenbaum). Rows beyond a subsample follow their nearest."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    from ..space.spanning_tree import spanning_tree

    rows = some_rows(sample.space.size, _ISOMAP_POINTS)
    space = sample.space.subset(rows)
    near = space.nearest(_ISOMAP_NEIGHBOURS)
    # The spanning tree joins the pieces that the neighbour graph leaves apart.
    tree, tree_lengths = spanning_tree(space)
    own = np.repeat(np.arange(space.size), near.indices.shape[1])
    pairs, first = np.unique(
        np.vstack([np.column_stack([own, near.indices.ravel()]), tree]), axis=0, return_index=True
    )
    lengths = np.concatenate([near.distances.ravel(), tree_lengths])[first]
    graph = coo_array((lengths, pairs.T), shape=(space.size, space.size)).tocsr()
    landmarks = some_rows(space.size, _LANDMARKS)
    geodesics = np.empty((len(landmarks), space.size))
    for start in range(0, len(landmarks), 5):
        progress(start / len(landmarks))
        geodesics[start : start + 5] = dijkstra(graph, False, landmarks[start : start + 5])
    positions = _classical_scaling(geodesics, landmarks)
    if len(rows) < sample.space.size:
        positions = _interpolated(sample, rows, positions)
    return _fitted(positions, "Isomap: distances measured along the shape")


def _interpolated(sample: Sample, rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    whole, part = sample.space, sample.space.subset(rows)

    def blend(chunk: slice) -> np.ndarray:
        if sample.cloud.is_distance_matrix:
            return positions[whole.distances(chunk, rows).argmin(axis=1)]
        near = part.search(whole.coordinates[chunk], 6)  # type: ignore[attr-defined]
        weights = 1 / (near.distances + 1e-9 * part.diameter)
        return np.einsum("ij,ijk->ik", weights / weights.sum(1)[:, None], positions[near.indices])

    return np.vstack(map_chunks(blend, whole.size, 2000))


def _classical_scaling(distances: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Coordinates for every point, from the `distances` of each landmark to all of them."""
    squares = (distances / (distances.max() or 1)) ** 2
    among = squares[:, landmarks]
    means = among.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh((means + means.T - among - among.mean()) / 2)
    leading = np.flatnonzero(values > 1e-9 * values[-1])[::-1][:TOUR_AXES]
    axes = _signed(vectors[:, leading].T) / np.sqrt(values[leading])[:, None]
    return (axes @ (means - squares) / 2).T


def _fitted(
    points: np.ndarray, caption: str, place: Map | None = None, lift: Map | None = None
) -> Embedding:
    """Centre and scale a view so that a few far outliers do not shrink the rest to a dot."""
    chunks = (
        map_chunks(lambda rows: place(points[rows]), len(points), 50_000) if place else [points]
    )
    raw = np.vstack(chunks)
    width = raw.shape[1]
    if width == 0:
        raise InputError("There is nothing to draw: all points coincide.")
    some = raw[some_rows(len(raw), 50_000)]
    centre = np.quantile(some, [0.005, 0.995], axis=0, method="nearest").mean(axis=0)
    radii = np.linalg.norm((some - centre)[:, :3], axis=1)
    radius = min(radii.max(), 1.5 * np.quantile(radii, 0.99, method="lower")) or radii.max() or 1

    def fit(coordinates: np.ndarray) -> np.ndarray:
        fitted = np.zeros((len(coordinates), max(3, width)), np.float32)
        fitted[:, :width] = np.clip((coordinates - centre) / radius, -1e9, 1e9)
        return fitted

    def unfit(positions: np.ndarray) -> np.ndarray:
        shown = min(3, width)
        return positions[:, :shown] * radius + centre[:shown]

    positions = fit(raw)
    return Embedding(
        positions,
        caption,
        flat=bool(np.ptp(positions[:, 2]) < 1e-6),
        place=(lambda points: fit(place(points))) if place else None,
        lift=(lambda positions: lift(unfit(positions))) if lift else None,
    )
