import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

import variscope
from variscope.engine.geometry.patches import fit_cones, fit_forks
from variscope.engine.geometry.singularities import BOUNDARY, SINGULAR


def norms(points):
    return np.linalg.norm(points, axis=1)


def sphere(random, count, dimension):
    points = random.normal(size=(count, dimension + 1))
    return points / norms(points)[:, None]


def disk(random, count):
    return sphere(random, count, 1) * np.sqrt(random.random((count, 1)))


def noisy(random, points, noise):
    return points + random.uniform(-noise, noise, points.shape)


# Each singular shape comes with every point's distance from the singular locus.
def two_spheres(random, count, dimension):
    points = sphere(random, count, dimension)
    points[:, 0] += np.resize([-0.5, 0.5], count)
    return points, np.hypot(points[:, 0], norms(points[:, 1:]) - np.sqrt(0.75))


def two_disks(random):
    points = np.c_[disk(random, 2000), np.zeros(2000)]
    points[::2] = points[::2][:, [0, 2, 1]]
    return points, norms(points[:, 1:])


def cone(random):
    rim = disk(random, 3000)
    return np.c_[rim, norms(rim) * np.resize([-1, 1], 3000)], np.sqrt(2) * norms(rim)


def fork(random):
    angles, lengths = np.resize([0, 2, 4], 900), random.random(900)
    return np.c_[np.cos(angles), np.sin(angles)] * lengths[:, None], lengths


SINGULAR_SHAPES = {
    "circles": lambda random: two_spheres(random, 1000, 1),
    "spheres": lambda random: two_spheres(random, 3000, 2),
    "disks": two_disks,
    "cone": cone,
    "fork": fork,
}


@pytest.mark.parametrize("shape, noise", [*((each, 0.01) for each in SINGULAR_SHAPES), ("fork", 0)])
def test_the_score_ranks_points_by_nearness_to_the_locus(shape, noise):
    random = np.random.default_rng(0)
    points, distance = SINGULAR_SHAPES[shape](random)
    result = variscope.singularities(noisy(random, points, noise))
    assert roc_auc_score(distance < 0.12, result.score) >= 0.98
    assert result.singular_points == np.count_nonzero(result.type == SINGULAR) > 0
    assert distance[result.type == SINGULAR].max() < 0.3


@pytest.mark.parametrize(
    "name, noise",
    [("sphere", 0), ("torus", 0.01), ("klein-bottle", 0), ("so3", 0.01), ("trott", 0.01)],
)
def test_closed_smooth_shapes_are_smooth_however_unevenly_sampled(name, noise):
    points = variscope.example(name, n=3000, noise=noise).points
    along = (points[:, 0] - points[:, 0].min()) / np.ptp(points[:, 0])
    kept = np.random.default_rng(99).random(3000) < np.exp(-2 * along)
    assert variscope.singularities(points[kept]).summary == "smooth"


def test_close_sheets_do_not_cross():
    random = np.random.default_rng(0)
    rings = sphere(random, 800, 1) * np.resize([1, 1.15], (800, 1))
    assert variscope.singularities(noisy(random, rings, 0.01)).summary == "smooth"


def test_a_boundary_is_told_apart_from_a_crossing():
    random = np.random.default_rng(1)
    points, distance = two_disks(random)
    result = variscope.singularities(noisy(random, points, 0.01))
    away = distance > 0.4
    assert roc_auc_score(norms(points[away]) > 0.95, result.boundary[away]) > 0.97
    assert norms(points[result.type == BOUNDARY]).min() > 0.85
    assert result.score[away].max() < result.score[distance < 0.03].min()


@pytest.mark.parametrize("name", ["disk", "swiss-roll"])
def test_an_edge_is_a_boundary_and_not_singular(name):
    result = variscope.singularities(variscope.example(name, n=2000))
    assert result.summary == "smooth, with a boundary"


def test_a_curve_that_touches_a_surface_is_singular_there():
    points = variscope.example("circle-and-sphere").points
    found = variscope.singularities(points).type == SINGULAR
    assert found.any()
    assert norms(points[found]).max() < 0.5


def test_noise_in_many_columns_does_not_hide_a_crossing():
    random = np.random.default_rng(2)
    points, distance = two_spheres(random, 1000, 1)
    wide = points @ np.linalg.qr(random.normal(size=(40, 2))).Q.T
    assert (
        roc_auc_score(distance < 0.1, variscope.singularities(noisy(random, wide, 0.02)).score)
        > 0.98
    )


def test_units_and_position_change_nothing():
    random = np.random.default_rng(3)
    points = noisy(random, two_spheres(random, 600, 1)[0], 0.005)
    score = variscope.singularities(points).score
    for moved in points * 1e-9, (points + 1e6) * 1e9:
        np.testing.assert_allclose(variscope.singularities(moved).score, score, atol=0.02)


def test_projective_rows_may_be_rescaled():
    random = np.random.default_rng(4)
    points, distance = two_spheres(random, 800, 1)
    rows = np.c_[points, np.ones(800)] * random.normal(size=(800, 1))
    assert (
        roc_auc_score(distance < 0.1, variscope.singularities(rows, projective=True).score) > 0.98
    )


def test_repeats_and_outliers_get_finite_scores_and_are_no_evidence():
    random = np.random.default_rng(5)
    circle = np.repeat(sphere(random, 300, 1), 4, axis=0)
    result = variscope.singularities(np.r_[circle, random.uniform(-2, 2, (10, 2)), [[1e8, 0]]])
    assert result.summary == "smooth"
    assert np.isfinite([result.score, result.boundary]).all()


@pytest.mark.parametrize("shape", [(2, 2), (3, 1), (20, 100)])
def test_too_few_points_are_not_called_smooth(shape):
    result = variscope.singularities(np.random.default_rng(0).normal(size=shape))
    assert result.singular_points is None
    assert "cannot tell" in result.summary
    assert result.notes
    assert not result.score.any()


def test_a_cone_fits_crossing_lines_but_not_a_hyperbola():
    t = np.linspace(-1, 1, 20)
    lines = np.r_[np.c_[t, 0.5 * t], np.c_[t, -t]] + [0.2, 0.1]
    hyperbola = np.r_[np.c_[t, np.hypot(t, 0.4)], np.c_[t, -np.hypot(t, 0.4)]]
    quadric, forced, vertex = fit_cones(np.stack([lines, hyperbola]), np.ones((2, 40), bool))
    np.testing.assert_allclose(vertex[0], [0.2, 0.1], atol=1e-6)
    assert quadric.max() < 1e-6
    assert forced[0] < 1e-6 < 0.05 < forced[1]


def test_three_rays_fit_a_fork():
    angles = np.resize([0, 2, 4], 30)
    points = np.c_[np.cos(angles), np.sin(angles)] * np.linspace(0, 1, 30)[:, None]
    misfit, hub = fit_forks(points[None] - points.mean(axis=0))
    assert misfit[0] < 1e-6
    np.testing.assert_allclose(hub[0], -points.mean(axis=0))


def test_cyclooctane_is_a_surface_that_is_singular_along_two_circles(published):
    points = published("cyclooctane")
    study = variscope.analyse(points)
    result = study.result("geometry")
    assert (result.dimension, result.reach, result.degree_status) == (2, 0, "at least")
    locus = points[study.result("singular").type == SINGULAR]
    assert connected_components(cdist(locus, locus) < 0.3)[0] == 2
    assert list(variscope.barcode(locus, max_degree=1).betti) == [2, 2]


def test_a_curve_of_too_few_points_to_trace_gets_an_answer():
    random = np.random.default_rng(0)
    circle = np.repeat(noisy(random, sphere(random, 38, 1), 0.02), 2, axis=0)
    result = variscope.singularities(circle, equation_settings={"degree": 1})
    assert not result.singular_points and result.support != "strong"


@pytest.mark.parametrize("gap", [0, 0.08])
def test_strands_that_pass_each_other_do_not_cross(gap):
    random = np.random.default_rng(0)
    t = random.uniform(0, 2 * np.pi, 500)
    eight = np.c_[np.cos(t), 0.6 * np.sinh(np.sin(2 * t)), gap / 2 * np.sin(t)]
    result = variscope.singularities(noisy(random, eight, 0.002), equation_settings={"degree": 1})
    assert len(result.loci) == (gap == 0)


def test_a_doubtful_tracing_leaves_a_sparse_knot_smooth(reference_folder):
    result = variscope.singularities(
        variscope.read(reference_folder / "measured/NoisyTrefoil180.txt")
    )
    assert (result.singular_points, result.support) == (0, "weak")


def test_a_cusp_without_equations_is_no_boundary():
    random = np.random.default_rng(0)
    turn = random.uniform(0, 2 * np.pi, 1500)
    radius = (1 - np.cos(turn)) * np.exp(0.3 * np.sin(turn))
    points = radius[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    result = variscope.singularities(points + random.normal(0, 0.003, points.shape))
    assert not result.equations_used and result.summary == "1 singular point"


@pytest.mark.parametrize(("share", "answer"), [(0.92, "smooth, with a boundary"), (1, "smooth")])
def test_an_opening_narrower_than_a_neighbourhood_is_still_a_boundary(share, answer):
    turn = np.linspace(0, 2 * np.pi * share, 300, endpoint=False)
    points = np.c_[np.cos(turn), np.sin(turn)] + np.random.default_rng(0).normal(0, 0.01, (300, 2))
    assert variscope.analyse(points).findings["smoothness"].answer == answer
