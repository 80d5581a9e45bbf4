"""How the window responds. Each case runs in a new process: python benchmarks/window.py [CASE]"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from timing import print_row, print_table

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
now = time.perf_counter

# Runs the real entry point, and prints the clock at the first frame and at the first colours.
WATCHED_LAUNCH = """
import os, sys, time
from variscope import main
from variscope.gui import window

def paint(self, event, paint=window.MainWindow.paintEvent):
    if not self._painted:
        print(time.time(), flush=True)
        self.timer = window.QTimer(self, interval=5, timeout=lambda: look(self))
        self.timer.start()
    paint(self, event)

def look(self):
    scene = "workbench" in vars(self) and self.workbench.viewer.scene
    if scene and scene.colouring.title and self.workbench.viewer.canvas.complete:
        print(time.time(), flush=True)
        os._exit(0)

window.MainWindow.paintEvent = paint
main.main()
"""


def launch():
    import numpy as np

    import variscope

    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "cloud.csv"
        np.savetxt(data, variscope.example("torus", n=10_000, noise=0.02).points, delimiter=",")

        def once(**environment):
            start = time.time()
            line = [sys.executable, "-P", "-c", WATCHED_LAUNCH, data]
            printed = subprocess.check_output(line, env=os.environ | environment)
            return np.array(printed.split(), float) - start

        frame, colours = np.median([once() for _ in range(5)], axis=0)
        yield "launch to first frame", "1 s", f"{frame:.2f} s"
        yield "launch to a coloured 10,000-point cloud", "2.5 s", f"{colours:.2f} s"
        frame, colours = once(NUMBA_CACHE_DIR=folder)
        yield (
            "first launch, nothing compiled: frame; colours",
            "at once",
            f"{frame:.2f} s; {colours:.1f} s",
        )


def ready():
    from driver import Driver

    app = Driver()
    app.settle()
    return app


class Pauses:
    """The longest time for which the event loop did not turn."""

    def __init__(self, app):
        from PySide6.QtCore import Qt, QTimer

        self.timer = QTimer(app.window, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()
        self.last, self.longest = now(), 0

    def tick(self):
        self.longest, self.last = max(self.longest, now() - self.last), now()

    def take(self):
        longest, self.last, self.longest = self.longest, now(), 0
        return f"{1000 * longest:.0f} ms"


def million():
    import numpy as np

    import variscope

    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "cloud.npy"
        np.save(data, variscope.example("torus", n=1_000_000, noise=0.01, ambient=10).points)
        app = ready()
        workspace, pauses = app.workspace, Pauses(app)
        app.projects.open(data)
        app.wait(lambda: workspace.project.samples)
        start = now()
        app.wait(lambda: app.viewer.scene and app.viewer.scene.colouring.title)
        yield (
            "a million points in R¹⁰: first colours after loading",
            "2 s",
            f"{now() - start:.2f} s",
        )
        app.settle()
        yield "longest pause while opening and analysing them", "100 ms", pauses.take()
        app.drag(app.viewer.input_layer, [(300 + 5 * step, 200) for step in range(30)])
        yield "longest pause while turning them", "100 ms", pauses.take()
        app.projects.saver.save_as(Path(folder) / "work.variscope")
        app.settle()
        yield "longest pause while saving them", "100 ms", pauses.take()
        panel = app.panels["local"]
        panel.method.pick("softmax-pca")
        app.wait(lambda: panel.sliders.isVisible() and panel.sliders.isEnabled(), 900)
        yield "longest pause in softmax PCA", "100 ms", pauses.take()
        times = []
        for percent in range(60, 70):
            before, start = app.viewer.scene, now()
            panel.variance.setValue(percent)
            app.wait(lambda: app.viewer.scene is not before and app.viewer.canvas.started)  # noqa: B023
            times.append(now() - start)
        yield "recolouring them from a slider", "100 ms", f"{1000 * np.median(times):.0f} ms"
        app.quit()


def everything():
    app = ready()
    folder = os.environ.get("VARISCOPE_REFERENCE_DATA")
    start = now()
    if folder:
        app.drop(Path(folder) / "cyclooctane.csv")
    else:
        app.example("cyclooctane", n=6040)
    which = "published" if folder else "generated"
    yield f"open the {which} cyclo-octane and analyse everything", "10 s", f"{now() - start:.1f} s"

    from driver import pause
    from variscope.gui import analyses
    from variscope.gui.jobs import Lane

    for action, stop in ("Cancel", app.scheduler.cancel_all), ("Quit", app.quit):
        large = {"landmarks": 1500, "max_degree": 2, "max_distance": 2.5}
        analyses.start(app.workspace, "barcode", large)
        pause(2000)
        assert not app.scheduler.idle, app.workspace.error("barcode")
        start, answers = now(), []
        stop()
        if action == "Cancel":
            app.workspace.project_jobs.start("Next", list, answers.append, lane=Lane.ANALYSIS)
            app.wait(lambda: answers)  # noqa: B023
        yield f"{action} in the middle of a large barcode", "1 s", f"{now() - start:.2f} s"


def bars():
    import numpy as np

    from variscope.engine.results import Array, Bars
    from variscope.storage.project import ResultEntry

    app, random = ready(), np.random.default_rng(0)
    app.example("torus")
    real, births = app.workspace.stored("barcode"), random.random((3, 33_334))
    lengths = -np.sort(-random.exponential(0.05, births.shape))
    are_holes = np.broadcast_to(np.arange(births.shape[1]) < 300, births.shape)
    fields = {
        "bars": Bars(list(np.dstack([births, births + lengths]))),
        "significant": Array(list(are_holes), "Significant bars"),
        "p_values": Array(list(1.0 - are_holes), "p-values"),
    }
    many = replace(real, fields=real.fields | fields)
    app.workspace.update(app.workspace.entry.id, lambda now: now.showing(ResultEntry.of(many)))
    panel, times = app.panel("barcode"), []
    for step in range(1, 20):
        start = now()
        panel.shortest.setValue(step)
        panel.repaint()
        times.append(now() - start)
    yield (
        "redrawing a barcode of 100,000 bars from a slider",
        "fluid",
        f"{1000 * np.median(times):.0f} ms",
    )
    app.quit()


def rounds():
    import psutil
    from PySide6.QtWidgets import QMessageBox

    from driver import choose

    app, process, memory = ready(), psutil.Process(), []
    for seed in range(200):
        app.example("torus", n=600, seed=seed)
        app.answer(choose(QMessageBox.StandardButton.Discard))
        app.act("New")
        memory.append((process.memory_info().rss / 1e6, process.num_threads()))
    app.quit()
    gc.collect()
    (early, early_threads), (late, late_threads) = memory[19], memory[-1]
    yield (
        "200 rounds of open, analyse, close: round 20, round 200",
        "flat",
        f"{early:.0f} MB, {late:.0f} MB; {early_threads}, {late_threads} threads; "
        f"{len(process.children())} processes after quitting",
    )


CASES = {case.__name__: case for case in (launch, everything, million, bars, rounds)}

if __name__ == "__main__":
    if sys.argv[1:]:
        with tempfile.TemporaryDirectory() as os.environ["VARISCOPE_HOME"]:
            for cells in CASES[sys.argv[1]]():
                print_row(cells)
    else:

        def rows():
            for name in CASES:
                subprocess.run([sys.executable, __file__, name], check=True)
            yield from ()

        print_table(("case", "target", "measured"), rows())
