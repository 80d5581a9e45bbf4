"""One set of checks, run on every analysis in the registry."""

import json
import sys
import types
from dataclasses import dataclass

import numpy as np
import pytest

import variscope
from variscope.engine import registry, work
from variscope.engine.analysis import Analysis, Sample, run
from variscope.engine.errors import Cancelled
from variscope.engine.parameters import Whole, as_text, declare, declared
from variscope.engine.registry import KINDS
from variscope.engine.results import PerPoint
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


def analyse(kind, method, points, projective=False, **parameters):
    return run(Sample(variscope.Cloud(points), projective), kind, {"method": method} | parameters)


@every_analysis
def test_it_is_documented_and_its_parameters_as_text_reproduce_it(kind, method):
    analysis = registry.analysis(kind, method)
    known = declared(analysis.parameters)
    assert analysis.function.__doc__ and all(p.help.endswith(".") for p in known.values())
    points = SPHERE.copy()
    first = analyse(kind, method, points)
    typed = {name: as_text(known[name], value) for name, value in first.requested.items()}
    assert analyse(kind, method, points, **typed).plain() == first.plain()
    assert np.array_equal(points, SPHERE)
    assert all(len(f.value) == 150 for f in first.fields.values() if isinstance(f, PerPoint))


@every_analysis
@pytest.mark.filterwarnings("error")
def test_an_awkward_sample_gets_a_result_or_a_reason(kind, method):
    for points in AWKWARD.values():
        for projective in False, True:
            try:
                result = analyse(kind, method, points, projective)
            except variscope.InputError as refusal:
                assert len(str(refusal)) > 20
            else:
                assert result.summary and json.dumps(result.plain(), allow_nan=False)


@every_analysis
def test_it_can_be_cancelled(kind, method):
    class Impatient(work.Monitor):
        armed = False

        def progress(self, fraction, message):
            if self.armed:
                raise Cancelled

    watcher = Impatient()
    with work.monitored(watcher), pytest.raises(Cancelled):
        watcher.armed = True
        analyse(kind, method, variscope.example("sphere", n=50_000, ambient=90).points)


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


def test_a_new_estimator_is_one_module_and_one_line(monkeypatch, tmp_path, launch):
    from reference import reference

    @dataclass(frozen=True)
    class Parameters:
        rank: int = declare(Whole(4, "Which neighbour to compare with the first.", low=2))

    def ratio(context, parameters):
        """The dimension at which the distance to a neighbour would grow as it does."""
        near = context.space.nearest(parameters.rank).distances
        values = np.log(parameters.rank) / np.log(near[:, -1] / near[:, 0])
        return context.result("By ratios", dimension=PerPoint(values, "Dimension"))

    module = types.SimpleNamespace(ANALYSIS=Analysis("Ratio", Parameters, ratio))
    monkeypatch.setitem(sys.modules, "variscope.engine.dimension.local_ratio", module)
    monkeypatch.setitem(KINDS["local"].methods, "ratio", "dimension.local_ratio")

    assert "Which neighbour to compare" in reference()
    data, project = str(tmp_path / "data.npy"), str(tmp_path / "work.variscope")
    np.save(data, SPHERE)
    assert execute(["local", data, "--method", "ratio", "--rank", "9", "--save", project]) == 0
    app = launch()
    app.drop(project)
    panel = app.panel("local")
    app.click(panel.settings_button)
    assert panel.form.editors["rank"].text() == "9"
    assert app.viewer.scene.colouring.limits


def test_a_needed_analysis_publishes_nothing_in_place_of_the_one_asked_for():
    class Watcher(work.Monitor):
        shows_partial = True

        def publish(self, partial):
            published.append(partial.kind)

    published, points = [], variscope.example("circle", n=50_000, ambient=20).points
    with work.monitored(Watcher()):
        analyse("dimension", "auto", points)
        assert published == []
        analyse("local", "auto", points)
    assert published == ["local"]
