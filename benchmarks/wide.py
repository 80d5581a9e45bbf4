"""Every finding on wide samples, against a script that gives far less.

Arguments name some of its parts: `findings`, `window`, `growth` and `crowded`. None runs all.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from ripser import ripser
from skdim.id import MLE, TwoNN
from timing import print_table, timed
from window import Pauses, ready

import variscope

#: The rows that ripser.py is given.
THEIR_ROWS = 1000


def activations(size, width=768, dimension=12):
    """The last layer of a random network, whose input has `dimension` coordinates."""
    random = np.random.default_rng(0)
    layer = random.normal(size=(size, dimension))
    for units in 256, width:
        weights = random.normal(0, np.sqrt(2 / layer.shape[1]), (layer.shape[1], units))
        layer = np.maximum(layer @ weights + random.normal(0, 0.1, units), 0)
    return layer


def gaussian(size, width=50):
    return np.random.default_rng(0).normal(size=(size, width))


def counts(size, width=2000):
    return variscope.example("gene-counts", n=size, ambient=width).points


def samples():
    yield "3,000 × 2,000 counts", counts(3000)
    if folder := os.environ.get("VARISCOPE_REFERENCE_DATA"):
        yield "5,000 digits", variscope.read(Path(folder) / "measured/mnist_5k.csv.gz").points
    yield "50,000 × 768 activations", activations(50_000)
    yield "100,000 × 50 Gaussian", gaussian(100_000)


def ours(points):
    return variscope.analyse(points).summary


def theirs(points):
    TwoNN().fit(points)
    MLE().fit(points)
    ripser(points[:THEIR_ROWS], maxdim=1)


def by_command(path):
    line = [sys.executable, "-m", "variscope.main", "analyse", path]
    subprocess.run(line, check=True, capture_output=True)


def findings(folder):
    def rows():
        for name, points in samples():
            np.save(folder / "cloud.npy", points)
            seconds, summary = timed(partial(ours, points), budget=3)
            command = timed(partial(by_command, folder / "cloud.npy"), 1)[0]
            peer = timed(partial(theirs, points), 1)[0]
            yield name, seconds, command, peer, peer / seconds, summary

    print_table(("sample", "API s", "command s", "script s", "speed-up", "answer"), rows())


def window(folder):
    def row(name, points):
        np.save(folder / "cloud.npy", points)
        app = ready()
        pauses = Pauses(app)
        app.projects.open(folder / "cloud.npy")
        app.wait(lambda: app.workspace.project.samples)
        start, times = time.perf_counter(), []
        for is_done in (
            lambda: app.viewer.scene and app.viewer.scene.colouring.title,
            lambda: app.workspace.stored("dimension"),
            lambda: app.scheduler.idle,
        ):
            app.wait(is_done, 300)
            times.append(time.perf_counter() - start)
        longest = pauses.take()
        app.quit()
        return name, *times, longest

    header = "sample", "first colours s", "dimension s", "everything s", "longest pause"
    print_table(header, (row(*sample) for sample in samples()))


def growth(_):
    def rows():
        for make, size, width in (
            (counts, 3000, 400),
            (activations, 5000, 100),
            (gaussian, 10_000, 50),
        ):
            shapes = (size, width), (10 * size, width), (size, 10 * width)
            small, *large = (timed(partial(ours, make(*shape)), budget=2)[0] for shape in shapes)
            yield f"{make.__name__}, {size:,} × {width}", small, *np.divide(large, small)

    print_table(("sample", "s", "× for ten times the rows", "× for ten times the columns"), rows())


def crowded(_):
    """With as many other busy processes as there are cores."""

    def rows():
        torus = variscope.example("torus", n=20_000, noise=0.01).points
        for name, points in ("counts", counts(3000)), ("torus", torus):
            idle = timed(partial(ours, points))[0]
            line = [sys.executable, "-c", "while True: pass"]
            others = [subprocess.Popen(line) for _ in range(os.cpu_count())]
            try:
                busy = timed(partial(ours, points), 1)[0]
            finally:
                for other in others:
                    other.kill()
                    other.wait()
            yield name, idle, busy, busy / idle

    print_table(("sample", "idle s", "crowded s", "× slower"), rows())


PARTS = {part.__name__: part for part in (findings, window, growth, crowded)}

if __name__ == "__main__":
    for small in counts(500), activations(1500), gaussian(1500):
        ours(small)  # Imports and compiled code load on first use.
    with tempfile.TemporaryDirectory() as os.environ["VARISCOPE_HOME"]:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(os.environ["VARISCOPE_HOME"]))
