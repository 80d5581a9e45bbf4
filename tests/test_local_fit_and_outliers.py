import numpy as np
import pytest

from variscope import example
from variscope.engine.space.local_fit import fit_graph, vandermonde
from variscope.engine.space.monomials import up_to
from variscope.engine.space.outliers import ISOLATED, isolation, noise_limit, sparseness
from variscope.engine.space.spaces import Euclidean


@pytest.mark.parametrize(("width", "degree"), [(1, 4), (2, 1), (3, 2), (4, 3)])
def test_a_stack_has_the_same_monomials_as_one_table(width, degree):
    points = np.random.default_rng(0).normal(size=(2, 5, width))
    for table, each in zip(vandermonde(points, degree), points, strict=True):
        assert table == pytest.approx(up_to(width, degree).at(each))


def test_a_graph_is_fitted_by_least_squares_on_the_kept_points():
    along, heights = np.random.default_rng(0).normal(size=(2, 1, 30, 2))
    fit = fit_graph(along, heights, kept=np.arange(30)[None] < 20)
    design = up_to(2, 2).at(along[0])
    solver = np.linalg.pinv(design[:20])
    assert fit.residuals[0] == pytest.approx(heights[0] - design @ solver @ heights[0, :20])
    assert fit.standard_errors()[0] == pytest.approx(np.linalg.norm(solver, axis=1))


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
def test_a_thinly_sampled_part_is_sparse_but_only_an_outlier_is_isolated(unit):
    sphere = example("sphere", n=600).points
    points = np.vstack([sphere, 2 * sphere[:100] + 10, [0, 0, 3]]) * unit
    neighbours, distances = Euclidean(points).nearest(16)
    assert np.flatnonzero(sparseness(distances[:, -1]) > 2).tolist() == list(range(600, 701))
    assert np.flatnonzero(isolation(distances[:, -1], neighbours) > ISOLATED).tolist() == [700]


def test_the_noise_limit_parts_outliers_from_the_less_precise_half():
    noise = np.abs(np.random.default_rng(0).normal(size=350)) / 1000
    distances = np.r_[np.zeros(550), noise, np.ones(100)]
    beyond = distances > noise_limit(distances, 0.2, 1e-12)
    assert np.flatnonzero(beyond).tolist() == list(range(900, 1000))
