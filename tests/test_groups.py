"""Dimension, pieces and loops by group, from the API, the commands and the window."""

import csv
import json

import numpy as np
import pandas
import pytest
from PySide6.QtWidgets import QDialog, QMenu

import variscope
from variscope.engine.findings import comparison
from variscope.engine.findings.groups import rows_by_group
from variscope.engine.space.subsample import some_rows
from variscope.gui import edits, report
from variscope.gui.figures.figure import printed
from variscope.gui.figures.groups import GroupsFigure, arranged
from variscope.main import execute

KNOWN = {"=ring": (1, 1, 1), "ball 2": (2, 1, 0), "ball 10": (2, 2, 0)}


@pytest.fixture
def shapes():
    circle = variscope.example("circle", n=120, ambient=3).points
    sphere = variscope.example("sphere", n=300).points
    points = np.vstack([sphere, sphere + 5, circle, sphere - 5, [[9, 9, 9]]])
    kinds = np.repeat(["ball 10", "=ring", "ball 2", None], [600, 120, 300, 1])
    table = pandas.DataFrame(points, columns=list("xyz")).assign(kind=kinds)
    return table.sample(frac=1, random_state=0)


def answers(rows):
    return {row["group"]: (row["dimension"], row["pieces"], row["loops"]) for row in rows}


def forbid_analyses(monkeypatch):
    monkeypatch.setattr(variscope.Study, "_result", lambda *_: pytest.fail("recomputed"))


def test_each_class_gets_its_own_answers_and_a_project_keeps_them(
    shapes, tmp_path, monkeypatch, capsys
):
    shapes.to_csv(tmp_path / "a.csv", index=False)
    table, project = str(tmp_path / "out.csv"), str(tmp_path / "a.variscope")
    flags = "--by", "kind", "--json", "--output", table, "--save", project
    assert execute(["analyse", str(tmp_path / "a.csv"), *flags]) == 0
    assert list(answers(json.loads(capsys.readouterr().out)).items()) == list(KNOWN.items())
    with open(table, encoding="utf-8") as file:
        assert [row["group"] for row in csv.DictReader(file)] == ["'=ring", "ball 2", "ball 10"]

    forbid_analyses(monkeypatch)
    groups = variscope.analyse(project).by("kind")
    assert answers(groups.rows) == KNOWN and groups.to_frame().loc["ball 10", "points"] == 600
    assert groups.notes == ("1 row has no “kind”, and is in no group.",)


def test_classes_are_cut_from_the_prepared_whole(monkeypatch):
    """Alone, each class of this table would be scaled differently."""
    random = np.random.default_rng(0)
    points, seen = random.normal(size=(80, 2)) * [1, 1000], []

    def look(study, key):
        seen.append(study.cloud.points)
        return variscope.Finding(key, "")

    monkeypatch.setattr("variscope.engine.findings.groups._finding", look)
    study = variscope.analyse(points, prepare={"scales": True})
    study.by(points[:, 0] > 1)
    assert study.steps and np.array_equal(seen[-1], study.cloud.points[points[:, 0] > 1])


def test_unsure_dimensions_are_read_from_equally_many_points(monkeypatch):
    monkeypatch.setattr(comparison, "_FEWEST_POINTS", 50)
    random, axes = np.random.default_rng(0), np.arange(1, 31) ** 0.7
    samples = {
        n: variscope.analyse(random.normal(size=(n, 30)) / axes, prepare=False) for n in (60, 400)
    }
    samples["circle"] = variscope.example("circle", n=200)
    level = variscope.compare(samples)
    assert [row["dimension points"] for row in level.rows] == [60, 60, 200]
    uneven = variscope.compare(samples, equal_sizes=False)
    assert uneven.rows[1]["dimension"] == samples[400].findings["dimension"].value
    assert "may read lower" in uneven.notes[0] and "read from" in level.notes[0]
    subset = samples[400].given_cloud.subset(some_rows(400, 60))
    alone = variscope.analyse(subset, prepare=False).findings["dimension"]
    assert level.rows[1]["dimension text"] == alone.text != uneven.rows[1]["dimension text"]


def test_labels_that_cannot_group_are_refused_and_a_tiny_group_has_no_answer():
    circle = variscope.example("circle", n=150).points
    study = variscope.analyse(circle)
    for label, words in ("kind", "no label"), ([1, 2], "150 rows"), (np.arange(150), "150 values"):
        with pytest.raises(variscope.InputError, match=words):
            study.by(label)
    lone = study.by(np.arange(150) == 0).rows[1]
    assert lone["dimension"] is None and "only one point" in lone["dimension text"]
    assert list(rows_by_group(np.array([10, np.nan, 2.5, -1]), "")) == ["-1", "2.5", "10"]


@pytest.mark.opening()
def test_the_window_draws_saves_and_reopens_groups(app, shapes, tmp_path, monkeypatch):
    shapes.to_csv(tmp_path / "a.csv", index=False)
    app.drop(tmp_path / "a.csv")
    app.act("Compare groups")
    view = app.panels["compare"].groups
    assert view.figure.isVisible() and answers(view.comparison.rows) == KNOWN
    app.click(view.figure.viewport(), app.on_plot(view.figure, 0, 1))
    assert np.array_equal(app.workspace.marks > 0, shapes.kind == "=ring")

    app.panels["compare"].fill_export_menu(menu := QMenu())
    app.answer(QDialog.accept, app.path(tmp_path / "figure.svg"))
    next(action for action in menu.actions() if "figure" in action.text()).trigger()
    app.settle()
    assert all(
        f">{text}<" in (tmp_path / "figure.svg").read_text("utf-8") for text in [*KNOWN, "Loops"]
    )

    assert b">ball 10<" in report.figures(app.workspace.results())["groups"][0].data

    edits.add_sample(app.workspace, variscope.read(shapes[shapes.kind == "=ring"]))
    view.choose(by="kind", samples=[sample.id for sample in app.workspace.project.samples])
    app.settle()
    for ranges in (), [(-0.5, 1.5), (0, 3)]:
        assert printed(GroupsFigure, view.comparison, ".svg", ranges).count(b">kind<") == 1
    lines = arranged(view.comparison).series
    assert [bool(row) for row in lines["=ring"] + lines["ball 2"]] == [True, True, True, False]

    before = view.comparison.rows
    app.projects.saver.save_as(tmp_path / "a.variscope")
    app.settle()
    app.act("New")
    forbid_analyses(monkeypatch)
    app.drop(tmp_path / "a.variscope")
    assert view.figure.isVisible() and view.comparison.rows == before
    assert not app.projects.saver.modified
