"""Reading a large table against np.loadtxt, and opening a project of many analyses."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from timing import print_table, timed

import variscope
from variscope.storage.project import Project, ResultEntry, SampleEntry
from variscope.storage.project_file import ProjectFile, save_as

ROWS, COLUMNS, DISTINCT_ROWS = 1_000_000, 10, 10_000
POINTS, ANALYSES = 100_000, 100


def reading(folder):
    points = np.random.default_rng(0).normal(size=(DISTINCT_ROWS, COLUMNS))
    lines = [",".join(f"{value:.8g}" for value in point) for point in points]
    clean = "".join(f"{line}\n" for line in lines)
    labelled = "".join(f"{line},group{row % 5}\n" for row, line in enumerate(lines))
    path = folder / "table.csv"
    path.write_text(clean * (ROWS // DISTINCT_ROWS))
    baseline, expected = timed(partial(np.loadtxt, path, delimiter=","))
    for case, target, text in [
        ("CSV", "at most 1.5×", clean),
        ("with decimal commas", "", clean.replace(",", ";").replace(".", ",")),
        ("with a text column", "", labelled),
    ]:
        path.write_text(text * (ROWS // DISTINCT_ROWS))
        seconds, cloud = timed(partial(variscope.read, path))
        assert np.array_equal(cloud.points, expected)
        yield f"{ROWS:,} × {COLUMNS}, {case}", target, seconds, baseline, seconds / baseline


def opening(folder):
    cloud = variscope.Cloud(np.random.default_rng(0).normal(size=(POINTS, 3)))
    result = variscope.local_dimension(cloud, method="mle")
    kept = tuple(ResultEntry.of(result, f"Run {number}") for number in range(ANALYSES))
    project = Project((replace(SampleEntry.of(cloud), results=kept),))
    path = save_as(project, folder / "project.variscope").path

    def load(count):
        [sample] = ProjectFile(path).open().samples
        return sample.cloud.get(), [entry.result.get() for entry in sample.results[:count]]

    shown, _ = timed(partial(load, 1))
    everything, _ = timed(partial(load, ANALYSES))
    case = f"{ANALYSES} analyses of {POINTS:,} points, showing one"
    yield case, "about 1 s", shown, everything, shown / everything


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        header = "reading", "target", "ours (s)", "np.loadtxt on the clean CSV (s)", "ratio"
        print_table(header, reading(Path(name)))
        header = "opening a project", "target", "ours (s)", "loading every result (s)", "ratio"
        print_table(header, opening(Path(name)))
