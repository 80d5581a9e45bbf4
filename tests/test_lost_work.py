"""Actions that overlap with work under way, and projects that are damaged or old."""

import sqlite3
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton

import variscope
from driver import choose, pause
from variscope.engine import work
from variscope.gui import edits, exports
from variscope.gui.jobs import Lane
from variscope.storage import catalogue, project_file, recovery
from variscope.storage.project import Project, ResultEntry, SampleEntry

SAVE, DISCARD = map(choose, (QMessageBox.StandardButton.Save, QMessageBox.StandardButton.Discard))


pytestmark = pytest.mark.opening("local")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.variscope"


@contextmanager
def blocked(app, *lanes):
    """Keeps these lanes busy with a call that reports no progress."""
    release = threading.Event()
    for lane in lanes:
        app.workspace.window_jobs.start("", release.wait, lane=lane, hidden=True)
    try:
        yield
    finally:
        release.set()


def names(project):
    return [sample.name for sample in project.samples]


def saved(path):
    return project_file.ProjectFile(path).open()


def rename(app, name):
    edits.rename_sample(app.workspace, app.workspace.entry, name)


def circle_in(app, path):
    app.example("circle", n=60)
    app.answer(app.path(path))
    app.act("Save")


def test_a_late_save_is_not_tied_to_the_next_project(app, path, tmp_path):
    circle_in(app, path)
    with blocked(app, Lane.WRITING):
        app.action("Save").trigger()
        app.action("New").trigger()
        app.projects.add_example("disk", n=60)
    app.settle()
    app.answer(app.path(tmp_path / "other"))
    app.act("Save")
    assert names(saved(path)) == ["Circle"]
    assert names(saved(tmp_path / "other.variscope")) == ["Disk"]


def test_an_edit_during_the_save_on_leaving_reaches_the_file(app, path, tmp_path):
    other = project_file.save_as(Project(), tmp_path / "other.variscope").path
    circle_in(app, path)
    for leave in app.action("New").trigger, lambda: app.projects.open(other), app.window.close:
        app.drop(path)
        rename(app, "before")
        with blocked(app, Lane.WRITING):
            app.answer(SAVE)
            leave()
            app.wait(lambda: app.workspace.project_jobs.unfinished(Lane.WRITING))
            rename(app, f"during {leave}")
        app.settle()
        assert names(saved(path)) == [f"during {leave}"]
        assert not app.workspace.project.samples or not app.window.isVisible()


def test_samples_on_their_way_stay_with_the_project_that_asked(app, path):
    circle_in(app, path)
    for answer, in_file in (DISCARD, 1), (SAVE, 3):
        app.drop(path)
        rename(app, "edited")
        with blocked(app, Lane.READING):
            edits.subsample(app.workspace, "random", 30, 0)
            app.projects.add_example("disk", n=60)
            app.answer(answer)
            app.action("New").trigger()
        app.settle()
        assert not app.workspace.project.samples
        assert len(saved(path).samples) == in_file


def test_opening_the_open_project_shows_its_file_and_run_works(app, path):
    circle_in(app, path)
    for answer, name in (DISCARD, "Circle"), (SAVE, "edited"):
        rename(app, "edited")
        app.answer(answer)
        app.drop(path)
        assert names(app.workspace.project) == names(saved(path)) == [name]
    app.drop(path)
    app.panel("local").method.pick("mle")
    app.settle()
    assert app.workspace.stored("local").method == "mle"


def test_saves_and_recovery_wait_for_nothing_else_and_follow_save_as(app, path, tmp_path):
    circle_in(app, path)
    with blocked(app, Lane.ANALYSIS, Lane.INTERACTIVE, Lane.READING):
        rename(app, "edited")
        app.wait(lambda: list(recovery.folder().glob("*.variscope")), 20)
        with blocked(app, Lane.WRITING):
            app.projects.saver.save_as(tmp_path / "other.variscope")
            rename(app, "edited again")
            for _ in range(5):
                app.action("Save").trigger()
            assert len(app.workspace.project_jobs.unfinished(Lane.WRITING)) == 2
            app.workspace.project_jobs.start("Analysis", list, lane=Lane.ANALYSIS)
            app.action("Cancel all").trigger()
        app.wait(lambda: not app.window.isWindowModified(), 20)
    assert names(saved(path)) == ["Circle"]
    assert names(saved(tmp_path / "other.variscope")) == ["edited again"]


def test_a_cancelled_or_failed_save_keeps_the_project_open(app, path, monkeypatch):
    circle_in(app, path)
    rename(app, "edited")
    with blocked(app, Lane.WRITING):
        app.answer(SAVE)
        app.action("New").trigger()
        app.action("Cancel all").trigger()
    app.settle()
    assert "cancelled" in app.window.banner.message.text() and names(saved(path)) == ["Circle"]

    # Past its last report of progress, a save ends well and the window knows it.
    written, release, write = threading.Event(), threading.Event(), catalogue.write
    # The recovery copy is written in the same way, and must not be the one that is held up.
    app.wait(lambda: not app.projects.recovery_is_due and app.scheduler.idle)
    with monkeypatch.context() as patch:
        patch.setattr(catalogue, "write", lambda *a: (write(*a), written.set(), release.wait()))
        app.action("Save").trigger()
        app.wait(written.is_set)
        app.action("Cancel all").trigger()
        release.set()
        app.settle()
    assert names(saved(path)) == ["edited"] and not app.window.isWindowModified()

    rename(app, "edited again")
    path.unlink()
    app.answer(SAVE)
    app.window.close()
    app.settle()
    assert app.window.isVisible() and names(app.workspace.project) == ["edited again"]


@pytest.mark.own_children
def test_no_job_runs_inside_another_and_an_export_outlasts_quitting(app, tmp_path):
    lock, answers, jobs = threading.Lock(), [], app.workspace.project_jobs

    def analysis():
        with lock:
            while not answers:
                work.progress(0.5)
                threading.Event().wait(0.005)
        return threading.get_ident()

    jobs.start("Analysis", analysis, answers.append, lane=Lane.ANALYSIS)
    app.wait(lock.locked)
    jobs.start("Click", threading.get_ident, answers.append)
    app.settle()
    assert len(set(answers)) == 2

    with blocked(app, Lane.WRITING):
        exports.write_file(app.workspace, tmp_path / "late", (tmp_path / "late").touch)
        app.window.close()
        pause(30)
        assert app.window.isVisible()
    app.wait(lambda: not app.window.isVisible())
    assert (tmp_path / "late").exists()


def test_change_takes_up_edited_labels_and_no_project_opens_under_a_dialog(app, path, tmp_path):
    table = tmp_path / "table.csv"
    rows = np.random.default_rng(0).random((40, 2))
    table.write_text("x,y,kind\n" + "".join(f"{x},{y},old\n" for x, y in rows))
    app.drop(table)
    for label, is_replaced in ("old", False), ("new", True):
        before = app.workspace.entry
        table.write_text(table.read_text().replace("old", label))
        app.click(app.window.status.reread)
        QApplication.activeModalWidget().accept()
        app.settle()
        assert set(app.workspace.sample.cloud.labels["kind"]) == {label}
        assert (app.workspace.entry != before) == is_replaced

    app.projects.saver.save_as(tmp_path / "table.variscope")
    app.projects.open(project_file.save_as(Project(), path).path)
    app.window.status.reread.click()
    app.wait(lambda: app.scheduler.idle)
    pause(50)
    assert names(app.workspace.project) == ["table"]
    QApplication.activeModalWidget().reject()
    app.settle()
    assert not app.workspace.project.samples


def test_damaged_parts_leave_the_rest_to_show_save_and_report(app, path, tmp_path):
    def sample(name):
        cloud = variscope.example(name, n=80)
        results = variscope.local_dimension(cloud), variscope.global_dimension(cloud)
        return SampleEntry.of(cloud, results=tuple(map(ResultEntry.of, results)))

    circle, disk = sample("circle"), sample("disk")
    project_file.save_as(Project((circle, disk), circle.id), path)
    with closing(sqlite3.connect(path)) as db, db:
        for payload in circle.cloud, disk.shown("local").result:
            db.execute("UPDATE chunks SET checksum = checksum + 1 WHERE payload = ?", [payload.id])
    app.drop(path)
    assert "Circle cannot be shown" in app.window.banner.message.text()
    app.workspace.show_sample(disk.id)
    assert "damaged" in app.panel("local").error.text()
    assert app.viewer.scene and set(app.workspace.results()) == {"dimension"}
    app.answer(app.path(tmp_path / "page"))
    app.act("Report")
    assert "damaged" in (tmp_path / "page.html").read_text("utf-8")
    app.answer(app.path(tmp_path / "copy"))
    app.act("Save As")
    assert saved(tmp_path / "copy.variscope").samples[1].shown("dimension").result.get().summary
    app.act("Local dimension")
    assert app.workspace.stored("local") and not app.workspace.error("local")


def test_older_results_wait_to_be_asked_and_unknown_kinds_are_offered(launch, path, monkeypatch):
    monkeypatch.setattr("variscope.engine.registry.EVERYTHING", ("diagram", "barcode"))
    app = launch()
    project = saved(Path(__file__).parent / "projects" / "window-1.variscope")
    entry = project.sample(project.current)
    foreign = ResultEntry.of(replace(entry.shown("local").result.get(), kind="foreign"))
    project_file.save_as(project.with_sample(entry.with_result(foreign)), path)
    app.drop(path)
    assert all(result.is_older for result in app.workspace.results().values())
    assert not app.window.isWindowModified()
    app.act("Analyse everything")
    results = app.workspace.results()
    assert {kind for kind in results if not results[kind].is_older} == {"diagram", "barcode"}
    assert "foreign" in results and "kept" in [each.name for each in app.workspace.entry.results]


def test_a_failed_start_says_so(launch, monkeypatch, caplog):
    def fail(workspace):
        raise KeyError("colorama")

    monkeypatch.setattr("variscope.gui.workbench.Workbench", fail)
    app = launch()
    assert "could not start" in app.window.start_banner.message.text()
    caplog.clear()
    app.window.start_banner.findChild(QPushButton).click()
    app.wait(lambda: not app.window.isVisible())
