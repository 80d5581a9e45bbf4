"""Telling a part with a dimension of its own from the stray votes at rims, crossings and folds."""

import numpy as np
from scipy.special import digamma

from ...space.spaces import Space
from ...space.subsample import some_rows
from ..answers import LOW_CONFIDENCE, SPARSE_SAMPLE, UNCONFIRMED
from ..solids import ends_at, gaussian_reading
from .neighbour_graph import TOGETHER, NeighbourGraph

#: In a sparse sample, a gap that this share of the points see outweighs its absence at the others.
_ENOUGH_WITNESSES = 0.2
#: A part's finest distances must read this share of what a bell of its dimension would.
_LEAST_READING = 0.8
#: Distances are followed round this many points, and up to this share of a part.
_CENTRES, _WITHIN_PART = 100, 0.7
#: They are read between these neighbours.
_RANKS = 4 ** np.arange(1, 7)


def absorb_strays(
    graph: NeighbourGraph, owner: np.ndarray, dimension: np.ndarray, certainty: np.ndarray
) -> None:
    """In place, give one dimension to the patches of all that no part of their own bears out."""
    votes, reduced = dimension[owner], graph.reduced
    counts = np.bincount(votes)
    leading = int(counts.argmax())
    if counts[leading] == len(votes):
        return
    agreement = graph.agreement(votes)
    together, trust = (
        np.bincount(votes, values) / np.maximum(counts, 1)
        for values in (agreement, certainty[owner] * (1 + agreement) / 2)
    )

    def is_part(each: int) -> bool:
        if trust[each] >= LOW_CONFIDENCE and together[each] >= TOGETHER:
            return True
        return trust[each] > UNCONFIRMED and is_borne_out(reduced.space, votes, each, leading)

    voted = np.flatnonzero(counts).tolist()
    alike = [each for each in voted if each == leading or not is_part(each)]
    is_seen = (counts >= _ENOUGH_WITNESSES * counts[alike].sum()) & (trust >= LOW_CONFIDENCE)
    seen = [each for each in alike if each < leading and is_seen[each]]
    if seen and reduced.size < SPARSE_SAMPLE and ends_at(reduced.points.std(axis=0), leading):
        leading = seen[-1]
    strays = np.isin(dimension, alike) & (dimension != leading)
    dimension[strays], certainty[strays] = leading, 0


def is_borne_out(space: Space, votes: np.ndarray, dimension: int, leading: int) -> bool:
    """Whether distances grow differently round the voters for `dimension` and for `leading`.

    Round strays they grow nearly alike. A true part's growth differs, at some scale, by half of
    what it should.
    """
    size = np.count_nonzero(votes == dimension)
    ranks = _RANKS[: np.searchsorted(_RANKS, _WITHIN_PART * size, "right").clip(min=2)]
    if size <= _RANKS[1]:
        return False

    def readings(voted: int) -> np.ndarray:
        members = np.flatnonzero(votes == voted)
        near = space.nearest(ranks[-1], members[some_rows(len(members), _CENTRES)])
        growth = np.diff(np.log(near.distances[:, ranks - 1]).mean(axis=0))
        return np.diff(digamma(ranks)) / np.maximum(growth, 1e-9)

    own = readings(dimension)
    contrast = np.log(own / readings(leading)) / np.log(dimension / leading)
    least = _LEAST_READING * gaussian_reading(dimension, np.sqrt(_RANKS[:2].prod()) / size)
    return bool(own[0] > least and contrast.max() > 1 / 2)
