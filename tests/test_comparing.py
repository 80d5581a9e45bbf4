"""Distances between barcodes, and what the Barcode and Compare panels show."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import variscope
from variscope.engine.topology.wasserstein import wasserstein, wasserstein_distances
from variscope.gui.figures.barcodes import Barcodes, Layer
from variscope.gui.figures.figure import printed
from variscope.gui.figures.persistence import BarcodeFigure
from variscope.gui.theme import DISTINCT
from variscope.storage.project import ResultEntry, SampleEntry


def plain_wasserstein(first, second):
    """Each side is filled up with places on the diagonal."""
    costs = np.zeros((len(first) + len(second),) * 2)
    costs[: len(first), : len(second)] = np.abs(first[:, None] - second).max(axis=2)
    costs[: len(first), len(second) :] = np.diff(first) / 2
    costs[len(first) :, : len(second)] = np.diff(second).T / 2
    return costs[linear_sum_assignment(costs)].sum()


@pytest.mark.parametrize("latest_birth", [0, 0.1, 3])
def test_wasserstein_matches_its_definition(latest_birth):
    random = np.random.default_rng(0)
    for _ in range(40):
        first, second = (
            np.c_[random.uniform(0, latest_birth, n), random.exponential(1, n) ** 2].cumsum(axis=1)
            for n in random.integers(0, 12, 2)
        )
        assert wasserstein(first, second) == pytest.approx(plain_wasserstein(first, second))
        assert wasserstein(first, first) == 0


def test_wasserstein_of_a_square_and_its_double():
    square = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]])
    small, large = (
        variscope.barcode(size * square, 1, complex="rips", max_distance=None) for size in (1, 2)
    )
    # Three pieces end 1 later. Removing both loops costs less than moving one onto the other.
    assert wasserstein_distances(small, large) == pytest.approx([3, 1.5 * (2**0.5 - 1)])


@pytest.mark.opening("barcode")
def test_a_hole_is_bold_among_thousands_of_longer_bars(app):
    app.example("circle", n=60)
    figure = app.panel("barcode").bars
    loops = np.c_[np.zeros(3000), np.linspace(1, 0.3, 3000)]
    holes = [np.array([False]), np.arange(3000) == 2999]
    figure.present(Barcodes((Layer([np.array([[0, np.inf]]), loops], 1.0, holes),)))
    length = app.on_plot(figure, 0.3, 0).x() - app.on_plot(figure, 0, 0).x()
    assert 3 * length < app.count(figure, DISTINCT[2], 12) < 12 * length

    captioned = replace(figure.content, caption="Averaged <over> 30 neighbours")
    assert b"Averaged &lt;over&gt; 30" in printed(BarcodeFigure, captioned, ".svg")


@pytest.mark.opening("barcode")
def test_a_loop_on_hidden_axes_is_turned_into_view_and_has_its_p_value(app, tmp_path):
    random = np.random.default_rng(0)
    angle, points = np.linspace(0, 2 * np.pi, 80, endpoint=False), np.zeros((260, 5))
    points[:80, 3:] = np.c_[np.cos(angle), np.sin(angle)] + random.normal(0, 0.01, (80, 2))
    points[np.arange(80, 260), np.arange(180) % 3] = np.linspace(2, 9, 180)
    np.save(tmp_path / "ring.npy", points)
    app.drop(tmp_path / "ring.npy")
    app.viewer.top.view.pick("columns")
    panel = app.panel("barcode")

    def roundness():
        seen = app.viewer.scene.project(app.viewer.scene.positions[:80], 500, 500)[:2]
        return np.linalg.svd(seen.T - seen.T.mean(axis=0), compute_uv=False)[1] / 80**0.5

    assert roundness() < 1
    app.click(panel.next_bar)
    assert roundness() > 10 and "cycle" in app.viewer.bottom.caption.text()
    assert ": p " in panel.reading.text() and panel.content.chosen == (1, 0)
    app.workspace.set_view("camera", {"azimuth": 1.0, "elevation": 0.0})
    panel.choose((1, 0))
    app.settle()
    assert roundness() > 10


def test_fifty_samples_show_their_findings_and_then_their_curves(app):
    app.example("circle", n=60)
    workspace, first = app.workspace, app.workspace.entry
    project = workspace.project
    for number in range(49):
        results = tuple(ResultEntry.of(each.result.get()) for each in first.results if number)
        cloud = replace(first.cloud.get(), name=f"Layer {number}")
        project = project.with_sample(SampleEntry.of(cloud, results=results))
    workspace.change(project)
    compare = app.panel("compare")
    assert compare.table.rowCount() == 50 and not compare.chart.isVisible()
    assert [compare.table.item(y, 2).text()[:1] for y in range(3)] == ["1", "", "1"]
    app.click(compare.analyse)
    assert compare.table.item(1, 2).text() == compare.table.item(0, 2).text()
    assert not compare.analyse.isVisible()

    compare.kind.pick("diagram")
    app.settle()
    app.click(compare.tick_all)
    compare.table.setCurrentCell(7, 0)
    series = compare.chart.content.series
    assert compare.chart.isVisible() and len(series) == 50
    assert [each.name for each in series if not each.faint] == ["Layer 6, Euclidean"]
