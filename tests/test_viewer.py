"""Points, colours, overlays and files to print, in the real window."""

import re

import h5py
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from sklearn.datasets import load_digits

import variscope
from driver import pixels
from variscope.engine.results import PerPoint
from variscope.gui import analyses, edits
from variscope.gui.colouring import DEFAULT_STYLE, LEVELS, colour, label_field, number_text
from variscope.gui.figures.paper import Paper
from variscope.gui.panels.rows import search_labels
from variscope.gui.viewer.axes import ticks
from variscope.gui.viewer.picture import picture


def add(app, cloud, *kinds):
    """With only these analyses."""
    edits.add_sample(app.workspace, cloud, view={"prepare": False})
    app.scheduler.cancel_all()
    analyses.start_missing(app.workspace, kinds)
    app.settle()


def reopen(app, path):
    app.projects.saver.save_as(path)
    app.settle()
    app.act("New")
    app.drop(path)


def sized(**values):
    def reply(dialog):
        for name, value in values.items():
            dialog.boxes[name].setValue(value)
        dialog.accept()

    return reply


def check_sizes(scene):
    files = {
        kind: picture(scene, Paper(8.5, 6, dpi=254), kind) for kind in (".pdf", ".svg", ".png")
    }
    box = re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", files[".pdf"])
    assert [float(side) * 2.54 / 72 for side in box.groups()] == pytest.approx([8.5, 6], abs=0.02)
    assert float(re.search(rb'width="(\S+)mm"', files[".svg"])[1]) == pytest.approx(85, abs=0.2)
    assert files[".svg"].count(b"<circle") >= len(scene.positions)
    assert QImage.fromData(files[".png"]).size().toTuple() == (850, 600)


def test_from_the_highest_score_to_its_picture_and_its_neighbours(app):
    images, digits = (part[:300] for part in load_digits(return_X_y=True))
    images[123] = np.random.default_rng(0).permutation(images[123])
    names = np.array([f"Scan {row}" for row in range(300)])
    add(app, variscope.Cloud(images, labels={"digit": digits, "name": names}), "local")
    app.viewer.top.colour.pick("label:digit")
    data = app.panel("table")
    header = data.table.horizontalHeader()
    section = [title for title, _ in data.model.columns].index("Outlier score")
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(section) + 30, 8))
    assert data.model.rows[0] == 123
    app.type(data.search, "digit = 7")
    assert np.array_equal(edits.selected_rows(app.workspace), np.flatnonzero(digits == 7))

    point = app.panel("inspector")
    app.type(point.place, "scan 12")
    assert app.workspace.focus == 12 and "digit: 2" in point.about.text()
    assert np.abs(pixels(point.strip.images[0])[:, :, 0].ravel() - images[12] * 255 / 16).max() < 1
    point.plot.pick("rows")
    app.settle()
    nearest = np.linalg.norm(images - images[12], axis=1).argsort()
    assert point.model.rows[:5].tolist() == nearest[:5].tolist()
    colouring, inside_rings = app.viewer.scene.colouring, app.viewer.scene.overlays[1]
    assert np.array_equal(inside_rings.inks, colouring.table[colouring.levels[point.model.rows]])
    app.type(point.place, "scan 12")
    assert app.workspace.focus == 120 and point.about.text().startswith("2 of 11 found")
    app.click(point.strip, point.strip.boxes()[1].center())
    assert app.workspace.focus == np.linalg.norm(images - images[120], axis=1).argsort()[1]

    analyses.start(app.workspace, "local", {"method": "softmax-pca"})
    point.plot.pick("spread")
    app.settle()
    assert point.words.text().startswith("Softmax dimension")


def test_any_of_20000_columns_colours_the_cloud_over_a_range_that_is_kept(app, tmp_path):
    points = np.random.default_rng(0).random((12, 20_000))
    add(app, variscope.Cloud(points, tuple(f"Gene{number}" for number in range(20_000))))
    chooser, style = app.viewer.top.colour, app.viewer.top.style_editor
    chooser.showPopup()
    QTest.keyClicks(chooser.search, "gene1999")
    QTest.keyClick(chooser.search, Qt.Key.Key_Down)
    QTest.keyClick(chooser.search, Qt.Key.Key_Return)
    menu = app.viewer.top.style_button.menu()
    menu.popup(QPoint(300, 60))
    style.axes.pick("ticks")
    style.ends[0].setFocus()
    for text in "0", "2":
        QTest.keyClicks(menu.focusWidget(), text)
        QTest.keyClick(menu.focusWidget(), Qt.Key.Key_Tab)
    app.type(style.ends[0], "3")
    menu.close()
    reopen(app, tmp_path / "genes.variscope")
    scene = app.viewer.scene
    assert chooser.currentText() == "Gene19990" and scene.has_ticks
    assert scene.colouring.levels == pytest.approx(1 + points[:, 19990] / 2 * (LEVELS - 1), abs=0.5)
    chooser.pick("rows:")
    app.settle()
    assert app.viewer.scene.colouring.levels[[0, -1]].tolist() == [1, LEVELS]


def test_a_cycle_and_a_surface_stay_and_are_exported_as_the_screen_shows_them(app, tmp_path):
    add(app, variscope.example("sphere", n=200), "barcode", "equations")
    layer, buttons = app.viewer.input_layer, app.viewer.bottom.toggle_buttons
    app.viewer.top.colour.pick("column:x1")
    app.panel("barcode").choose((2, 0))
    app.settle()
    app.panel("equations")
    app.panel("table")
    assert len(app.viewer.scene.overlays) == 2
    app.click(buttons.itemAt(1).widget())
    (void,) = app.viewer.scene.overlays
    assert void.triangles is not None

    screen, inch = pixels(app.screen(layer)), 2.54 / app.window.logicalDpiX()
    size = {"width": layer.width() * inch, "height": layer.height() * inch}
    same = sized(**size, type_size=layer.font().pointSizeF(), dpi=app.window.logicalDpiX())
    app.answer(same, app.path(tmp_path / "cloud.png"))
    app.act("Picture of the cloud")
    file = pixels(QImage(str(tmp_path / "cloud.png")).scaled(layer.size()))
    x, y = layer.projected()[:2].astype(int)
    assert np.median(np.abs(file[y, x] - screen[y, x]).max(axis=1)) <= 4
    assert np.abs(file - screen).mean() < 4
    check_sizes(app.viewer.scene)

    reopen(app, tmp_path / "sphere.variscope")
    assert [key for key, drawn in app.workspace.overlays.items() if drawn] == ["barcode"]
    app.panels["barcode"].rerun(max_degree=1)
    app.settle()
    assert not app.viewer.scene.overlays and buttons.count() == 0


@pytest.mark.opening()
def test_a_gene_behind_an_embedding_colours_the_sample_and_its_parts(app, tmp_path):
    genes, path = np.random.default_rng(0).random((40, 9)), tmp_path / "cells.h5ad"
    with h5py.File(path, "w") as file:
        file["X"], file["obsm/X_pca"] = genes, genes[:, :4]
        file["obs/_index"], file["var/_index"] = [*map(str, range(40))], [*"abcdefghi"]
    add(app, variscope.read(path, array="obsm/X_pca"))
    edits.select(app.workspace, np.arange(40) >= 25)
    app.act("Make sample")
    app.viewer.top.colour.pick("file:h")
    reopen(app, tmp_path / "cells.variscope")
    assert np.array_equal(app.workspace.file_columns["file:h"], genes[25:, 7])
    assert app.viewer.scene.colouring.title == "h"
    path.unlink()
    app.viewer.top.colour.pick("file:g")
    app.settle()
    assert "cells.h5ad" in app.window.banner.message.text()


def test_a_decoded_angle_is_drawn_on_the_measured_one(app):
    heading = np.arange(150) * 7.3 % 360
    points = np.c_[np.sin(np.radians(heading + 70)), np.cos(np.radians(heading + 70))]
    labels = {"animal": np.ones(150), "time": np.arange(150) / 10, "heading": heading}
    add(app, variscope.Cloud(points, labels=labels), "coordinates")
    panel = app.panel("coordinates")
    app.click(panel.colour_button)
    app.click(panel.align_button)
    assert panel.scatter.content.x.label == "heading"
    panel.against.pick("label:time")
    app.settle()
    plotted = panel.scatter.content
    assert plotted.x.label == "time" and plotted.known == pytest.approx(heading)
    assert np.abs((plotted.y.places - heading + 180) % 360 - 180).max() < 3
    assert np.array_equal(app.viewer.scene.colouring.levels, plotted.colouring.levels)


def test_a_turn_keeps_the_cloud_whole_and_a_close_up_close(app):
    add(app, variscope.Cloud(np.random.default_rng(0).random((300, 3)) * [9, 1, 1]))
    layer = app.viewer.input_layer

    def is_whole():
        app.settle()
        x, y, _ = layer.projected()
        return min(x.min(), y.min()) > 0 and x.max() < layer.width() and y.max() < layer.height()

    for _ in range(12):
        QTest.keyClick(layer, Qt.Key.Key_Right)
        assert is_whole()
    QTest.keyClicks(layer, "+++")
    zoom = layer.scene.camera.zoom
    QTest.keyClick(layer, Qt.Key.Key_Right)
    assert layer.scene.camera.zoom == zoom and not is_whole()


def test_map_coordinates_keep_their_last_digits():
    texts = [number_text(value, 4) for value in (2445123.456, 5400000.0, 0.123456, 1e20)]
    assert texts == ["2445123.46", "5400000", "0.1235", "1e+20"]


@pytest.mark.parametrize(
    ("low", "high", "texts"),
    [
        (-0.31, 0.25, ["−0.2", "0.0", "0.2"]),
        (500_000.2, 500_003.4, ["500,001", "500,002", "500,003"]),
        (0, 3e-9, ["0", "1e-09", "2e-09", "3e-09"]),
        (1, 1, []),
    ],
)
def test_ticks_are_round_and_told_apart(low, high, texts):
    assert list(ticks(low, high, 4).values()) == texts


def test_one_fixed_end_leaves_the_other_to_the_values():
    field, style = PerPoint(np.arange(5.0), whole=True), DEFAULT_STYLE | {"clip": 0}
    assert colour(field, 5, style | {"range": [None, 8]}).limits == (0, 8)
    assert colour(field, 5, style | {"range": [9, None]}).levels.tolist() == [1] * 5


def test_a_rare_label_among_many_rows_keeps_its_name():
    values = np.array(["b"] * 9001 + ["z", "a", "b"])
    field = label_field("kind", values)
    assert np.array_equal(np.array(field.names)[field.value.astype(int)], values)


def test_labels_are_searched_as_plain_text_with_whole_matches_first():
    labels = {"kind": np.array(["T cell (a.b)", "t", "B", "x=1"]), "day": np.array([1, 2, 2, 7])}
    found = {text: search_labels(labels, text).tolist() for text in ("T", "(a.", "2", "x=1", ".*")}
    assert found == {"T": [1, 0], "(a.": [0], "2": [1, 2], "x=1": [3], ".*": []}
    assert search_labels(labels, "Kind = t").tolist() == [1]
