"""The time for degrees, and for the published cyclo-octane where its folder is given."""

from collections import defaultdict
from functools import partial

import numpy as np
from scorecard import files, suites
from timing import print_table, timed

import variscope

SEEDS = 20


def degree_times():
    times = defaultdict(list)
    for seed in range(SEEDS):
        for case in suites.degrees(seed):
            call = partial(variscope.geometry, case.data, projective=case.projective, seed=seed)
            times[case.name, case.truth["degree"]].append(timed(call, repeats=1)[0])
    for variety, seconds in times.items():
        yield *variety, 5, np.median(seconds), max(seconds)


def cyclooctane_times():
    points = variscope.read(files.folder() / "cyclooctane.csv")
    for analysis, target in (variscope.singularities, 1), (variscope.geometry, 3):
        seconds, result = timed(partial(analysis, points), budget=8)
        yield analysis.__name__, target, seconds, result.summary


if __name__ == "__main__":
    variscope.geometry(variscope.example("sphere", n=300))
    variscope.singularities(variscope.example("sphere", n=300))
    print_table(("variety", "degree", "target (s)", "median (s)", "slowest (s)"), degree_times())
    if files.folder():
        print_table(("cyclo-octane", "target (s)", "ours (s)", "result"), cyclooctane_times())
