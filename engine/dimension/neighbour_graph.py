"""The graph of each point's nearest neighbours, and the choice of sites in it."""

from collections.abc import Callable

import numpy as np

from ..work import map_chunks, stage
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
        self.part = components(self.links)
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
