"""The classic per-point estimators against scikit-dimension's, neighbour search included."""

import warnings

import numpy as np
import skdim
from timing import print_table, timed

import variscope

CASES = [
    ("pca", 100, "15×", lambda x, k: skdim.id.lPCA().fit_pw(x, n_neighbors=k)),
    ("mle", 20, "2×", lambda x, k: skdim.id.MLE().fit(x, n_neighbors=k)),
    ("mom", 100, "2×", lambda x, k: skdim.id.MOM().fit(x, n_neighbors=k)),
    ("tle", 20, "2×", lambda x, k: skdim.id.TLE().fit(x, n_neighbors=k)),
]


def clouds():
    yield "SO(3), 20,000 × 10", variscope.example("so3", n=20_000, noise=0.01, ambient=10).points
    yield "Gaussian, 10,000 × 10", np.random.default_rng(0).normal(size=(10_000, 10))


def rows():
    for title, points in clouds():
        for method, count, target, peer in CASES:
            ours, result = timed(
                lambda x=points, m=method, k=count: variscope.local_dimension(x, m, neighbors=k)
            )
            theirs, fitted = timed(lambda x=points, f=peer, k=count: f(x, k), budget=2)
            same = f"{np.isclose(result.dimension, fitted.dimension_pw_, rtol=1e-6).mean():.2%}"
            yield (
                f"{method}, {count} neighbours, {title}",
                target,
                ours,
                theirs,
                theirs / ours,
                same,
            )

    wide = variscope.example("so3", n=20_000, noise=0.01, ambient=768)
    for method in ("pca", "mle", "anova"):
        ours, _ = timed(lambda m=method: variscope.local_dimension(wide, m), 1)
        yield f"{method}, SO(3), 20,000 × 768", "", ours, "", "", ""


if __name__ == "__main__":
    warnings.simplefilter("ignore", RuntimeWarning)
    print_table(["case", "target", "ours (s)", "scikit-dimension (s)", "ratio", "equal"], rows())
