"""Barcodes against ripser.py on every point, and under default settings."""

import os
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from ripser import ripser
from timing import print_table, timed

import variscope
from variscope.engine.topology.bottleneck import bottleneck


def clouds():
    random = np.random.default_rng(0)
    for name, n, noise in [
        ("circle", 300, 0.05),
        ("sphere", 300, 0.05),
        ("so3", 300, 0),
        ("torus", 600, 0.05),
        ("klein-bottle", 500, 0),
        ("cyclooctane", 500, 0),
        ("swiss-roll", 600, 0),
    ]:
        yield f"{name}, {n}", variscope.example(name, n=n, noise=noise).points
    yield "Gaussian in R¹⁰, 400", random.normal(size=(400, 10))
    yield "solid cube, 1000", random.random((1000, 3))


def difference(ours, theirs):
    """The bottleneck distance between the finite bars, in the worst degree."""
    finite = [[bars[np.isfinite(bars[:, 1])] for bars in each] for each in (ours, theirs)]
    return max(map(bottleneck, *finite))


def against_ripser(degree):
    ratios = []
    for name, points in clouds():
        settings = {"max_degree": degree, "complex": "rips", "landmarks": None}
        ours, result = timed(lambda: variscope.barcode(points, **settings), budget=1)  # noqa: B023
        peer, found = timed(lambda: ripser(points, maxdim=degree), budget=1)  # noqa: B023
        ratios.append(peer / ours)
        error = difference(result.bars, found["dgms"])
        yield f"{name}, degree {degree}", "≥ 0.83×", ours, peer, peer / ours, error
    mean = float(np.exp(np.log(ratios).mean()))
    yield f"geometric mean, degree {degree}", "≥ 2×" if degree == 2 else "", "", "", mean, ""


def public_inputs(folder):
    """Each with the degree that it is run to, and its cut-off."""
    for name, degree, cutoff in [
        ("sphere_3_192.lower_distance_matrix", 2, np.inf),
        ("o3_1024.txt", 2, 1.8),
        ("dragon2000.txt", 1, np.inf),
        ("random50_16.txt", 5, np.inf),
        ("random1000_8.txt", 2, np.inf),
        ("celegans.txt", 2, np.inf),
        ("fractal_random.txt", 2, np.inf),
        ("senate104.txt", 2, np.inf),
    ]:
        yield name, variscope.read(folder / name), degree, cutoff
    random = np.random.default_rng(0)
    ring = np.pad(variscope.example("circle", n=2000).points, ((0, 0), (0, 48)))
    for name, points, degree in [
        ("Gaussian, 1,000 × 50", random.normal(size=(1000, 50)), 1),
        ("Gaussian, 300 × 50", random.normal(size=(300, 50)), 2),
        ("noisy circle, 2,000 × 50", random.normal(ring, 0.15), 1),
    ]:
        yield name, variscope.Cloud(points), degree, np.inf


def on_public_files(folder):
    """giotto-ph is under the AGPL, so no extra installs it: `pip install giotto-ph`."""
    from gph import ripser_parallel

    ratios = []
    for name, cloud, degree, cutoff in public_inputs(folder):
        shared = {"maxdim": degree, "thresh": cutoff}
        metric = "precomputed" if cloud.is_distance_matrix else "euclidean"
        limit = cutoff if cutoff < np.inf else None
        settings = {"complex": "rips", "landmarks": None, "max_distance": limit}
        calls = (
            partial(variscope.barcode, cloud, degree, **settings),
            partial(ripser, cloud.points, distance_matrix=cloud.is_distance_matrix, **shared),
            partial(ripser_parallel, cloud.points, metric=metric, n_threads=2, **shared),
        )
        ours, *peers = (timed(call, budget=1)[0] for call in calls)
        ratios.append(np.divide(peers, ours))
        yield name, degree, ours, *peers, *ratios[-1]
    yield "geometric mean", "", "", "", "", *np.exp(np.log(ratios).mean(axis=0))
    yield "median", "", "", "", "", *np.median(ratios, axis=0)


def under_defaults():
    folder = os.environ.get("VARISCOPE_REFERENCE_DATA")
    if folder:
        ring = "published cyclo-octane", variscope.read(Path(folder) / "cyclooctane.csv")
    else:
        ring = "generated cyclo-octane", variscope.example("cyclooctane", n=6040)
    random = np.random.default_rng(0)
    falling = np.arange(1, 769) ** -0.5
    rates = random.lognormal(0, 1, 2000) * random.lognormal(0, 0.3, (3000, 1))
    for name, cloud, degree, target in [
        (*ring, 2, "3 s"),
        ("torus, 100,000", variscope.example("torus", n=100_000), "auto", "3 s"),
        ("SO(3), 3000", variscope.example("so3", n=3000), 3, "5 s"),
        ("Gaussian, 100,000 × 50", random.normal(size=(100_000, 50)), "auto", "2 s"),
        ("Gaussian, 50,000 × 768", random.normal(size=(50_000, 768)) * falling, "auto", "2 s"),
        ("counts, 3,000 × 2,000", random.poisson(rates), "auto", "2 s"),
        ("torus, 1,000,000", variscope.example("torus", n=1_000_000), "auto", ""),
    ]:
        seconds, result = timed(lambda: variscope.barcode(cloud, degree), budget=3)  # noqa: B023
        yield name, target, seconds, result.summary


def main():
    for name in "torus", "klein-bottle":
        variscope.barcode(variscope.example(name, n=300))
    header = "case", "target", "ours (s)", "ripser.py (s)", "speed-up", "largest difference"
    for degree in 1, 2:
        print_table(header, against_ripser(degree))
    if (folder := os.environ.get("VARISCOPE_REFERENCE_DATA")) and find_spec("gph"):
        times = "ours (s)", "ripser.py (s)", "giotto-ph (s)"
        header = "input", "degree", *times, "speed-up on ripser.py", "on giotto-ph"
        print_table(header, on_public_files(Path(folder) / "measured"))
    print_table(("default settings", "target", "ours (s)", "answer"), under_defaults())


if __name__ == "__main__":
    main()
