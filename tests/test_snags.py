"""Small things that get in a user's way, each tried in the real window."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QSlider, QWidget

import variscope
from variscope.engine import registry, work
from variscope.engine.findings.study import Study
from variscope.gui import analyses, edits
from variscope.gui.widgets import Line
from variscope.storage.readers import read_text

pytestmark = pytest.mark.opening("local")


def test_many_columns_get_their_role_at_once_wherever_they_stand(app, tmp_path):
    names = [f"x{n}" for n in range(70)] + [f"qc[{n}]" for n in range(30)] + list("ABCDEFGHIJKL")
    table = np.random.default_rng(0).normal(size=(60, len(names)))
    np.savetxt(tmp_path / "wide.csv", table, delimiter=",", header=",".join(names), comments="")
    app.drop(tmp_path / "wide.csv")
    app.click(app.window.status.reread)
    dialog = QApplication.activeModalWidget()
    for typed, role in ("qc[*", "label"), ("4-70, A:L", "ignored"):
        dialog.columns.typed.selectAll()
        dialog.columns.typed.setFocus()
        QTest.keyClicks(dialog.columns.typed, typed)
        dialog.columns.role.pick(role)
        app.settle()
    assert dialog.columns.count.text().startswith("79 of 112 columns (coordinate: 3; label: 30")
    dialog.accept()
    app.settle()
    cloud = app.workspace.sample.cloud
    assert cloud.columns == ("x0", "x1", "x2") and list(cloud.labels) == names[70:100]


def test_a_name_wins_over_a_pattern_and_no_match_is_an_error():
    text = "a*,ab,b:c,b,c\n" + "".join(f"{n}.5,{n * n},{n % 3}.1,{-n}.2,7.{n}\n" for n in range(9))
    assert read_text(text, ignore="a*, b:c").columns == ("ab", "b", "c")
    with pytest.raises(variscope.InputError, match=r"ignore: there is no column 'z\*'"):
        read_text(text, ignore="z*")


def test_a_choice_of_array_is_a_question_and_each_can_be_taken(app, tmp_path):
    random = np.random.default_rng(0)
    np.savez(tmp_path / "net.npz", first=random.random((30, 3)), second=random.random((30, 2)))
    app.drop(tmp_path / "net.npz")
    assert app.window.banner.message.text().startswith("Reading net.npz needs a choice.")
    app.press(app.window.banner, "Preview")
    dialog = QApplication.activeModalWidget()
    assert not dialog.problem.isVisible() and dialog.options == {"array": "first"}
    dialog.reject()
    app.drop(tmp_path / "net.npz")
    app.press(app.window.banner, "Use each")
    assert [sample.name for sample in app.workspace.project.samples] == ["first", "second"]


def scan(random):
    ground = np.c_[random.uniform(-30, 30, (900, 2)), random.normal(0, 0.02, 900)]
    wall = np.c_[
        random.uniform(-9, 9, 300), random.normal(12, 0.02, 300), random.uniform(0, 8, 300)
    ]
    return np.vstack([ground, wall])


def rectified_layer(random):
    return np.maximum(random.normal(size=(900, 3)) @ random.normal(size=(3, 12)), 0)


def corner_of_a_room(random):
    return random.random((900, 3)) * (1 - np.eye(3))[np.arange(900) % 3]


@pytest.mark.parametrize("make", [scan, rectified_layer, corner_of_a_room])
def test_planes_and_rays_are_not_taken_for_lines_through_the_origin(make):
    assert not variscope.global_dimension(make(np.random.default_rng(0))).cone


def test_opening_gives_every_finding_and_gives_way_to_the_user(app, monkeypatch):
    monkeypatch.setattr(edits, "FIRST_LOOK", registry.FIRST_LOOK)
    monkeypatch.setattr(edits, "CLOSER_LOOK", registry.CLOSER_LOOK)
    started, released, result = [], threading.Event(), Study.result

    def slow_equations(study, kind, **parameters):
        started.append((len(study.given_cloud), kind))
        while started[-1] == (60, "equations") and not released.is_set():
            work.progress(0)
            time.sleep(0.005)
        return result(study, kind, **parameters)

    monkeypatch.setattr(Study, "result", slow_equations)
    app.projects.add_example("circle", n=60)
    page = app.panels["findings"].page
    app.wait(lambda: "Still to come: equations, " in page.toPlainText() and len(started) == 5)
    assert [kind for _, kind in started] == [
        "local",
        "dimension",
        "barcode",
        "diagram",
        "equations",
    ]
    analyses.start(app.workspace, "barcode", {"field": 3})
    app.wait(lambda: len(started) == 7)
    assert started[5:] == [(60, "barcode"), (60, "equations")]
    app.projects.add_example("circle", n=50)
    app.wait(lambda: started[7:] and started[-1] == (60, "equations"))
    assert started[7:-1] == [(50, kind) for kind in registry.EVERYTHING]
    released.set()
    app.settle()
    assert all(sample.kinds == [*registry.EVERYTHING] for sample in app.workspace.project.samples)
    assert "Still to come" not in page.toPlainText() and not app.workspace.errors


@pytest.mark.opening()
def test_a_first_look_gives_a_dimension_before_any_finding(app):
    app.example("circle", n=60)
    rough = variscope.local_dimension(app.workspace.sample.cloud)
    app.workspace.preview(replace(rough, summary="Dimension 1 (first look)"))
    app.settle()
    assert app.panels["findings"].page.toPlainText().startswith("Dimension 1 (first look)")


def test_open_and_save_start_where_the_last_file_was(app, launch, tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).random((30, 2)))
    app.drop(tmp_path / "a.npy")
    app.quit()
    again, folders = launch(), []
    for title in "Open", "Save As":
        again.answer(lambda box: (folders.append(box.directory().path()), box.reject()))
        again.act(title)
    assert folders == [str(tmp_path)] * 2


def test_shortcuts_work_from_a_field(app):
    app.example("circle", n=60)
    app.act("Select all")
    app.window.activateWindow()
    app.wait(app.window.isActiveWindow, 20)
    field, control = app.panel("inspector").place, Qt.KeyboardModifier.ControlModifier
    app.click(field)
    QTest.keyClick(field, Qt.Key.Key_L, control | Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(field, "b")
    assert app.viewer.input_layer.tool == "lasso" and field.text() == "b"
    QTest.keyClick(field, Qt.Key.Key_Z, control)
    assert not field.text() and app.workspace.marks.all()
    QTest.keyClick(field, Qt.Key.Key_Escape)
    assert app.viewer.input_layer.hasFocus() and app.workspace.marks.all()
    app.click(field)
    QTest.keyClick(field, Qt.Key.Key_Z, control)
    assert not app.workspace.marks.any()


def squeezed(window):
    """The labels, buttons and sliders that have less room than they need."""
    for part in window.findChildren(QWidget):
        # A panel behind another tab counts as visible, but is parked off the screen.
        is_on_screen = part.isVisible() and part.mapTo(window, part.rect().topLeft()).x() >= 0
        if not is_on_screen or isinstance(part, Line):
            continue
        if isinstance(part, QLabel) and part.wordWrap():
            if part.text() and part.height() < part.heightForWidth(part.width()):
                yield part.text()
        elif isinstance(part, QLabel | QAbstractButton):
            if part.text() and part.width() < part.sizeHint().width() - 1:
                yield part.text()
        elif isinstance(part, QSlider) and part.width() < 70:
            yield part.accessibleName()


def test_a_layout_from_a_large_screen_fits_a_small_one(app, launch):
    app.window.setGeometry(0, 0, 1600, 1000)
    app.example("circle", n=60)
    bench = app.window.workbench
    bench.resizeDocks([bench.docks["findings"]], [640], Qt.Orientation.Horizontal)
    bench.resizeDocks([bench.docks["diagram"]], [480], Qt.Orientation.Vertical)
    app.settle()
    app.quit()
    small = launch()
    small.example("circle", n=60)
    small.act("Analyse everything")
    assert small.window.size().toTuple() == (1280, 720) and small.viewer.height() > 380
    for name in small.panels:
        if settings := getattr(small.panel(name), "settings_button", None):
            assert not list(squeezed(small.window)), name
            small.click(settings)
        assert not list(squeezed(small.window)), name
