"""The time to find equations, beside that of a plain Vandermonde SVD."""

import os
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from timing import print_table, timed

from variscope import Cloud, equations, example
from variscope.engine.analysis import run
from variscope.engine.sample import Sample


def plain_kernel(points, degree):
    """The size of the Vandermonde matrix's kernel, at the usual tolerance for exact data."""
    padded = np.c_[points, np.ones(len(points))]
    words = combinations_with_replacement(range(padded.shape[1]), degree)
    table = np.column_stack([padded[:, word].prod(axis=1) for word in words])
    _, values, vectors = np.linalg.svd(table, full_matrices=False)
    return len(vectors[values < values[0] * max(table.shape) * 2.0**-52])


def samples():
    yield "torus", example("torus").points, 4
    yield "torus, noise ±0.06", example("torus", noise=0.06).points, 4
    yield "SO(3)", example("so3").points, 2
    yield "rank two", example("rank-two", n=1000).points, 3
    yield "Swiss roll", example("swiss-roll").points, 7
    if folder := os.environ.get("VARISCOPE_REFERENCE_DATA"):
        yield "cyclo-octane", np.loadtxt(Path(folder) / "cyclooctane.csv", delimiter=","), 2
    yield "torus", example("torus", n=100_000).points, 4
    yield "torus", example("torus", n=1_000_000).points, 4


def times():
    for name, points, degree in samples():
        whole, result = timed(lambda points=points: equations(points), budget=3)
        local = run(Sample(Cloud(points)), "local", {})

        def given_local(points=points, local=local):
            sample = Sample(Cloud(points))
            sample.remember(local)
            return run(sample, "equations", {})

        alone = timed(given_local, budget=2)[0]
        plain, kernel = timed(lambda p=points, d=degree: plain_kernel(p, d), budget=2)
        case = f"{name}, {len(points):,} points"
        target = "about 2 s" if len(points) < 10_000 else ""
        yield [case, target, whole, alone, plain, plain / alone, result.summary, kernel]


if __name__ == "__main__":
    equations(example("so3", n=500, noise=0.01))
    print("The SVD is told the degree; its kernel counts consequences and misses inexact data.\n")
    header = "case", "target", "ours (s)", "after local dimension (s)", "NumPy SVD (s)", "ratio"
    print_table([*header, "our answer", "SVD's kernel"], times())
