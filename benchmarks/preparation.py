"""The time to decide and apply the steps of preparation, beside that of the findings that follow.

Arguments name some of its tables, such as `pulse-wave`; none runs all.
"""

import sys
import time

import numpy as np
from scorecard.families import columns, look_alikes, series, wide
from scorecard.families.observing import Difficulty
from timing import print_table

import variscope
from variscope.storage.study import forget_recent_samples

NOISE = 0.01
#: Each table with its numbers of rows. The first two are clean.
TABLES = {
    look_alikes.padded_shape: (500, 5000, 100_000),
    look_alikes.ordered_curve: (500, 100_000),
    columns.clocked_readings: (500, 100_000),
    columns.plant_readings: (500, 100_000),
    columns.geared_torsions: (500, 100_000),
    wide.cycling_cells: (500, 20_000),
    wide.noisy_spectra: (500, 20_000),
    series.pulse_wave: (500, 100_000),
    series.molecular_modes: (5000, 100_000),
}


def measure(data):
    """The steps' names, and the seconds for them and for all the findings."""
    forget_recent_samples()
    study = variscope.analyse(data)
    start = time.perf_counter()
    steps = [step.name for step in study.steps]
    prepared = time.perf_counter()
    dict(study.findings)
    return steps, prepared - start, time.perf_counter() - prepared


def sample(draw, size):
    return draw(np.random.default_rng(1), Difficulty(size, NOISE)).data


def rows(names):
    for draw, sizes in TABLES.items():
        name = draw.__name__.replace("_", "-")
        if names and name not in names:
            continue
        measure(sample(draw, sizes[0]))  # Imports and compiled code load on first use.
        for size in sizes:
            data = sample(draw, size)
            steps, preparing, finding = measure(data)
            shape, share = "{:,} × {}".format(*np.shape(data)), f"{100 * preparing / finding:.1f} %"
            yield name, shape, ", ".join(steps) or "none", preparing, finding, share


if __name__ == "__main__":
    header = "table", "size", "steps", "preparation s", "findings s", "share"
    print_table(header, rows(sys.argv[1:]))
