"""Degree, reach, volume and singular points against known answers.

Run as `python benchmarks/geometry.py [degree] [measures] [singular] [cyclooctane]`; with no part
named, all run. The last reads the published sample from VARISCOPE_REFERENCE_DATA.
"""

import argparse
import os
from functools import partial
from math import pi, sqrt
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from timing import print_table, timed

import variscope

SEEDS = 20
NOISE = 0.01
# A point this close to the locus counts as singular. The shapes have a radius of 1.
NEAR = 0.1


def degree():
    def rows():
        for name, projective, count, known in [
            ("circle", False, 500, 2),
            ("rank-one", True, 200, 3),
            ("trott", False, 1000, 4),
            ("rank-two", True, 1000, 6),
            ("so3", False, 1000, 8),
        ]:
            times, right = [], 0
            for seed in range(SEEDS):
                cloud = variscope.example(name, n=count, seed=seed)
                call = partial(variscope.geometry, cloud, projective=projective, seed=seed)
                seconds, result = timed(call, repeats=1)
                times.append(seconds)
                right += (result.degree, result.degree_status) == (known, "certain")
            yield name, count, known, f"{right} of {SEEDS}", 5, np.median(times), max(times)

    header = "variety", "points", "degree", "right", "target (s)", "median (s)", "slowest (s)"
    print_table(header, rows())


def measures():
    random = np.random.default_rng(1000)

    def example(name, count, noise=0):
        return variscope.example(name, n=count, noise=noise).points

    def uneven(points):
        """Twenty times as dense at one end as at the other."""
        along = (points[:, 0] - points[:, 0].min()) / np.ptp(points[:, 0])
        return points[random.random(len(points)) < 20.0**-along]

    angles = random.uniform(0, 6 * pi, 1500)
    helix = np.c_[np.cos(angles), np.sin(angles), 0.1 * angles]
    shaken = helix + random.uniform(-NOISE, NOISE, helix.shape)
    so3 = sqrt(2), 16 * sqrt(2) * pi**2

    def rows():
        for name, points, projective, reach, volume in [
            ("circle, uneven, noisy", uneven(example("circle", 2000, NOISE)), False, 1, 2 * pi),
            ("sphere, uneven, noisy", uneven(example("sphere", 6000, NOISE)), False, 1, 4 * pi),
            ("torus", example("torus", 2000), False, 1, 8 * pi**2),
            ("torus, uneven, noisy", uneven(example("torus", 6000, 0.03)), False, 1, 8 * pi**2),
            ("Trott curve", example("trott", 1000), False, 0.0171, 8.048),
            ("SO(3)", example("so3", 1000), False, *so3),
            ("SO(3), uneven, noisy", uneven(example("so3", 6000, NOISE)), False, *so3),
            ("Segre variety", example("rank-one", 1000), True, pi / 4, 2 * pi**2),
            ("helix (no equations)", helix, False, 0.3126, 6 * pi * sqrt(1.01)),
            ("helix, noisy", shaken, False, 0.3126, 6 * pi * sqrt(1.01)),
            ("disk, uneven", uneven(example("disk", 6000)), False, np.inf, pi),
        ]:
            call = partial(variscope.geometry, points, projective=projective)
            seconds, result = timed(call, repeats=1)
            errors = [
                f"{0 if found == known else 100 * (found / known - 1):+.2f} %"
                for found, known in ((result.reach, reach), (result.volume, volume))
            ]
            low, high = result.volume_interval
            yield (
                name,
                len(points),
                "5 %",
                *errors,
                "yes" if low <= volume <= high else "no",
                seconds,
            )

    header = "shape", "points", "target", "reach error", "volume error", "in interval", "seconds"
    print_table(header, rows())


def norms(points):
    return np.linalg.norm(points, axis=1)


def sphere(random, count, dimension):
    points = random.normal(size=(count, dimension + 1))
    return points / norms(points)[:, None]


def two_spheres(random, count, dimension):
    """The points, and each one's distance from where the spheres cross."""
    points = sphere(random, count, dimension)
    points[:, 0] += np.resize([-0.5, 0.5], count)
    return points, np.hypot(points[:, 0], norms(points[:, 1:]) - sqrt(0.75))


def two_disks(random, count, dimension, shared):
    """Orthogonal disks that meet in one of dimension `shared`."""
    disk = sphere(random, count, dimension - 1) * random.random((count, 1)) ** (1 / dimension)
    second = np.resize([False, True], (count, 1))
    own = disk[:, shared:]
    return np.c_[disk[:, :shared], own * second, own * ~second], norms(own)


def singular():
    def rows():
        for name, make, *arguments in [
            ("two circles", two_spheres, 1000, 1),
            ("two spheres", two_spheres, 3000, 2),
            ("two 3-spheres", two_spheres, 10_000, 3),
            ("two segments", two_disks, 1000, 1, 0),
            ("two disks, along a line", two_disks, 2000, 2, 1),
            ("two disks, at a point", two_disks, 2000, 2, 0),
        ]:
            areas, times = [], []
            for seed in range(5):
                random = np.random.default_rng(seed)
                points, distance = make(random, *arguments)
                points += random.uniform(-NOISE, NOISE, points.shape)
                seconds, result = timed(partial(variscope.singularities, points), repeats=1)
                areas.append(roc_auc_score(distance < NEAR, result.score))
                times.append(seconds)
            yield name, arguments[0], 0.98, f"{np.mean(areas):.4f}", f"{min(areas):.4f}", min(times)

    print_table(("shape", "points", "target", "mean ROC area", "worst of 5", "seconds"), rows())


def cyclooctane():
    points = variscope.read(Path(os.environ["VARISCOPE_REFERENCE_DATA"]) / "cyclooctane.csv")

    def rows():
        for analysis, target in (variscope.singularities, 1), (variscope.geometry, 3):
            seconds, result = timed(partial(analysis, points), budget=8)
            yield analysis.__name__, target, seconds, result.summary

    print_table(("cyclo-octane", "target (s)", "ours (s)", "result"), rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (degree, measures, singular, cyclooctane)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    chosen = parser.parse_args().parts or parts
    variscope.geometry(variscope.example("sphere", n=300))
    variscope.singularities(variscope.example("sphere", n=300))
    for name in chosen:
        parts[name]()
