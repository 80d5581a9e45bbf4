"""How far each point lies off the shape, in standard deviations of what is usual.

A point is suspect if it is far from its neighbours, as in the local outlier factor of Breunig,
Kriegel, Ng and Sander, or far from the flat that they span. The second finds the points that float
just above a surface, where they are as near to their neighbours as any other.
"""

import numpy as np

from ...sample import Sample
from ...space.neighbours import Neighbours
from ...space.repeats import merge_equal
from ...space.spaces import CoordinateSpace, Space
from ...space.subsample import some_rows
from ...work import map_chunks, stage
from ..multiscale.reduced import fixed_random, reduced_sample

#: As many as the local dimension has searched for already.
_NEIGHBOURS = 16
#: A direction with under this share of the neighbours' variance is no part of their flat.
_THIN_SHARE = 1e-3
#: What is usual is set by a point's surroundings with this weight, and else by the whole sample,
#: so that a crowd of outliers does not excuse itself. From 0.7 to 1, rankings differ little.
_LOCAL_WEIGHT = 0.85
#: On a lattice the logarithms do not vary at all; differences of 2 % are then still not notable.
_LEAST_DEVIATION = 0.02
#: A search that no tree can speed up takes half a second for this many products of coordinates.
_MOST_PRODUCTS = 2e10
#: Up to this many coordinates a tree keeps it fast. Fewer rows than this would blur the shape.
_TREE_WIDTH, _FEWEST_SEARCHED = 20, 2000
#: The 95th percentile of the normal distribution.
_NORMAL_95 = 1.645


def outlier_scores(sample: Sample) -> np.ndarray:
    """One for each row: under 3 for most points, and higher further off the shape."""
    space, point_of = _distinct_points(sample)
    with stage(0, 0.6):
        near = _neighbours(space)
    radii = np.maximum(near.distances[:, -1], 1e-300)
    with stage(0.6, 1):
        heights = radii * _heights(space, near.indices, radii)
    scores = np.maximum(*(_unusual(lengths, near.indices) for lengths in (radii, heights)))
    off_axes = sample.origin.off_axes
    if off_axes is None or len(off_axes) != len(point_of):
        return scores[point_of]
    both = scores[point_of], _standardised(np.log(np.maximum(off_axes, 1e-300)))
    # In few coordinates the tail is far longer than in many, and would drown the other evidence.
    return np.maximum(*(each / max(1, np.quantile(each, 0.95) / _NORMAL_95) for each in both))


def _distinct_points(sample: Sample) -> tuple[Space, np.ndarray]:
    """With the point of each row. Thinning and fewer axes would both hide outliers."""
    space, unthinned = sample.space, sample.origin.unthinned
    if isinstance(space, CoordinateSpace):
        if unthinned is not None and len(unthinned) == space.size:
            space = space.holding(unthinned)
        elif (reduced := reduced_sample(space)).width >= reduced.span:
            return reduced.space, reduced.point_of
    merged = merge_equal(space)
    return merged.space, merged.point_of


def _neighbours(space: Space) -> Neighbours:
    """In a table that is both long and wide, they are sought among some of the rows."""
    most = max(_FEWEST_SEARCHED, int(_MOST_PRODUCTS / (space.size * space.ambient)))
    if space.size <= most or space.ambient <= _TREE_WIDTH or not isinstance(space, CoordinateSpace):
        return space.nearest(_NEIGHBOURS)
    rows = some_rows(space.size, most, fixed_random())
    indices, distances = space.subset(rows).nearest_to(space.coordinates, _NEIGHBOURS + 1)
    # Each of these rows has found itself first.
    indices[rows, :-1], distances[rows, :-1] = indices[rows, 1:], distances[rows, 1:]
    return Neighbours(rows[indices[:, :-1]], distances[:, :-1])


def _heights(space: Space, neighbours: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Each point's distance from the flat of its neighbours, as a share of its radius.

    With δ its offset from their mean and S their scatter matrix, the square is λ·δᵀ(S + λ)⁻¹δ: the
    residual of a ridge regression, which needs no dimension. Adding λ/k keeps it above rounding.
    """
    count = neighbours.shape[1]

    def squares(rows: slice) -> np.ndarray:
        centred = space.offsets(rows, neighbours[rows]) / radii[rows, None, None]
        offset = centred.mT @ np.full((count, 1), 1 / count)
        centred -= offset.mT
        is_narrow = centred.shape[2] <= count
        gram = centred.mT @ centred if is_narrow else centred @ centred.mT
        ridge = _THIN_SHARE * np.einsum("pii->p", gram) + 1e-12
        np.einsum("pii->pi", gram)[:] += ridge[:, None]
        target = offset if is_narrow else centred @ offset
        form = (target * np.linalg.solve(gram, target)).sum(axis=(1, 2))
        residual = ridge * form if is_narrow else (offset**2).sum(axis=(1, 2)) - form
        return np.maximum(residual, 0) + ridge / count

    step = 200_000 // (count * max(count, min(space.ambient, 10_000)))
    return np.sqrt(np.concatenate(map_chunks(squares, space.size, step)))


def _unusual(lengths: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Compared with the neighbours' neighbours, since an outlier's own may be outliers too."""

    def averaged(values: np.ndarray) -> np.ndarray:
        parts = map_chunks(lambda rows: values.take(neighbours[rows]).mean(1), len(values), 50_000)
        return np.concatenate(parts)

    logs = np.log(np.maximum(lengths, 1e-300))
    return _standardised(logs - _LOCAL_WEIGHT * averaged(averaged(logs)))


def _standardised(values: np.ndarray) -> np.ndarray:
    """The deviation is read below the median, where there are no outliers."""
    low, median = np.quantile(values, [0.16, 0.5])
    return (values - median) / max(median - low, _LEAST_DEVIATION)
