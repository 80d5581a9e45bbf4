"""The whole path through the real window: open, look, save, quit and reopen."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton

import variscope
from driver import choose, pixels
from variscope.engine import work
from variscope.engine.registry import EVERYTHING, FIRST_LOOK
from variscope.gui import edits
from variscope.gui.jobs import Lane
from variscope.gui.theme import DARK, DISTINCT, theme

ORANGE, BLUE, GREEN = DISTINCT[:3]
PROJECTS = Path(__file__).parent / "projects"


@pytest.fixture
def mixed_file(tmp_path):
    path = tmp_path / "mixed.csv"
    np.savetxt(path, variscope.example("circle-and-sphere", n=1200).points, delimiter=",")
    return path


def save_quit_reopen(app, launch, path, monkeypatch):
    app.answer(choose(QMessageBox.StandardButton.Save), app.path(path))
    app.window.close()
    app.wait(lambda: not app.window.isVisible())
    app.quit()
    monkeypatch.setattr("variscope.engine.analysis.Context", lambda *_: pytest.fail("recomputed"))
    again = launch()
    again.drop(path)
    return again


@pytest.mark.own_children
def test_open_look_save_quit_reopen(app, launch, mixed_file, tmp_path, monkeypatch):
    app.drop(mixed_file)
    input_layer = app.viewer.input_layer
    assert app.viewer.opengl
    assert [entry.name for _, entry in input_layer.legend] == ["1", "2"]
    assert app.count(input_layer, ORANGE) > 800 and app.count(input_layer, BLUE) > 1500
    assert all(app.count(app.panels["diagram"].figure, ink) > 40 for ink in (ORANGE, BLUE, GREEN))
    assert app.count(app.panels["barcode"].bars, GREEN) > 100
    unturned = pixels(app.screen(input_layer))
    app.drag(input_layer, [(400, 200), (430, 220), (470, 250)])
    turned, results = pixels(app.screen(input_layer)), app.workspace.results()
    assert not np.array_equal(turned, unturned)

    again = save_quit_reopen(app, launch, tmp_path / "work.variscope", monkeypatch)
    assert np.array_equal(pixels(again.screen(again.viewer.input_layer)), turned)
    assert again.count(again.panels["barcode"].bars, GREEN) > 100
    for kind in FIRST_LOOK:
        assert again.workspace.result(kind).plain() == results[kind].plain()
    assert not again.projects.saver.modified
    assert again.projects.recent() == [tmp_path / "work.variscope"]


def test_published_samples(app, launch, reference_folder, tmp_path, monkeypatch):
    for name in "rank_one_2x3", "forty_points":
        app.drop(reference_folder / f"{name}.csv")
        assert set(app.workspace.results()) == set(FIRST_LOOK)
        assert "% of the variance" in app.viewer.bottom.caption.text()
    again = save_quit_reopen(app, launch, tmp_path / "work.variscope", monkeypatch)
    for sample in again.workspace.project.samples:
        again.workspace.show_sample(sample.id)
        assert again.count(again.panels["diagram"].figure, ORANGE) > 20
        assert set(again.workspace.results()) == set(FIRST_LOOK)


@pytest.mark.opening("local")
def test_without_opengl_the_flat_canvas_takes_over(launch, mixed_file, monkeypatch):
    monkeypatch.setattr("variscope.gui.viewer.viewer.has_opengl", lambda: False)
    app = launch()
    app.drop(mixed_file)
    assert (
        app.count(app.viewer.input_layer, ORANGE) > 800
        and app.count(app.viewer.input_layer, BLUE) > 1500
    )


@pytest.mark.opening("local")
def test_planar_data_pan_and_never_turn_and_the_theme_changes(app):
    app.click(app.window.welcome.examples["circle"])
    before = app.viewer.scene.camera
    app.drag(app.viewer.input_layer, [(300, 200), (320, 200), (340, 200)])
    after = app.viewer.scene.camera
    assert after.azimuth == before.azimuth and after.pan_x > before.pan_x
    app.act("Reset camera")
    assert app.viewer.scene.camera == before
    app.act("Dark")
    assert theme.colours == DARK and app.count(app.viewer.input_layer, DARK.paper, 2) > 100_000


@pytest.mark.opening("local")
def test_bad_input_names_its_cause_and_loses_nothing(app, tmp_path):
    points = np.random.default_rng(0).normal(size=(60, 3))
    points[4] = 0
    edits.add_sample(app.workspace, variscope.Cloud(points))
    app.settle()
    before = app.workspace.project
    for name, text, cause in (
        ("a.csv", "", "empty"),
        ("b.csv", "1,2\n3,oops\n5,6\n7,8\n", "oops"),
        ("c.csv", "1,2\n3,inf\n5,6\n", "column 2"),
        ("d.csv", "1,2,3\n", "one point"),
        ("e.csv", "1,2\n1,2\n1,2\n", "equal"),
        ("f.variscope", "not a project", "not a Variscope project"),
    ):
        (tmp_path / name).write_text(text)
        app.drop(tmp_path / name)
        assert cause in app.window.banner.message.text()
        assert app.workspace.project == before

    app.viewer.top.space.pick("projective")
    app.settle()
    assert "Row 5" in app.window.banner.message.text()
    assert app.viewer.top.space.currentData() == "euclidean"

    app.answer(choose(QMessageBox.StandardButton.Cancel))
    app.window.close()
    app.settle()
    assert app.window.isVisible() and app.workspace.stored("local") and app.projects.saver.modified


@pytest.mark.opening("barcode")
def test_each_space_has_its_own_results(app):
    app.example("sphere", n=500)
    app.viewer.top.space.pick("projective")
    app.settle()
    assert app.workspace.stored("barcode").betti == [1, 1, 1]
    app.viewer.top.space.pick("euclidean")
    app.settle()
    assert app.workspace.stored("barcode").betti == [1, 0, 1]


@pytest.mark.opening("barcode")
def test_a_bad_parameter_fails_in_its_panel(app):
    app.example("circle", n=200)
    panel, before = app.panel("barcode"), app.workspace.stored("barcode")
    app.click(panel.settings_button)
    app.type(panel.form.editors["field"], "4")
    assert panel.error.isVisible() and "prime" in panel.error.text()
    assert app.workspace.stored("barcode") is before
    app.type(panel.form.editors["field"], "3")
    assert not panel.error.isVisible()
    assert app.workspace.stored("barcode").parameters["field"] == 3


@pytest.mark.opening("local")
def test_softmax_sliders_preview_and_then_store_the_exact_result(app):
    app.example("sphere", n=500)
    panel = app.panel("local")
    panel.method.pick("softmax-pca")
    app.settle()
    assert app.viewer.scene.colouring.limits
    panel.variance.setValue(40)
    assert np.median(app.workspace.result("local").dimension) < 1
    app.wait(lambda: app.workspace.stored("local").parameters["variance"] == 0.4)
    stored = app.workspace.stored("local")
    exact = variscope.local_dimension(app.workspace.sample.cloud, "softmax-pca", **stored.requested)
    assert np.array_equal(stored.dimension, exact.dimension)
    app.viewer.top.style_editor.round.click()
    app.settle()
    assert app.viewer.scene.colouring.limits is None


@pytest.mark.opening("dimension")
def test_a_result_goes_to_the_sample_that_asked(app):
    app.projects.add_example("circle", n=200)
    app.projects.add_example("sphere", n=400)
    app.settle()
    found = [s.latest("dimension").result.get().dimension for s in app.workspace.project.samples]
    assert found == [1, 2]


@pytest.mark.own_children
@pytest.mark.opening("barcode")
def test_the_app_carries_on_after_a_worker_process_dies_or_is_cancelled(app):
    jobs = app.workspace.project_jobs
    jobs.start("Fatal", lambda: work.isolated(os._exit, 9))
    app.settle()
    assert "worker process died" in app.window.banner.message.text()

    others = set(psutil.Process().children())
    jobs.start("Endless", lambda: work.isolated(time.sleep, 3600), lane=Lane.ANALYSIS)
    answers = []
    app.wait(lambda: set(psutil.Process().children()) - others)
    jobs.start("Click", lambda: 7, answers.append)
    app.wait(lambda: answers and app.window.status.cancel.isVisible())
    app.click(app.window.status.cancel)
    app.example("circle", n=100)
    assert answers == [7] and app.workspace.stored("barcode").betti == [1, 1]


@pytest.mark.opening()
def test_a_failed_save_keeps_the_work_and_offers_save_as(app, tmp_path):
    app.example("circle", n=100)
    app.answer(app.path(tmp_path / "first"))
    app.act("Save")
    (tmp_path / "first.variscope").unlink()
    app.act("Select all")
    app.act("Save")
    assert "deleted" in app.window.banner.message.text() and app.projects.saver.modified
    app.answer(app.path(tmp_path / "second"))
    app.press(app.window.banner, "Save As")
    assert (tmp_path / "second.variscope").exists() and not app.projects.saver.modified


CRASH = """
import os, driver
from variscope.gui import edits
edits.FIRST_LOOK, edits.CLOSER_LOOK = ("barcode",), ()
app = driver.Driver()
app.example("circle", n=100)
app.wait(lambda: not app.projects.recovery_is_due)
app.settle()
os._exit(1)
"""


def test_work_comes_back_after_a_crash(launch):
    subprocess.run([sys.executable, "-c", CRASH], cwd=os.path.dirname(__file__), check=False)
    app = launch()
    app.settle()
    assert "unsaved work on Circle" in app.window.recovery_banner.message.text()
    app.window.recovery_banner.findChild(QPushButton).click()
    app.scheduler.cancel_all()
    app.settle()
    assert not app.workspace.project.samples
    app.press(app.window.recovery_banner, "Restore")
    assert app.workspace.stored("barcode").betti == [1, 1] and app.projects.saver.modified


@pytest.mark.opening()
def test_the_dock_layout_is_remembered(app, launch):
    app.example("circle", n=100)
    app.window.workbench.docks["diagram"].close()
    app.quit()
    again = launch()
    again.example("circle", n=100)
    assert not again.panels["diagram"].isVisible() and again.panels["barcode"].isVisible()
    again.act("Reset layout")
    assert again.panels["diagram"].isVisible()


@pytest.mark.opening()
def test_an_ambiguous_table_asks_and_one_click_answers(app):
    QApplication.clipboard().setText(
        "x,y\n" + "".join(f"{i * i},{i % 7}.5\n" for i in range(30)) + "3,\n"
    )
    app.act("Paste table")
    assert not app.workspace.project.samples
    app.press(app.window.banner, "Drop")
    assert app.workspace.sample.cloud.points.shape == (30, 2)


@pytest.mark.opening()
def test_the_preview_changes_how_a_file_is_read(app, tmp_path):
    table = np.random.default_rng(0).normal(size=(50, 3))
    np.savetxt(tmp_path / "table.csv", table, delimiter=",", header="a,b,c", comments="")
    app.drop(tmp_path / "table.csv")
    app.click(app.window.status.reread)
    dialog = QApplication.activeModalWidget()
    table = dialog.columns.table
    app.click(table.viewport(), table.visualRect(table.model().index(1, 2)).center())
    dialog.columns.role.pick("label")
    app.settle()
    dialog.accept()
    app.settle()
    assert len(app.workspace.project.samples) == 1
    assert app.workspace.sample.cloud.columns == ("a", "b")
    assert list(app.workspace.sample.cloud.labels) == ["c"]


@pytest.mark.opening()
def test_a_wide_table_opens_the_preview_to_be_transposed(app, tmp_path):
    np.savetxt(tmp_path / "wide.csv", variscope.example("sphere", n=300).points.T, delimiter=",")
    app.drop(tmp_path / "wide.csv")
    dialog = QApplication.activeModalWidget()
    dialog.form.editors["transpose"].click()
    app.settle()
    dialog.accept()
    app.settle()
    assert app.workspace.sample.cloud.points.shape == (300, 3)


def test_a_project_of_each_released_version_opens_whole_in_every_panel(app):
    paths = sorted(PROJECTS.glob("window-*.variscope"))
    assert len(paths) >= 3
    for path in paths:
        app.drop(path)
        later = {"coordinates"} if path.stem < "window-3" else set()
        assert app.projects.saver.path == path
        assert set(app.workspace.results()) >= set(EVERYTHING) - later
        for name in app.panels:
            assert not app.panel(name).error.isVisible()
        findings = app.panels["findings"].page.toPlainText()
        assert "(Betti numbers 1, 1); 1 quadric; degree 2" in findings
        assert app.workspace.shown("barcode").name == "kept" and app.workspace.marks.sum() == 10
        assert app.viewer.top.colour.currentData() == "singular:score"


def test_compiling_shows_as_progress(app):
    from numba.core import event

    seen = threading.Event()

    def compile_slowly():
        with event.trigger_event("numba:compile"):
            seen.wait(30)

    app.settle()
    app.workspace.project_jobs.start("Analysis", compile_slowly)
    app.wait(lambda: "compiling" in app.window.status.job.text(), 20)
    assert app.window.status.progress.isVisible()
    seen.set()
