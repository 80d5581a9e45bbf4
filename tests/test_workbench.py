"""Looking, selecting, comparing and exporting, in the real window."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QScrollBar,
)
from scipy.spatial.distance import cdist

import variscope
from driver import LEFT, pixels
from variscope.gui import analyses, edits
from variscope.gui.theme import LIGHT

SHIFT, ALT = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.AltModifier


def selected(app):
    return edits.selected_rows(app.workspace)


def from_menu(app, panel, title):
    menu = QMenu()
    panel.fill_export_menu(menu)
    next(action for action in menu.actions() if action.text().startswith(title)).trigger()
    app.settle()


def renamed(**names):
    def reply(dialog):
        for key, name in names.items():
            dialog.name_fields[key].setText(name)
        dialog.accept()

    return reply


def named(name):
    def reply(dialog):
        dialog.findChild(QLineEdit).setText(name)
        dialog.accept()

    return reply


@pytest.mark.opening("local")
def test_from_the_legend_to_a_circle_of_its_own(app):
    app.example("circle-and-sphere", n=1000)
    box = next(box for box, entry in app.viewer.input_layer.legend if entry.name == "1")
    app.click(app.viewer.input_layer, box.center())
    app.act("Make sample")
    app.click(app.panels["findings"].everything)
    assert app.workspace.stored("barcode").betti == [1, 1]
    found = {str(p.as_expr()) for p in app.workspace.stored("equations").polynomials}
    assert found == {"x3", "x1**2 + 2*x1 + x2**2"}
    assert "1-dimensional, one piece" in app.panels["findings"].page.toPlainText()
    assert app.workspace.entry.parent == app.workspace.project.samples[0].id


@pytest.mark.opening()
def test_box_and_lasso_add_subtract_hide_and_undo(app):
    app.example("disk", n=500)
    input_layer, (x, y) = app.viewer.input_layer, app.viewer.input_layer.projected()[:2]
    width, height = input_layer.width() - 1, input_layer.height() - 1
    app.act("Box")
    app.drag(input_layer, [(width, 0), (width - 9, 9), (width // 2, height)])
    right = np.flatnonzero(x >= width // 2)
    assert np.array_equal(selected(app), right)
    app.act("Lasso")
    top = [(width, 0), (1, 0), (1, height // 2), (width, height // 2)]
    app.drag(input_layer, top, ALT)
    assert np.array_equal(selected(app), np.flatnonzero((x >= width // 2) & (y >= height // 2)))
    app.drag(input_layer, top, SHIFT)
    assert np.array_equal(selected(app), np.flatnonzero((x >= width // 2) | (y < height // 2)))
    app.act("Hide")
    assert (pixels(app.screen(input_layer))[:, width // 2 + 9 :] == 255).all()
    for _ in range(3):
        app.workspace.undo.undo()
    assert np.array_equal(selected(app), right)


@pytest.mark.opening("local")
def test_histogram_pieces_and_table_share_one_selection(app):
    app.example("circle-and-sphere", n=1000)
    panel, local = app.panel("local"), app.workspace.stored("local")
    ends = [app.on_plot(panel.histogram, x, 50).toTuple() for x in (1.6, 1.9, 2.2, 2.4)]
    app.drag(panel.histogram.viewport(), ends)
    assert np.array_equal(selected(app), np.flatnonzero(local.dimension == 2))
    app.click(
        panel.pieces.viewport(), panel.pieces.visualItemRect(panel.pieces.item(1, 0)).center()
    )
    assert len(selected(app)) == local.pieces[1]["size"]
    table = app.panel("table")
    app.click(table.table.viewport(), table.table.visualRect(table.model.index(2, 0)).center())
    assert selected(app).tolist() == [2]


@pytest.mark.opening("local")
def test_a_click_explains_a_point_and_a_probe_goes_anywhere(app):
    app.example("sphere", n=600)
    x, y, nearness = app.viewer.input_layer.projected()
    front = int(nearness.argmax())
    app.click(app.viewer.input_layer, QPointF(x[front], y[front]))
    panel = app.panels["inspector"]
    assert app.workspace.focus == front and panel.isVisible()
    assert len(panel.chart.content.series) == 3
    assert app.count(app.viewer.input_layer, LIGHT.highlight) > 100
    app.type(panel.place, "0, 0, 0")
    for plot in "variance", "distance", "map":
        panel.plot.pick(plot)
        app.settle()
    assert panel.map.content.values[-1, -1] == pytest.approx(3)
    app.type(panel.place, "1, 2")
    assert "3 coordinates" in panel.error.text()


@pytest.mark.opening("barcode")
def test_a_click_on_a_bar_draws_its_loop_and_the_slider_draws_edges(app):
    app.example("circle", n=300)
    panel = app.panel("barcode")
    birth, death = app.workspace.stored("barcode").bars[1][0]
    place = app.on_plot(panel.bars, (birth + min(death, panel.content.end)) / 2, -1.2)
    app.click(panel.bars.viewport(), place)
    (loop,) = app.workspace.overlays["barcode"]
    assert panel.content.chosen == (1, 0) and set(np.unique(loop.edges, return_counts=True)[1]) == {
        2
    }
    assert app.count(app.viewer.input_layer, LIGHT.highlight) > 500
    panel.scale.setValue(60)
    app.settle()
    assert "bars alive: 1, 1" in panel.reading.text()
    assert len(app.workspace.overlays["barcode"][0].edges) >= 50


@pytest.mark.opening()
def test_equations_are_typeset_and_drawn_through_the_points(app):
    app.example("sphere", n=400)
    app.act("Equations")
    panel = app.panels["equations"]
    assert "− 1" in panel.page.toPlainText()
    (surface,) = app.workspace.overlays["equations"]
    assert np.linalg.norm(surface.points, axis=1) == pytest.approx(1, abs=0.02)
    panel.figure.level_moved.emit(1e-30)
    app.settle()
    assert app.workspace.stored("equations").requested["tolerance"] == 1e-30


@pytest.mark.opening("dimension")
def test_views_change_the_picture_and_not_the_results(app):
    app.example("klein-bottle", n=300)
    results, seen = app.workspace.results(), [app.viewer.scene.positions]
    for view in "t-sne", "isomap":
        app.viewer.top.view.pick(view)
        app.scheduler.cancel_all()
        app.settle()
        assert app.viewer.top.view.currentData() == "principal" and app.viewer.scene
    for view in "isomap", "columns":
        app.viewer.top.view.pick(view)
        app.settle()
        seen.append(app.viewer.scene.positions)
        assert not np.allclose(seen[-1], seen[-2])
    app.viewer.top.axes[2].pick("")
    app.settle()
    assert app.viewer.scene.flat
    app.viewer.top.view.pick("principal")
    app.settle()
    app.viewer.top.tour.click()
    app.wait(lambda: not np.allclose(app.viewer.scene.positions, seen[0]))
    assert app.workspace.results() == results


def test_a_distance_matrix_is_drawn_and_says_what_it_cannot_do(app):
    points = variscope.example("sphere", n=400).points
    edits.add_sample(app.workspace, variscope.Cloud(cdist(points, points), is_distance_matrix=True))
    app.settle()
    app.act("Analyse everything")
    assert app.workspace.stored("barcode").betti == [1, 0, 1]
    assert app.viewer.bottom.caption.text() == "Classical scaling"
    assert "needs coordinates" in app.panel("equations").error.text()


@pytest.mark.opening("dimension")
def test_a_cone_suggests_projective_space(app):
    edits.add_sample(app.workspace, variscope.example("rank-one", n=800))
    app.settle()
    assert "Try projective space" in app.panels["findings"].page.toPlainText()


@pytest.mark.opening("barcode")
def test_keep_compare_rename_delete_and_undo(app):
    app.example("circle", n=200)
    app.answer(named("<b>all</b>"))
    from_menu(app, app.panel("barcode"), "Keep")
    app.panels["barcode"].rerun(max_distance=1.0)
    app.settle()
    compare = app.panel("compare")
    compare.kind.pick("barcode")
    app.settle()
    app.click(compare.tick_all)
    assert compare.table.horizontalHeaderItem(2).text() == "max_distance"
    assert "Bottleneck" in compare.distances.text() and "Wasserstein" in compare.distances.text()
    assert compare.table.item(0, 0).text() == "<b>all</b>: Circle, Euclidean"
    assert compare.bars.content.limit(1) == 1.0 < compare.bars.content.limit(0)
    both = set(app.workspace.entry.results)
    app.workspace.undo.undo()
    app.workspace.undo.redo()
    assert set(app.workspace.entry.results) == both

    tree, before = app.panels["project"].tree, app.workspace.entry
    tree.topLevelItem(0).setText(0, "Ring")
    app.settle()
    assert app.workspace.entry.name == "Ring"
    app.panels["project"].delete()
    app.settle()
    assert app.window.welcome.isVisible()
    app.workspace.undo.undo()
    app.workspace.undo.undo()
    app.settle()
    assert app.workspace.entry == before


@pytest.mark.opening()
def test_reopening_restores_view_colouring_and_selection(app, tmp_path):
    app.example("circle-and-sphere", n=400, ambient=5)
    app.viewer.top.view.pick("columns")
    app.viewer.top.colour.pick("label:part")
    app.viewer.top.style_editor.set_stop(0, "#123456")
    edits.select(app.workspace, np.arange(400) < 50)
    before = pixels(app.screen(app.viewer.input_layer))
    app.projects.saver.save_as(tmp_path / "work.variscope")
    app.settle()
    app.act("New")
    app.drop(tmp_path / "work.variscope")
    assert np.array_equal(pixels(app.screen(app.viewer.input_layer)), before)
    assert selected(app).tolist() == list(range(50))


@pytest.mark.opening()
def test_copied_python_reproduces_the_result_of_a_subsample(app, tmp_path):
    path = tmp_path / "it's a.csv"
    np.savetxt(path, variscope.example("torus", n=500).points, delimiter=",")
    app.drop(path)
    edits.subsample(app.workspace, "farthest", 200, 3)
    app.settle()
    panel = app.panel("local")
    analyses.start(app.workspace, "local", {"method": "mle", "neighbors": 11})
    for source in "variscope.read", "variscope.Cloud":
        app.settle()
        from_menu(app, panel, "Copy as Python")
        script, names = QApplication.clipboard().text(), {}
        exec(script, names)
        assert source in script
        assert names["result"].plain() == app.workspace.stored("local").plain()
        path.write_text("1,2\n3,4\n")


@pytest.mark.opening("local", "barcode")
def test_figures_pictures_tables_and_the_report_are_written(app, tmp_path):
    points = variscope.example("circle", n=150).points
    labels = {"=1+1": np.array(["<b>x</b>"] * 150)}
    edits.add_sample(app.workspace, variscope.Cloud(points, ("<b>x</b>", "y"), labels))
    app.settle()
    for suffix, mark in (".svg", b"<svg"), (".pdf", b"%PDF"), (".png", b"PNG"):
        app.answer(renamed(bottom="Radius <nm>"), app.path(tmp_path / f"bars{suffix}"))
        from_menu(app, app.panels["barcode"], "Save barcode")
        assert mark in (tmp_path / f"bars{suffix}").read_bytes()[:200]
    assert "Radius &lt;nm&gt;" in (tmp_path / "bars.svg").read_text("utf-8")
    assert pixels(QImage(str(tmp_path / "bars.png"))).std() > 10
    app.answer(QDialog.accept, app.path(tmp_path / "noise 0.05"))
    app.act("Picture of the cloud")
    assert (tmp_path / "noise 0.05.pdf").read_bytes().startswith(b"%PDF")
    app.answer(renamed(title="Local shape"), app.path(tmp_path / "cloud.svg"))
    app.act("Picture of the cloud")
    assert ">Local shape<" in (tmp_path / "cloud.svg").read_text("utf-8")

    app.answer(app.path(tmp_path / "local"))
    from_menu(app, app.panel("local"), "Export data")
    with open(tmp_path / "local.csv", encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    assert len(rows) == 151 and "dimension" in rows[0] and "=1+1" not in rows[0]
    app.act("Equations")
    assert "<b>x</b>" in app.panels["equations"].page.toPlainText()
    app.answer(app.path(tmp_path / "page"))
    app.act("Report")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Betti numbers 1, 1" in page and "<b>x</b>" not in page


def test_every_control_has_a_tooltip_and_takes_the_keyboard(app):
    app.example("circle", n=100)
    for name, panel in app.panels.items():
        assert panel.guide
        if hasattr(panel, "settings_button"):
            app.click(app.panel(name).settings_button)
    kinds = QAbstractButton, QComboBox, QAbstractSlider, QLineEdit
    owners = app.viewer, app.window.welcome, *app.panels.values()
    controls = [c for owner in owners for kind in kinds for c in owner.findChildren(kind)]
    ours = [c for c in controls if not isinstance(c, QScrollBar) and type(c) is not QAbstractButton]
    assert len(ours) > 100
    assert not [c for c in ours if not c.toolTip()]
    untabbed = {c for c in ours if not c.focusPolicy() & Qt.FocusPolicy.TabFocus}
    assert untabbed <= set(app.viewer.top.tools.values())  # A group: arrow keys move within it.
    before = app.viewer.scene.camera
    QTest.keyClick(app.viewer.input_layer, Qt.Key.Key_Plus)
    QTest.mouseDClick(app.viewer.input_layer, LEFT)
    app.settle()
    assert app.viewer.scene.camera.zoom > before.zoom and len(app.workspace.focus) == 2


@pytest.mark.opening("dimension")
def test_one_sample_for_each_colour(app):
    app.example("circle-and-sphere", n=600)
    app.viewer.top.colour.pick("label:part")
    app.settle()
    app.act("One sample for each colour")
    parts = app.workspace.project.samples[1:]
    found = {part.name: part.latest("dimension").result.get().dimension for part in parts}
    assert found == {"part circle of Circle and sphere": 1, "part sphere of Circle and sphere": 2}
