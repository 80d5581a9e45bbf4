"""The share of points given their true dimension, by `auto` and by scikit-dimension.

True outliers are not scored, and a point wrongly marked as one counts as wrong. The peers run
with their default numbers of neighbours, on a random 50 points of each cloud, and are rounded.
"""

import argparse
import warnings

import clouds
import numpy as np
import skdim
from scorecard import files, suites
from timing import print_table

import variscope
from variscope.engine.space.spaces import Euclidean

TARGETS = {"ordinary": "mean ≥ 0.97, worst ≥ 0.85", "hard": "mean ≥ 0.80"}
PEERS = {"lPCA": 100, "MLE": 20, "MOM": 100, "TLE": 20, "TwoNN": 100, "ESS": 100}
SLOW_PEERS = "TwoNN", "ESS"
PEER_POINTS = 50
PUBLISHED = "so3", "cyclooctane"


def suite(name, seed):
    yield from suites.local(getattr(clouds, name), seed)
    if name == "ordinary" and files.folder():
        yield from (case for case in files.published(seed) if case.name in PUBLISHED)


def peer_score(name, points, truth):
    # The peers divide by zero on repeated rows, so they are spared those.
    points, first = np.unique(points, axis=0, return_index=True)
    truth = truth[first]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(truth > 0))[:PEER_POINTS]
    indices, distances = Euclidean(points).nearest(PEERS[name], rows)
    with warnings.catch_warnings(action="ignore"):
        found = [
            peer_estimate(name, points[near], apart)
            for near, apart in zip(indices, distances, strict=True)
        ]
    return np.mean(np.round(found) == truth[rows])


def peer_estimate(name, near, apart):
    """What the peer's pointwise fit computes for one point, without fitting all the others."""
    estimator = getattr(skdim.id, name)()
    match name:
        case "MLE":
            return estimator._fit(apart, estimator.sigma)
        case "MOM":
            return estimator._mom(apart[None])[0]
        case "TLE":
            return estimator._idtle(near, apart[None])
        case "ESS":
            return estimator.fit_once(near).dimension_
    return estimator.fit(near).dimension_


def rows(seed, peers, each):
    for name, target in TARGETS.items():
        scores = []
        for case in suite(name, seed):
            points, truth = case.data, case.truth["local"]
            found = variscope.local_dimension(points).dimension
            ours = np.mean((found == truth)[truth > 0])
            scores.append([ours, *(peer_score(peer, points, truth) for peer in peers)])
            if each:
                yield case.name, "", *scores[-1]
        yield f"{name}, mean of {len(scores)} clouds", target, *np.mean(scores, axis=0)
        yield f"{name}, worst cloud", "", *np.min(scores, axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=suites.LOCAL_SEED)
    parser.add_argument(
        "--peers", choices=["all", "fast", "none"], default="fast", help="all takes minutes"
    )
    parser.add_argument("--each", action="store_true", help="print a row for every cloud")
    given = parser.parse_args()
    left_out = {"all": (), "fast": SLOW_PEERS, "none": PEERS}[given.peers]
    names = [name for name in PEERS if name not in left_out]
    print_table(["case", "target", "auto", *names], rows(given.seed, names, given.each))
