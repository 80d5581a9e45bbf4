"""Scan lines: a surface that was sampled far more finely along one way than across it.

Close up, each line is a curve. A coil looks the same, but its turns are all one line.
"""

import numpy as np

from ...space.graphs import component_labels
from ...space.neighbours import Neighbours
from ...space.pca import local_spreads
from ...space.pieces import fragments
from ...space.spaces import Euclidean
from ...space.subsample import some_rows

#: Enough to meet each of some dozens of lines.
_PROBES = 300
#: Neighbourhoods from the fewest points that show a line, up to lines 180 steps apart.
_SIZES = np.geomspace(6, 1086, 16).round().astype(int)
#: A line with those on both sides.
_SIDE_BY_SIDE = 3
#: The steps in size from a neighbourhood on one line to one that is so many times as large.
_TO_SHEET = 3
#: Thickness over width: that of a line is at most that of an arc of 130°, and a sheet may bend too.
_LINE, _SHEET = 0.3, 0.5
#: A line has this many times the points of its straight stretch. A lone ring has under 4.
_LONG = 4.5
#: A point with its neighbours this many times as far as the nearest probe's may be an outlier.
_OFF_LINE = 5
#: The spacing of scan lines varies by less than this; that of an attractor's strands by more.
_EVENLY_SPACED = 3
#: So many lines, each between two others, are taken for a surface. Fewer are curves side by side,
#: unless most of the sample is a surface already, as round the poles of a globe.
_FEWEST_LINES, _FEWEST_IN_A_SURFACE = 5, 2
#: A gap under this share of the lines' spacing is a chance break in one line.
_BREAK = 0.7


def shares_to_keep(space: Euclidean, neighbours: Neighbours) -> np.ndarray | None:
    """For each point, the share to keep round it so that no scan lines show; None if none do."""
    sizes = _SIZES[: np.searchsorted(_SIZES, space.size / 2)]
    if space.ambient < 2 or len(sizes) <= _TO_SHEET:
        return None
    line = fragments(space, neighbours.indices, np.ones(space.size, bool))
    lengths = np.bincount(line)
    if np.count_nonzero(lengths >= _LONG * sizes[0]) < _SIDE_BY_SIDE:
        return None
    probes = some_rows(space.size, _PROBES)
    near = space.nearest_to(space.coordinates[probes], sizes[-1]).indices
    leading = space.coordinates[:, :8]
    spreads = np.stack([local_spreads(leading[near[:, :size]])[:, :3] for size in sizes], axis=1)
    first, second, third = np.moveaxis(np.pad(spreads, ((0, 0), (0, 0), (0, 1)))[..., :3], 2, 0)
    is_sheet = (second > _SHEET * first) & (third < _SHEET * second)
    widens = (second < _LINE * first)[:, :-_TO_SHEET] & is_sheet[:, _TO_SHEET:]
    step = widens.shape[1] - 1 - widens[:, ::-1].argmax(axis=1)
    stretch = np.where(widens.any(axis=1), sizes[step], 0)
    around = sizes[step + _TO_SHEET]
    lines_met = [len(np.unique(line[rows[:size]])) for rows, size in zip(near, around, strict=True)]
    is_between = (stretch > 0) & (np.array(lines_met) >= _SIDE_BY_SIDE)
    is_between &= lengths[line[probes]] >= _LONG * stretch
    fewest = _FEWEST_LINES if np.median(stretch) else _FEWEST_IN_A_SURFACE
    if not is_between.any():
        return None
    ends = space.coordinates[near[np.arange(len(probes)), stretch - 1]]
    spacings = np.linalg.norm(ends - space.coordinates[probes], axis=1)[is_between]
    line = _across_breaks(line, neighbours, _BREAK * np.quantile(spacings, 0.25))
    if len(np.unique(line[probes[is_between]])) < fewest:
        return None
    narrow, wide = np.quantile(stretch[is_between], [0.25, 0.75])
    if wide > _EVENLY_SPACED * narrow:
        return None
    # The straight stretch reaches to the next line on both sides, so two of its points are kept.
    probe, radii = space.nearest_among(probes), neighbours.distances[:, :4].max(axis=1)
    is_off_line = radii > _OFF_LINE * radii[probes][probe]
    return np.where(is_off_line, 1, 2 / np.maximum(stretch, 2)[probe])


def _across_breaks(line: np.ndarray, neighbours: Neighbours, widest: float) -> np.ndarray:
    """Each point's line, once lines are joined over gaps up to `widest`."""
    is_break = (neighbours.distances < widest) & (line[neighbours.indices] != line[:, None])
    pairs = np.c_[line[np.nonzero(is_break)[0]], line[neighbours.indices[is_break]]]
    return component_labels(line.max() + 1, pairs)[line]
