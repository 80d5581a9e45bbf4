"""Local dimension with the scale chosen point by point."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ..analysis import Analysis, Context
from ..results import PerPoint, Result, Table
from ..work import map_chunks


@dataclass(frozen=True)
class Parameters:
    pass


def local_auto(context: Context, parameters: Parameters) -> Result:
    """The smallest d with a clear gap in the local PCA spectrum, at the first size with one."""
    space = context.space
    sites = np.sort(np.random.default_rng(0).permutation(space.size)[:1000])
    near = space.subset(sites).nearest(24).indices
    found = np.zeros((len(sites), 5))
    for size in sorted({min(k, space.size - 1) for k in (16, 32, 64, 128, 256)}):
        indices, distances = space.nearest(size, sites)
        offsets = space.offsets(sites, indices)
        spread = np.linalg.svd(offsets - offsets.mean(1, keepdims=True), compute_uv=False)
        spread = np.maximum(spread, 1e-6 * spread[:, :1] + 1e-300) / np.sqrt(size)
        spread = np.c_[spread, spread[:, -1]]
        gaps = -np.diff(np.median(np.log(spread)[near], axis=1))[:, : max(1, size // 5)]
        clear = gaps > 0.5 + 2 / np.sqrt(size)
        sure = clear.any(axis=1)
        dimension = np.where(sure, clear.argmax(axis=1) + 1, min(space.ambient, size))
        noise = spread[np.arange(len(sites)), np.minimum(dimension, spread.shape[1] - 1)]
        now = np.c_[dimension, sure, distances[:, -1], noise, np.full(len(sites), size)]
        found = np.where(found[:, 1:2] > 0, found, now)
    site = np.concatenate(
        map_chunks(lambda rows: space.distances(rows, sites).argmin(axis=1), space.size, 1000)
    )
    dimension, confidence, scale, noise, neighbors = found[site].T
    start, place = np.nonzero(found[near, 0] == found[:, :1])
    graph = csr_array((np.ones(len(start)), (start, near[start, place])), (len(sites),) * 2)
    part = connected_components(graph, directed=False)[1][site]
    _, first, part, sizes = np.unique(part, True, True, True)
    order = np.argsort(-sizes, kind="stable")
    pieces = [
        {"piece": number, "dimension": int(dimension[first[old]]), "size": int(sizes[old])}
        for number, old in enumerate(order, 1)
    ]
    return context.result(
        f"Mostly dimension {pieces[0]['dimension']}",
        dimension=PerPoint(dimension, "Dimension", whole=True, missing="outlier"),
        confidence=PerPoint(confidence, "Confidence"),
        scale=PerPoint(scale, "Scale"),
        noise=PerPoint(noise, "Noise"),
        neighbors=PerPoint(neighbors, "Neighbours"),
        piece=PerPoint(np.argsort(order)[part] + 1.0, "Piece", whole=True, missing="outlier"),
        pieces=Table(pieces, "Pieces"),
    )


ANALYSIS = Analysis("Automatic local dimension", Parameters, local_auto)
