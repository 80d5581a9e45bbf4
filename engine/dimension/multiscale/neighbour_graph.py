"""The graph of each point's nearest neighbours, and the choice of sites in it."""

from collections.abc import Callable

import numpy as np

from ...work import map_chunks, stage
from .chart import Chart, components

_NEIGHBOURS = 16
#: A point is isolated if its neighbours are this many times farther than is usual nearby.
ISOLATED = 2.0


class Graph:
    """Each point's nearest neighbours. Its `reach` is the distance to the last of them.

    `isolation` compares that with the reach of the neighbours, and `part` names its component.
    """

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        with stage(0, 0.9):
            self.links, self.distances = chart.space.nearest(min(_NEIGHBOURS, chart.size - 1))
        self.reach = np.maximum(self.distances[:, -1], 1e-30)
        with stage(0.9, 1):
            usual = self.gather(self.reach, lambda _, near: np.sort(near)[:, near.shape[1] // 4])
        self.isolation = self.reach / usual
        # Every third link, from the longest down, connects as well as all of them.
        self.bridges = self.links[:, ::-3]
        self.part = components(self.bridges)
        self.part_sizes = np.bincount(self.part)[self.part].clip(max=chart.size)

    def gather(
        self, values: np.ndarray, reduce: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """`reduce(own, near)` of each point's value and its neighbours' values."""
        short = values.astype(np.float32)
        return np.concatenate(
            map_chunks(
                lambda rows: reduce(short[rows, None], short.take(self.links[rows])).copy(),
                len(values),
                20_000,
            )
        )

    def choose_sites(self, most: int) -> np.ndarray:
        """Points in a random order that favours small parts and leaves out the isolated."""
        allowed = self.isolation <= ISOLATED
        turns = np.where(allowed, self.chart.lots * np.sqrt(self.part_sizes), np.inf)
        count = min(most, int(allowed.sum()))
        sites = turns.argpartition(count - 1)[:count]
        return sites[turns[sites].argsort()]

    def add_sites(self, sites: np.ndarray, missed: np.ndarray) -> np.ndarray:
        """`sites`, with more spread among them where `missed` points lie dense and together."""
        rows = np.flatnonzero(missed & (self.reach < 4 * np.median(self.reach[sites])))
        rows = np.setdiff1d(rows[missed[self.links[rows]].mean(axis=1) > 0.8], sites)
        if len(rows) < 2 * _NEIGHBOURS:
            return sites
        rows = rows[self.chart.lots[rows].argsort()[: len(sites) // 8]]
        return np.insert(sites, np.arange(len(rows)) * 4, rows)
