"""Every analysis at its defaults, through the API, the command line and the window.

Each time includes the analyses that it draws on. Peak memory is that of the command's process.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from timing import print_table, timed
from window import ready

import variscope
from variscope.engine.registry import EVERYTHING, KINDS
from variscope.gui import analyses
from variscope.storage.project import Project, SampleEntry

INPUTS = {
    "3,000 × 6": (3_000, 6, False),
    "30,000 × 6": (30_000, 6, False),
    "300,000 × 6": (300_000, 6, False),
    "3,000 × 300": (3_000, 300, False),
    "3,000 × 6, projective": (3_000, 6, True),
    "30,000 × 6, projective": (30_000, 6, True),
}


def cloud(size, width):
    """An unevenly sampled, noisy ellipsoid, turned and moved off the origin."""
    random = np.random.default_rng(size + width)
    directions = random.normal([0.3, 0, 0], 1, (size, 3))
    ellipsoid = directions / np.linalg.norm(directions, axis=1)[:, None] * [1.5, 1.1, 0.8]
    frame = np.linalg.qr(random.normal(size=(width, 4)))[0].T
    noise = random.normal(0, 0.01 / np.sqrt(width), (size, width))
    return ellipsoid @ frame[:3] + 3 * frame[3] + noise


def by_command(kind, path, projective):
    line = [sys.executable, "-m", "variscope.main", kind, path]
    if projective:
        line.append("--projective")
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0
    return time.perf_counter() - start, round(peak / 1e6)


def in_window(app, kind, points, projective):
    entry = SampleEntry.of(variscope.Cloud(points), projective=projective)
    app.workspace.start(Project((entry,), entry.id))
    app.panel(kind)
    start = time.perf_counter()
    analyses.start(app.workspace, kind)
    app.wait(lambda: app.workspace.stored(kind) or app.workspace.error(kind))
    return time.perf_counter() - start


def rows(kinds, folder):
    app = ready()
    for kind in kinds:
        function = getattr(variscope, KINDS[kind].function)
        function(cloud(500, 6))
        in_window(app, kind, cloud(500, 6), False)
        for name, (size, width, projective) in INPUTS.items():
            points = cloud(size, width)
            np.save(folder / "cloud.npy", points)
            seconds, result = timed(lambda: function(points, projective=projective), 2, 1)  # noqa: B023
            command, memory = by_command(kind, folder / "cloud.npy", projective)
            window = in_window(app, kind, points, projective)
            yield kind, name, seconds, command, window, memory, result.summary
    app.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["VARISCOPE_HOME"]:
        header = "analysis", "input", "API s", "command s", "window s", "peak MB", "answer"
        print_table(header, rows(sys.argv[1:] or EVERYTHING, Path(os.environ["VARISCOPE_HOME"])))
