"""Accuracy of the global dimension, on scikit-dimension's manifolds and on fractals."""

import argparse
import cmath
import itertools
import warnings
from math import log

import numpy as np
import skdim
from timing import print_table, timed

import variscope

FRACTAL_POINTS = 20_000


def self_similar(rng, corners, ratio):
    """Points of the attractor of x ↦ ratio·x + corner, and its dimension."""
    addresses = rng.choice(np.array(corners, float), (FRACTAL_POINTS, 40))
    return addresses.transpose(0, 2, 1) @ ratio ** np.arange(40), log(len(corners), 1 / ratio)


def cells(side, dimension, keep=lambda cell: True):
    return list(filter(keep, itertools.product(range(side), repeat=dimension)))


def orbit(rng, step):
    states = itertools.accumulate(
        range(FRACTAL_POINTS + 999), lambda z, _: step(z), initial=complex(*rng.random(2) / 100)
    )
    return np.array([(z.real, z.imag) for z in states])[1000:]


def henon(z):
    return complex(1 - 1.4 * z.real**2 + z.imag, 0.3 * z.real)


def ikeda(z):
    return 1 + 0.9 * z * cmath.exp(1j * (0.4 - 6 / (1 + abs(z) ** 2)))


def fractals(seed):
    rng = np.random.default_rng(seed)
    for name in "cantor", "koch", "hilbert":
        cloud = variscope.example(name, n=FRACTAL_POINTS, seed=seed)
        yield name.title(), cloud.points, cloud.truth["euclidean"]["dimension"]
    pentagon = [(np.cos(angle), np.sin(angle)) for angle in np.arange(5) * 2 * np.pi / 5]
    yield "Cantor dust", *self_similar(rng, cells(2, 2), 1 / 3)
    yield "Cantor dust in R³", *self_similar(rng, cells(2, 3), 1 / 3)
    yield "Sierpinski triangle", *self_similar(rng, np.eye(3), 1 / 2)
    yield "Sierpinski tetrahedron", *self_similar(rng, np.eye(4), 1 / 2)
    yield "Sierpinski carpet", *self_similar(rng, cells(3, 2, lambda c: c != (1, 1)), 1 / 3)
    yield "Menger sponge", *self_similar(rng, cells(3, 3, lambda c: c.count(1) < 2), 1 / 3)
    yield "Vicsek", *self_similar(rng, cells(3, 2, lambda c: 1 in c), 1 / 3)
    yield "Pentaflake", *self_similar(rng, pentagon, (3 - 5**0.5) / 2)
    # These two are known only from numerical estimates.
    yield "Hénon", orbit(rng, henon), 1.26
    yield "Ikeda", orbit(rng, ikeda), 1.70


def manifolds(seed):
    suite = skdim.datasets.BenchmarkManifolds(seed)
    for name, points in suite.generate(n=2500).items():
        yield name, points, suite.truth["Intrinsic Dimension"][name]


def ours(method):
    return lambda points: variscope.global_dimension(points, method).dimension


def theirs(estimator):
    # scikit-dimension refuses a single column.
    return lambda points: (
        estimator().fit(np.pad(points, ((0, 0), (0, int(points.shape[1] < 2))))).dimension_
    )


def compare(clouds, estimators, last_title, score):
    def rows():
        truths, found, seconds = [], [], []
        for name, points, truth in clouds:
            runs = [timed(lambda e=e, x=points: float(e(x)), 1) for e in estimators.values()]
            truths.append([truth])
            seconds.append([time for time, _ in runs])
            found.append([value for _, value in runs])
            yield name, float(truth), *found[-1]
        yield last_title, "", *score(np.abs(np.subtract(found, truths)), np.array(truths))
        yield "total seconds", "", *np.sum(seconds, axis=0)

    print_table(["cloud", "truth", *estimators], rows())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7772)
    parser.add_argument("--danco", action="store_true", help="also run DANCo, which is slow")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="skdim")
    peers = {"skdim TwoNN": theirs(skdim.id.TwoNN), "skdim MLE": theirs(skdim.id.MLE)}
    slow = {"skdim DANCo": theirs(skdim.id.DANCo)} if arguments.danco else {}
    for name in "sphere", "koch", "rank-two":
        for estimator in ours("auto"), ours("mst"), *peers.values():
            estimator(variscope.example(name, n=1000).points)
    compare(
        manifolds(arguments.seed),
        {method: ours(method) for method in ("auto", "twonn", "mle")} | peers | slow,
        "mean relative error, % (target for auto: 4)",
        lambda errors, truths: 100 * (errors / truths).mean(axis=0),
    )
    compare(
        fractals(arguments.seed),
        {method: ours(method) for method in ("auto", "mst", "correlation", "box-counting")} | peers,
        "largest error (target for auto and mst: 0.05)",
        lambda errors, _: errors.max(axis=0),
    )


if __name__ == "__main__":
    main()
