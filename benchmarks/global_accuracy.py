"""The global dimension beside scikit-dimension's, on the scorecard's manifolds and fractals."""

import argparse
import warnings

import numpy as np
import skdim
from scorecard.suites import GLOBAL_SEED, fractals, manifolds
from timing import print_table, timed

import variscope


def ours(method):
    return lambda points: variscope.global_dimension(points, method).dimension


def theirs(estimator):
    # scikit-dimension refuses a single column.
    return lambda points: (
        estimator().fit(np.pad(points, ((0, 0), (0, int(points.shape[1] < 2))))).dimension_
    )


def compare(cases, estimators, last_title, score):
    def rows():
        truths, found, seconds = [], [], []
        for case in cases:
            points, truth = case.data, case.truth["dimension"]
            runs = [timed(lambda e=e, x=points: float(e(x)), 1) for e in estimators.values()]
            truths.append([truth])
            seconds.append([time for time, _ in runs])
            found.append([value for _, value in runs])
            yield case.name, float(truth), *found[-1]
        yield last_title, "", *score(np.abs(np.subtract(found, truths)), np.array(truths))
        yield "total seconds", "", *np.sum(seconds, axis=0)

    print_table(["cloud", "truth", *estimators], rows())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=GLOBAL_SEED)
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
