"""Which sites and points belong to no part."""

import numpy as np

from .neighbour_graph import ISOLATED, Graph
from .patches import Patches

_SMALLEST_PIECE = 12


def find_haze(patches: Patches, solid: np.ndarray, graph: Graph, sites: np.ndarray) -> np.ndarray:
    """Which sites are scattered background: thick, sparse, few, and all around the others."""
    points, reach = graph.chart.points[sites], graph.reach[sites]
    thick = solid | ((patches.noise > 2.5 * np.median(patches.noise)) & patches.blurred)
    if thick.mean() > 0.3:
        return np.zeros_like(solid)
    usual = np.median(reach[~thick])
    haze = thick & (reach > 1.5 * usual)
    if not haze.any() or np.median(reach[haze]) < ISOLATED * usual:
        return np.zeros_like(solid)
    low, high = points[haze].min(axis=0), points[haze].max(axis=0)
    enclosed = np.abs(points[~thick] - (low + high) / 2) <= 0.55 * (high - low)
    return haze & (enclosed.mean(axis=0).min() > 0.85)


def find_strays(
    graph: Graph, patches: Patches, sites: np.ndarray, owner: np.ndarray, misfit: np.ndarray
) -> np.ndarray:
    """The points that lie on no patch, unless they are dense and together: a very small part."""
    stray = misfit >= 1
    rows, patch = np.flatnonzero(stray), owner[stray]
    lone = (stray[graph.links[rows]].mean(axis=1) < 0.4) & (misfit[rows] > 2)
    isolation = graph.isolation[rows]
    sparse = (isolation > ISOLATED) | (graph.reach[rows] > 1.5 * graph.reach[sites[patch]])
    # A blurred patch over much of the sample says little about where the shape runs.
    vague = patches.blurred[patch] & (8 * patches.size[patch] > graph.part_sizes[rows])
    stray[rows] = (lone | sparse) & ~(vague & (isolation < 5))
    return stray


def absorb_crumbs(
    piece: np.ndarray, owner: np.ndarray, stray: np.ndarray, links: np.ndarray
) -> None:
    """Give each point of a tiny piece to its nearest neighbour in a larger one, if it has one."""
    large = (np.bincount(piece)[piece] >= _SMALLEST_PIECE) & ~stray
    crumbs = np.flatnonzero(~large & ~stray)
    hosts = links[crumbs, large[links[crumbs]].argmax(axis=1)]
    stray[crumbs] = ~large[hosts] & (stray[links[crumbs]].mean(axis=1) > 0.25)
    crumbs, hosts = crumbs[large[hosts]], hosts[large[hosts]]
    piece[crumbs], owner[crumbs] = piece[hosts], owner[hosts]
