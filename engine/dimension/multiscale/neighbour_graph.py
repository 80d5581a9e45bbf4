"""The graph of each point's nearest neighbours, and the choice of sites in it."""

import numpy as np

from ...space.graphs import linked_components
from ...space.outliers import ISOLATED, isolation
from ...work import map_chunks, stage
from .reduced import NEIGHBOURS, ReducedSample

#: A part's points have this share of their neighbours in it. Strays mingle with the rest.
TOGETHER = 0.9
#: Missed points may be a part, and no outliers, if their radius is under this many usual ones.
_DENSE = 4


class NeighbourGraph:
    """Each point's `links` to its nearest neighbours. Its radius is the distance to the last.

    A *part* is a connected component of the graph; `part` names each point's.
    """

    def __init__(self, reduced: ReducedSample) -> None:
        self.reduced = reduced
        with stage(0, 0.9):
            self.links, self.distances = reduced.space.nearest(min(NEIGHBOURS, reduced.size - 1))
        self.radii = np.maximum(self.distances[:, -1], 1e-30)
        with stage(0.9, 1):
            self.isolation = isolation(self.radii, self.links)
        # Every third link, from the longest down, connects as well as all of them.
        self.fewer_links = np.ascontiguousarray(self.links[:, ::-3])
        self.part = linked_components(self.fewer_links, np.zeros(len(self.links), np.int32))
        self.part_sizes = np.bincount(self.part)[self.part].clip(max=reduced.size)

    def agreement(self, labels: np.ndarray) -> np.ndarray:
        """The share of each point's neighbours that have its label."""

        def share(rows: slice) -> np.ndarray:
            return (labels.take(self.links[rows]) == labels[rows, None]).mean(axis=1)

        return np.concatenate(map_chunks(share, len(labels), 20_000))

    def choose_sites(self, most: int) -> np.ndarray:
        """Points in a random order that favours small parts and leaves out the isolated."""
        allowed = self.isolation <= ISOLATED
        turns = np.where(allowed, self.reduced.lottery * np.sqrt(self.part_sizes), np.inf)
        count = min(most, int(allowed.sum()))
        sites = turns.argpartition(count - 1)[:count]
        return sites[turns[sites].argsort()]

    def add_sites(self, sites: np.ndarray, missed: np.ndarray) -> np.ndarray:
        """`sites`, and more from where the `missed` points lie dense and together."""
        rows = np.flatnonzero(missed & (self.radii < _DENSE * np.median(self.radii[sites])))
        rows = np.setdiff1d(rows[missed[self.links[rows]].mean(axis=1) >= TOGETHER], sites)
        if len(rows) < 2 * NEIGHBOURS:
            return sites
        rows = rows[self.reduced.lottery[rows].argsort()[: len(sites) // 8]]
        # Among the first sites, since only those are measured at the larger sizes.
        return np.insert(sites, np.arange(len(rows)) * 4, rows)
