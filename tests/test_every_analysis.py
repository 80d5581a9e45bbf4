"""One set of checks, run on every analysis in the registry."""

import json

import numpy as np
import pytest

import variscope
from variscope.engine import work
from variscope.engine.analysis import find_analysis, run
from variscope.engine.errors import Cancelled
from variscope.engine.parameters import as_text, declared
from variscope.engine.registry import KINDS, Kind
from variscope.engine.sample import Sample
from variscope.main import execute

PUBLIC = [
    (kind, method) for kind in KINDS if KINDS[kind].function for method in KINDS[kind].methods
]
every_analysis = pytest.mark.parametrize(("kind", "method"), PUBLIC)
SPHERE = variscope.example("sphere", n=150).points
AWKWARD = {
    "two points": [[0.0, 1.0], [1.0, 0.5]],
    "one column": np.arange(1.0, 31)[:, None] ** 2,
    "repeated rows": np.repeat(SPHERE[:12], 5, axis=0),
    "lattice": np.indices((7, 7)).reshape(2, -1).T + 1,
    "more columns than rows": np.random.default_rng(0).normal(size=(8, 40)),
    "far and tiny": 1e-9 * SPHERE[:60] + 1e-3,
}
NEW_ANALYSIS = """
from dataclasses import dataclass
from variscope.plugin import Analysis, Number, Whole, declare

@dataclass(frozen=True)
class Parameters:
    factor: int = declare(Whole(1, "A factor."))

def width(context, parameters):
    "The diameter, times a factor."
    return context.result("Measured", width=Number(parameters.factor * context.space.diameter))

ANALYSIS = Analysis("Width", Parameters, width)
"""
NEW_PANEL = """
from ..widgets import column, label
from .analysis import AnalysisPanel

class WidthPanel(AnalysisPanel):
    name, title = "width", "Width"

    def __init__(self, workspace):
        super().__init__(workspace)
        self.reading = label()
        self.body.setLayout(column(self.reading))

    def show_result(self, result):
        self.reading.setText(f"{result.width:.0f}")
"""


def needed(kind, method):
    return {"method": method} | ({"polynomials": "x1^2"} if kind == "check" else {})


def analyse(kind, method, points, projective=False, **parameters):
    return run(Sample(variscope.Cloud(points), projective), kind, needed(kind, method) | parameters)


@every_analysis
def test_it_is_documented_and_its_parameters_as_text_reproduce_it(kind, method):
    analysis = find_analysis(kind, method)
    known = declared(analysis.parameters)
    assert analysis.function.__doc__ and all(p.help.endswith(".") for p in known.values())
    points = SPHERE.copy()
    first = analyse(kind, method, points)
    typed = {name: as_text(known[name], value) for name, value in first.requested.items()}
    assert analyse(kind, method, points, **typed).plain() == first.plain()
    assert np.array_equal(points, SPHERE)
    assert all(len(f.value) == 150 for f in first.per_point().values())


@every_analysis
@pytest.mark.filterwarnings("error")
def test_an_awkward_sample_gets_a_result_or_a_reason(kind, method):
    answered = set()
    for name, points in AWKWARD.items():
        for projective in False, True:
            try:
                result = analyse(kind, method, points, projective)
            except variscope.InputError as refusal:
                assert len(str(refusal)) > 20
            else:
                assert result.summary and json.dumps(result.plain(), allow_nan=False)
                answered.add((name, projective))
    # These have dozens of distinct points, so no method has a reason to refuse them.
    assert answered >= {
        ("one column", False),
        ("lattice", False),
        ("lattice", True),
        ("far and tiny", False),
    }


class Impatient(work.Monitor):
    """Counts the reports of progress, and cancels at one of them only."""

    def __init__(self, cancel_at=None):
        self.reports, self.cancel_at = 0, cancel_at

    def progress(self, fraction, message):
        assert -1e-9 <= fraction <= 1 + 1e-9
        self.reports += 1
        if self.reports == self.cancel_at:
            raise Cancelled


@pytest.fixture(scope="module")
def large():
    return variscope.example("sphere", n=50_000, ambient=90).points


@every_analysis
def test_on_a_large_sample_it_reports_progress(kind, method, large):
    with work.monitored(Impatient(2)), pytest.raises(Cancelled):  # The first is the monitor's own.
        analyse(kind, method, large)


@every_analysis
def test_cancel_stops_it_at_any_time_and_leaves_nothing_half_done(kind, method):
    cloud, counter = variscope.example("sphere", n=250, noise=0.001), Impatient()
    with work.monitored(counter):
        whole = run(Sample(cloud), kind, needed(kind, method))
    for report in {min(2, counter.reports), 1 + counter.reports // 2, counter.reports}:
        sample, watcher = Sample(cloud), Impatient(report)
        with pytest.raises(Cancelled), work.monitored(watcher):
            run(sample, kind, needed(kind, method))
        assert watcher.reports == report
        assert run(sample, kind, needed(kind, method)).plain() == whole.plain()


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([], "empty"),
        ([[1, 2]], "one point"),
        ([[1, 2], [1, 2]], "equal"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, 2], [3, np.nan]], "Row 2, column 2"),
        ([[1, "x"], [3, 4]], "Row 1, column 2"),
        ([[1, 2j], [3, 4]], "real numbers"),
        (np.zeros((2, 2, 2)), "one point a row"),
    ],
)
def test_bad_points_are_refused_with_the_cause(points, cause):
    with pytest.raises(variscope.InputError, match=cause):
        variscope.local_dimension(points)


def test_a_new_kind_is_its_file_its_panel_and_one_line(monkeypatch, tmp_path, launch):
    from reference import reference
    from variscope import engine
    from variscope.gui import panels
    from variscope.gui.panels.catalogue import panel_types

    for package, code in (engine, NEW_ANALYSIS), (panels, NEW_PANEL):
        folder = tmp_path / package.__name__
        folder.mkdir()
        (folder / "width.py").write_text(code)
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
    monkeypatch.setitem(KINDS, "width", Kind("Width", "width", {"": "width"}))

    assert "A factor." in reference() and variscope.width(SPHERE).width == pytest.approx(2, 0.01)
    data, project = str(tmp_path / "data.npy"), str(tmp_path / "work.variscope")
    np.save(data, SPHERE)
    assert execute(["width", data, "--factor", "3", "--save", project]) == 0
    panel_types.cache_clear()
    try:
        app = launch()
    finally:
        panel_types.cache_clear()
    app.drop(project)
    panel = app.panel("width")
    app.click(panel.settings_button)
    assert panel.form.editors["factor"].text() == "3" and panel.reading.text() == "6"


def test_a_needed_analysis_publishes_nothing_in_place_of_the_one_asked_for():
    class Watcher(work.Monitor):
        shows_partial = True

        def publish(self, partial):
            published.append(partial.kind)

    published, points = [], variscope.example("circle", n=6000, ambient=20).points
    with work.monitored(Watcher()):
        analyse("dimension", "auto", points)
        assert published == []
        analyse("local", "auto", points)
    assert published == ["local"]
