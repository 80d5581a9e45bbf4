"""The steps of preparation in the real window, its report and its copied scripts."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QUrl

import variscope
from variscope.engine.prepare import unit_rows
from variscope.engine.prepare.step import Evidence
from variscope.gui import analyses, edits, preparing
from variscope.gui.forms import ParameterForm
from variscope.storage.project import Project, ResultEntry, SampleEntry
from variscope.storage.script import python_script

pytestmark = pytest.mark.opening("local")


def timed_ring(size=200):
    """A circle of radius 1 about (2, 2), beside a clock."""
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, size)
    points = np.column_stack([0.5 * np.arange(size), 2 + np.cos(angles), 2 + np.sin(angles)])
    return variscope.Cloud(points, ("time", "a", "b"), name="ring")


def add(app, cloud, **details):
    edits.add_sample(app.workspace, cloud, **details)
    app.settle()


def follow(app, link):
    page = app.panels["findings"].page
    assert f'href="{link}"' in page.toHtml()
    page.anchorClicked.emit(QUrl(link))
    app.settle()


def findings(app):
    return app.panels["findings"].page.toPlainText()


def steps(result):
    return [step["name"] for step in result.steps]


def reproduced(project, entry, result):
    names = {}
    exec(python_script(project, entry, result), names)
    return names


def test_steps_are_shown_changed_and_undone(app, tmp_path):
    workspace, panel = app.workspace, app.panels["findings"]
    add(app, timed_ring())
    (step,) = workspace.preparation.steps
    assert 0 <= findings(app).index(step.action) < findings(app).index(step.reason)
    assert findings(app).index(step.reason) < findings(app).index("Pieces")
    assert app.viewer.bottom.caption.text() == "As prepared · a, b" and workspace.embedding.flat
    app.viewer.top.colour.pick("column:time")
    app.settle()
    assert app.viewer.scene.colouring.title == "time"
    titles = [name for name, _ in app.panel("table").model.columns]
    assert [titles[0], *titles[-2:]] == ["time", "a", "b"]
    analyses.start(workspace, "dimension", {"method": "mle"})
    app.settle()
    named = workspace.stored("dimension")
    assert "as given" in findings(app)
    edits.name_result(workspace, workspace.entry.id, workspace.shown("local"), "first")
    kept = workspace.shown("local")

    follow(app, "off:labels")
    assert steps(workspace.stored("local")) != ["labels"] and "turn on" in findings(app)
    assert workspace.stored("dimension") is named and kept in workspace.entry.results
    edits.show_result(workspace, workspace.entry, kept)
    local = app.panel("local")
    assert "earlier steps" in local.provenance.text() and "outdated" in findings(app)
    app.click(local.run_button)
    assert "earlier steps" not in local.provenance.text() and "outdated" not in findings(app)
    follow(app, "on:labels")
    assert steps(workspace.stored("local")) == ["labels"]

    preparing.turn_on(workspace, "logarithm")
    app.settle()

    def offset(dialog):
        dialog.findChild(ParameterForm).editors["offset"].setText("3")
        dialog.accept()

    app.answer(offset)
    follow(app, "change:logarithm")
    chosen = {"labels": True, "logarithm": {"offset": 3.0}}
    assert workspace.entry.recipe == chosen
    logged = workspace.stored("local")
    app.click(panel.as_given)
    assert not workspace.stored("local").steps and "as given" in findings(app)
    assert app.viewer.bottom.caption.text() == "time, a, b"
    for result in logged, kept.result.get(), workspace.stored("local"):
        again = reproduced(workspace.project, workspace.entry, result)["result"]
        assert [s["parameters"] for s in again.steps] == [s["parameters"] for s in result.steps]
        np.testing.assert_array_equal(again.confidence, result.confidence)
    app.click(panel.as_given)
    assert workspace.entry.recipe == chosen
    for action, recipe in (("undo", False), ("undo", chosen), ("redo", False), ("undo", chosen)):
        getattr(workspace.undo, action)()
        assert workspace.entry.recipe == recipe
    app.settle()
    assert workspace.stored("local").steps == logged.steps

    app.answer(app.path(tmp_path / "report.html"))
    app.act("Report")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index(step.action) < page.index('class="headline"') and "As prepared" in page
    app.answer(app.path(tmp_path / "ring.variscope"))
    app.act("Save")
    ids = [result.id for result in workspace.entry.results]
    app.act("New")
    app.drop(tmp_path / "ring.variscope")
    assert workspace.entry.recipe == chosen and "outdated" not in findings(app)
    assert [result.id for result in workspace.entry.results] == ids


def test_a_refusal_loses_nothing_and_a_clean_sample_shows_no_step(app):
    workspace = app.workspace
    app.example("circle", n=200)
    before, text = workspace.entry, findings(app)
    assert text.lstrip().startswith("One piece") and not app.panels["findings"].as_given.isVisible()
    preparing.turn_on(workspace, "logarithm")
    app.settle()
    assert "not positive" in app.window.banner.message.text()
    assert workspace.entry is before and findings(app) == text

    add(app, timed_ring(), view={"prepare": {"of-a-later-version": True}})
    assert "no step called" in findings(app) and workspace.embedding is not None
    preparing.reset(workspace)
    app.settle()
    assert steps(workspace.stored("local")) == ["labels"]


def test_a_long_remark_keeps_to_one_line_until_it_is_unfolded(app, monkeypatch):
    remark = "It's <long>, " * 20 + "and it ends here."
    monkeypatch.setattr("variscope.engine.findings.outdated.AS_GIVEN", remark)
    add(app, timed_ring())
    analyses.start(app.workspace, "dimension", {"method": "mle"})
    app.settle()
    assert "… more" in findings(app) and "ends here" not in findings(app)
    follow(app, "unfold:dimension")
    assert re.search(f"{re.escape(remark)}.* less\n", findings(app))
    assert "… more" not in findings(app)


def test_points_are_drawn_only_in_their_own_space(app):
    workspace = app.workspace
    add(app, timed_ring())

    def vertices():
        app.settle()
        return [each.vertices for each in app.viewer.scene.overlays if each.inks is None]

    workspace.set_focus(5)
    with_tangent = vertices()
    tangent = with_tangent[1]
    np.testing.assert_allclose(tangent.mean(axis=0), app.viewer.scene.positions[5], atol=1e-5)
    app.viewer.top.view.pick("columns")
    assert len(vertices()) == len(with_tangent) - 1
    assert app.viewer.bottom.caption.text().startswith("As given · time, a, b · Shapes")
    workspace.set_focus(np.array([10.0, 2, 3]))
    assert len(vertices()) == 2
    app.viewer.top.view.pick("principal")
    assert len(vertices()) == 1
    app.viewer.input_layer.probed.emit(np.zeros(3))
    assert "as given" in app.window.banner.message.text()


def test_one_click_settles_a_doubt(app, monkeypatch):
    doubt = Evidence("It may be so.", {}, doubtful=True, taken=False)
    monkeypatch.setattr(unit_rows, "STEP", replace(unit_rows.STEP, evidence=lambda _: doubt))
    add(app, timed_ring())
    assert "In doubt, not applied" in findings(app) and app.workspace.stored("local").other_reading
    follow(app, "off:unit-rows")
    assert "doubt" not in findings(app) and "outdated" not in findings(app)
    assert "other_reading" not in app.workspace.stored("local").fields
    app.workspace.undo.undo()
    app.settle()
    follow(app, "on:unit-rows")
    assert "doubt" not in findings(app) and "unit-rows" in steps(app.workspace.stored("local"))


def test_a_result_from_before_preparation_is_shown_marked_and_renewed(app):
    cloud, workspace = timed_ring(), app.workspace
    old = replace(variscope.local_dimension(cloud, prepare=False), version="0.1.0")
    workspace.start(Project((SampleEntry.of(cloud, results=(ResultEntry.of(old),)),)))
    local = app.panel("local")
    assert workspace.stored("local") is old and "outdated" in findings(app)
    assert "no step" in local.provenance.text() and local.body.isVisible()
    assert "prepare=False" in python_script(workspace.project, workspace.entry, old)
    analyses.bring_up_to_date(workspace, ["local"])
    app.settle()
    assert steps(workspace.stored("local")) == ["labels"] and not local.provenance.isVisible()


def test_a_part_keeps_what_the_whole_showed_of_its_columns(app):
    add(app, replace(timed_ring(), columns=()))
    whole = app.workspace.preparation.steps
    edits.subsample(app.workspace, "random", 40, 0)
    app.settle()
    assert app.workspace.sample.cloud.points.shape == (40, 3)
    assert app.workspace.preparation.shown.cloud.columns == ("x2", "x3") and len(whole) == 1


def test_a_literal_keeps_its_columns_and_labels():
    labels = {"it's": np.array(["a\n", "b"] * 100), "weight": np.r_[np.nan, np.ones(199)]}
    entry = SampleEntry.of(replace(timed_ring(), labels=labels))
    result = variscope.global_dimension(entry.cloud.get(), "pca")
    cloud = reproduced(Project((entry,)), entry, result)["cloud"]
    assert cloud.columns == ("time", "a", "b")
    np.testing.assert_equal(cloud.labels, labels)
