"""A package that is installed beside Variscope, and projects that outlive it."""

import copy
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import variscope
from variscope.engine import registry
from variscope.main import execute
from variscope.storage import project_file

MANUAL = (Path(__file__).parent.parent / "docs" / "plug-ins.md").read_text("utf-8")
SPHERE = variscope.example("sphere", n=150).points
MORE = """
from variscope.plugin import Array, Curves, Number, Real

@dataclass(frozen=True)
class Spread:
    output: float = declare(Real(1.0, "A factor."))

def spread(context, parameters):
    near = parameters.output * context.space.nearest(5).distances.mean(axis=0)
    curves = Curves({"mean": near}, "Distance", over="ranks")
    ranks = Array(np.arange(5))
    return context.result("<b>Spread</b>", first=Number(near[0]), ranks=ranks, curves=curves)

SPREAD = Analysis("Spread", Spread, spread)
"""
ENTRY_POINTS = """[variscope.analyses]
local.ratio = ratio_plugin:ANALYSIS
local.broken = ratio_plugin:MISSING
local.mle = ratio_plugin:ANALYSIS
barcode.spread = ratio_plugin:SPREAD
spacing.mean = ratio_plugin:SPREAD
"""


@pytest.fixture
def uninstall(tmp_path, monkeypatch):
    """The manual's plug-in is installed until this is called."""
    folder = tmp_path / "site" / "ratio_plugin-1.0.dist-info"
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text("Name: ratio-plugin\nVersion: 1.0\n")
    (folder / "entry_points.txt").write_text(ENTRY_POINTS)
    code = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    (folder.parent / "ratio_plugin.py").write_text(code + MORE)
    monkeypatch.syspath_prepend(folder.parent)
    before = copy.deepcopy(registry.KINDS)

    def remove():
        registry.KINDS.clear()
        registry.KINDS.update(before)
        sys.modules.pop("ratio_plugin", None)

    registry.add_plug_ins()
    yield remove
    remove()


@pytest.fixture
def data(tmp_path):
    np.save(tmp_path / "data.npy", SPHERE)
    return str(tmp_path / "data.npy")


@pytest.fixture
def project(uninstall, data, tmp_path):
    path = str(tmp_path / "work.variscope")
    for line in "local --method ratio --rank 9", "barcode --method spread", "spacing":
        assert execute([*line.split(), data, "--save", path]) == 0
    return path


def test_it_gets_its_flags_and_its_place_in_the_api(uninstall, data, capsys):
    assert execute(["local", data, "--method", "ratio", "--rank", "9", "--json"]) == 0
    result = variscope.local_dimension(SPHERE, method="ratio", rank=9)
    assert json.loads(capsys.readouterr().out) == result.plain()
    assert np.median(result.dimension) == pytest.approx(2, abs=0.5)
    assert execute(["spacing", data, "--mean-output", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["first"] == 2 * variscope.spacing(SPHERE).first


def test_a_broken_one_disturbs_nothing_and_none_replaces_a_method(uninstall, data, capsys):
    assert execute(["local", data, "--method", "broken"]) == 2
    assert "plug-in local.broken cannot be loaded" in capsys.readouterr().err
    assert variscope.local_dimension(SPHERE, method="mle").summary != "By ratios"
    assert variscope.barcode(SPHERE).method == ""


def test_it_gets_its_form_and_its_plot(project, launch):
    app = launch()
    app.drop(project)
    panel = app.panel("local")
    app.click(panel.settings_button)
    assert panel.form.editors["rank"].text() == "9"
    app.type(panel.form.editors["rank"], "6")
    assert app.workspace.stored("local").parameters["rank"] == 6
    assert app.viewer.scene.colouring.limits
    for kind in "local", "barcode", "spacing":
        (figure,) = app.panel(kind).by_type.figures.values()
        assert figure.isVisible() and figure.content


def test_its_results_are_shown_and_kept_without_it(project, uninstall, launch, tmp_path, capsys):
    def held():
        capsys.readouterr()
        assert execute(["show", project, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["samples"][0]["analyses"]

    before = held()
    uninstall()
    assert execute(["show", project]) == 0 and "Spacing (mean)" in capsys.readouterr().out
    app = launch()
    app.drop(project)
    for name in "compare", "project", "local", "barcode", "spacing":
        panel = app.panel(name)
    assert panel.summary.text().endswith("<b>Spread</b>") and panel.by_type.isVisible()
    assert "not installed" in panel.provenance.text()
    app.click(panel.settings_button)
    app.workspace.set_view("colour", "column:x1")
    app.act("Save")
    saved = project_file.ProjectFile(project).open().samples[0]
    assert saved.view["colour"] == "column:x1" and held() == before
    assert execute(["report", project, "--output", str(tmp_path / "page.html")]) == 0
    assert "&lt;b&gt;Spread" in (tmp_path / "page.html").read_text("utf-8")
