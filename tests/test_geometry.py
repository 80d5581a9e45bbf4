from math import inf, pi, sqrt

import numpy as np
import pytest

import variscope
from variscope.engine.algebra.monodromy import WitnessSet, find_components
from variscope.engine.algebra.system import PolynomialSystem
from variscope.engine.algebra.tracking import Tracker
from variscope.engine.geometry.pairs import tightest_pair
from variscope.engine.geometry.sheets import Sheet
from variscope.engine.geometry.triangles import triangulated_area
from variscope.engine.space.spaces import Euclidean
from variscope.storage.study import forget_recent_samples


def sphere(random, count, dimension):
    points = random.normal(size=(count, dimension + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def noisy(random, points, noise):
    return points + random.uniform(-noise, noise, points.shape)


def turned(random, points):
    return points @ np.linalg.qr(random.normal(size=(points.shape[1],) * 2)).Q


def twisted_cubic(random):
    return turned(random, random.uniform(-1, 1, (600, 1)) ** [1, 2, 3])


def degrees(result):
    return [(row["dimension"], row["degree"]) for row in result.components]


def tracker_and_points(name, projective=False):
    cloud = variscope.example(name, n=1000)
    system = PolynomialSystem.of(variscope.equations(cloud, projective=projective))
    points = cloud.points
    if projective:
        points = points / np.linalg.norm(points, axis=1, keepdims=True)
    return system, Tracker(system), system.to_local(points)


@pytest.mark.parametrize(
    "name, projective, dimension, degree",
    [
        ("circle", False, 1, 2),
        ("rank-one", True, 3, 3),
        ("trott", False, 1, 4),
        ("rank-two", True, 9, 6),
        ("so3", False, 3, 8),
    ],
)
def test_monodromy_finds_the_degree_from_one_point(name, projective, dimension, degree):
    _, tracker, points = tracker_and_points(name, projective)
    for seed in range(2):
        random = np.random.default_rng(seed)
        found = find_components(tracker, points, np.array([seed]), dimension, 0, 20, random)
        assert [each[:3] for each in found] == [(degree, True, 1)]


def test_witness_points_are_distinct_zeros_of_the_equations():
    system, tracker, points = tracker_and_points("trott")
    witnesses = WitnessSet(tracker, 1, 1e-8, np.random.default_rng(0))
    assert set(witnesses.admit(tracker.lift(points[:100]))) == {0, 1, 2, 3}
    affine = witnesses.points[:, :2] / witnesses.points[:, 2:]
    np.testing.assert_allclose(system.values(affine), 0, atol=1e-9)


@pytest.mark.parametrize(
    "name, noise, projective, dimension, degree, reach, volume",
    [
        ("circle", 0, False, 1, 2, 1, 2 * pi),
        ("sphere", 0.002, False, 2, 2, 1, 4 * pi),
        ("trott", 0.002, False, 1, 4, 0.0171, 8.048),
        ("so3", 0, False, 3, 8, sqrt(2), 16 * sqrt(2) * pi**2),
        ("rank-one", 0.002, True, 3, 3, pi / 4, 2 * pi**2),
    ],
)
def test_known_varieties(name, noise, projective, dimension, degree, reach, volume):
    cloud = variscope.example(name, n=1000, noise=noise)
    result = variscope.geometry(cloud, projective=projective)
    assert (result.dimension, result.degree, result.degree_status) == (dimension, degree, "certain")
    assert result.reach == pytest.approx(reach, rel=0.05)
    assert result.volume == pytest.approx(volume, rel=0.03)
    assert result.volume_interval[0] <= volume <= result.volume_interval[1]


def test_uneven_sampling_biases_nothing():
    cloud = variscope.example("torus", n=5000, noise=0.01)
    points, truth = cloud.points, cloud.truth["euclidean"]
    along = (points[:, 0] - points[:, 0].min()) / np.ptp(points[:, 0])
    result = variscope.geometry(points[np.random.default_rng(9).random(5000) < np.exp(-3 * along)])
    assert result.degree == 4
    assert result.reach == pytest.approx(truth["reach"], rel=0.05)
    assert result.volume == pytest.approx(truth["volume"], rel=0.02)


def test_each_component_has_its_degree_and_its_points():
    points = variscope.example("so3", n=900).points.copy()
    points[:300] *= -1
    result = variscope.geometry(points)
    assert (result.degree, degrees(result)) == (16, [(3, 8), (3, 8)])
    assert [row["points"] for row in result.components] == pytest.approx([600, 300], abs=36)


def test_a_component_without_points_does_not_count():
    # Three cubics cut out the Klein bottle and a plane that crosses it.
    result = variscope.geometry(variscope.example("klein-bottle", n=2000, noise=0.003))
    assert degrees(result) == [(2, 6)]
    assert result.reach == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("noise", [0, 0.01])
def test_parts_of_different_dimensions(noise):
    random = np.random.default_rng(0)
    circle = np.c_[sphere(random, 600, 1) + np.array([pi, 0]), np.zeros(600)]
    points = turned(random, np.r_[sphere(random, 900, 2), circle])
    result = variscope.geometry(noisy(random, points, noise))
    assert (result.dimension, degrees(result)) == (2, [(2, 2), (1, 2)])
    assert result.reach == pytest.approx((pi - 2) / 2, rel=0.05)
    assert result.volume == pytest.approx(4 * pi, rel=0.02)


@pytest.mark.parametrize("noise, allowed", [(0, {3}), (1e-4, {3}), (0.02, {3, None})])
def test_inexact_surplus_equations_never_give_a_false_degree(noise, allowed):
    random = np.random.default_rng(0)
    result = variscope.geometry(noisy(random, twisted_cubic(random), noise))
    assert result.degree in allowed
    assert (result.degree_status == "unknown") == (result.degree is None)


def test_out_of_time_the_degree_is_a_lower_bound_that_repeats():
    cloud = variscope.example("so3", n=300)
    first = variscope.geometry(cloud, degree_time=1e-4)
    forget_recent_samples()
    second = variscope.geometry(cloud, degree_time=1e-4)
    assert first.degree_status == "at least"
    assert 1 <= first.degree <= 8
    assert "at least" in first.summary
    assert first.plain() == second.plain()


def test_without_equations_the_tangent_spaces_are_estimated():
    random = np.random.default_rng(0)
    angles = random.uniform(0, 6 * pi, 1500)
    helix = noisy(random, np.c_[np.cos(angles), np.sin(angles), 0.1 * angles], 0.005)
    result = variscope.geometry(helix)
    assert (result.dimension, result.degree, result.degree_status) == (1, None, "unknown")
    assert "equations" in result.degree_reason
    assert result.reach == pytest.approx(0.1 * pi, rel=0.03)
    assert result.volume == pytest.approx(6 * pi * sqrt(1.01), rel=0.01)
    assert np.linalg.norm(np.subtract(*helix[result.reach_pair])) == pytest.approx(
        0.2 * pi, rel=0.1
    )


def test_a_crossing_has_reach_zero():
    random = np.random.default_rng(0)
    points = sphere(random, 1000, 1) + np.resize([[0, 0], [0.9, 0.3]], (1000, 2))
    result = variscope.geometry(noisy(random, points, 0.01))
    assert (result.degree, result.reach) == (4, 0)
    # Both rows are near a crossing, and so near both circles.
    assert np.linalg.norm(points[result.reach_pair], axis=1) == pytest.approx([1, 1], abs=0.05)


def test_touching_parts_have_reach_zero():
    assert variscope.geometry(variscope.example("circle-and-sphere")).reach == 0


@pytest.mark.parametrize(
    "points, volume",
    [
        (np.random.default_rng(0).random((1500, 2)), 1),
        (np.random.default_rng(0).random((1500, 3)), 1),
        (np.indices((30, 30)).reshape(2, -1).T, 29**2),
        (np.random.default_rng(0).random((300, 1)) * [2, 3, 6], 7),
    ],
    ids=["square", "cube", "lattice", "segment"],
)
def test_flat_shapes_have_infinite_reach_and_stop_at_their_boundary(points, volume):
    result = variscope.geometry(points)
    assert (result.reach, len(result.reach_pair)) == (inf, 0)
    assert result.volume == pytest.approx(volume, rel=0.04)


@pytest.mark.parametrize("scale, offset", [(1e-9, 0), (1e9, 0), (10, 1e9)])
def test_lengths_follow_the_units(scale, offset):
    random = np.random.default_rng(0)
    result = variscope.geometry(turned(random, sphere(random, 400, 1) * [2, 1]) * scale + offset)
    assert result.degree == 2
    assert result.reach == pytest.approx(0.5 * scale, rel=1e-3)
    assert result.volume == pytest.approx(9.6884 * scale, rel=1e-3)


def test_repeats_and_outliers_are_left_out():
    random = np.random.default_rng(0)
    points = np.r_[
        [[1e7, 0]], np.repeat(sphere(random, 300, 1), 3, axis=0), random.normal(size=(9, 2))
    ]
    result = variscope.geometry(points)
    assert (result.degree, result.reach, result.volume) == pytest.approx((2, 1, 2 * pi), rel=1e-3)


def test_the_tightest_pair_follows_its_definition():
    random = np.random.default_rng(0)
    places, tangents = (
        random.normal(size=(30, 4)),
        np.linalg.qr(random.normal(size=(30, 4, 2))).Q.mT,
    )
    radii = {
        (i, j): (u - v) @ (u - v) / (2 * np.linalg.norm(u - v - frame.T @ frame @ (u - v)))
        for i, (v, frame) in enumerate(zip(places, tangents, strict=True))
        for j, u in enumerate(places)
        if i != j
    }
    zeros = np.zeros(30)
    radius, *pair = tightest_pair(Sheet(places, tangents, *[zeros] * 3), places, zeros, False)
    assert tuple(pair) == min(radii, key=radii.get)
    assert radius == pytest.approx(min(radii.values()))


@pytest.mark.parametrize("shape", [(2, 2), (3, 1), (20, 100)])
def test_too_few_points_give_no_measures(shape):
    result = variscope.geometry(np.random.default_rng(0).normal(size=shape))
    assert (result.degree, result.reach, result.volume) == (None, None, None)
    assert result.notes


def test_too_few_published_matrices_say_how_many_are_needed(published):
    result = variscope.geometry(published("rank_two_3x4"))
    assert result.degree is None
    assert "needs at least" in result.degree_reason


@pytest.mark.parametrize("name", ["cantor", "koch"])
def test_a_fractal_is_not_measured_as_if_it_were_smooth(name):
    cloud = variscope.example(name, n=2000)
    result = variscope.geometry(cloud)
    assert result.dimension == pytest.approx(cloud.truth["euclidean"]["dimension"], abs=0.06)
    assert (result.degree, result.reach, result.volume) == (None, None, None)
    assert "fractal" in variscope.singularities(cloud).summary


def wavy_loop(count, noise):
    """A loop that is not algebraic, and its reach from the curvature of a polar curve."""
    random, grid = np.random.default_rng(0), np.linspace(0, 2 * pi, 2001)
    radius, slope, bend = np.exp(0.2 * np.cos(3 * grid)), -0.6 * np.sin(3 * grid), np.cos(3 * grid)
    curvature = (1 + slope**2 + 1.8 * bend) / (radius * (1 + slope**2) ** 1.5)
    angles = random.uniform(0, 2 * pi, count)
    points = np.exp(0.2 * np.cos(3 * angles))[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return points + random.normal(0, noise, points.shape), 1 / np.abs(curvature).max()


def findings_without_equations(points):
    study, none = variscope.analyse(points, prepare=False), {"degree": 1}
    results = {
        kind: study.result(kind, equation_settings=none) for kind in ("geometry", "singular")
    }
    return study.findings_from(results | {"dimension": study.result("dimension")})


def test_a_noisy_bend_is_measured_and_its_interval_grows_with_the_noise():
    points, truth = wavy_loop(2000, 0.002)
    samples = points, wavy_loop(400, 0.02)[0]
    clear, blurred = (findings_without_equations(each)["reach"] for each in samples)
    assert clear.value == pytest.approx(truth, rel=0.04)
    for each in samples:
        result = variscope.geometry(each, equation_settings={"degree": 1}, prepare=False)
        assert result.reach_interval[0] < truth < result.reach_interval[1]
    assert blurred.sureness == "unsure"
    assert "points" in blurred.remark


@pytest.mark.parametrize("count, error", [(700, 0.1), (2500, 0.04)])
def test_the_interval_of_a_creased_surface_holds_its_area(count, error):
    points = sphere(np.random.default_rng(0), count, 2)
    cube = points / np.abs(points).max(axis=1, keepdims=True)
    area = findings_without_equations(cube)["volume"]
    assert area.value == pytest.approx(24, rel=error)
    assert area.interval[0] < 24 < area.interval[1]


def test_triangles_tile_a_grid_once():
    grid = np.c_[np.indices((20, 20)).reshape(2, -1).T, np.zeros(400)]
    area, _ = triangulated_area(Euclidean(grid), np.random.default_rng(0))
    assert area == pytest.approx(19**2, rel=0.01)


@pytest.mark.parametrize("rounding, is_smooth", [(0, False), (0.3, True)])
def test_a_blunt_corner_under_noise_is_told_from_a_bend(rounding, is_smooth):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 1500)
    points = np.c_[x, 0.3 * np.hypot(x, rounding)] + random.normal(0, 0.01, (1500, 2))
    found = findings_without_equations(points)
    assert (found["smoothness"].value, found["reach"].value > 0) == (is_smooth, is_smooth)


def test_both_faces_of_a_thin_wing_count():
    random = np.random.default_rng(0)
    x, y = random.uniform(-1, 1, (2, 600))
    area = findings_without_equations(
        np.c_[np.cos(x), np.sin(x), y] * random.choice([1, 1.01], (600, 1))
    )["volume"]
    assert area.value == pytest.approx(8, rel=0.05)
    assert area.interval[0] < 4 and area.sureness == "unsure"


def test_small_holes_do_not_count_as_area():
    points = np.random.default_rng(0).random((2000, 2))
    result = variscope.geometry(points[np.hypot(*(2 * points % 1 - 0.5).T) > 0.2])
    assert result.volume == pytest.approx(1 - 0.04 * pi, rel=0.04)


def test_a_crease_that_noise_hides_is_not_surely_smooth():
    random = np.random.default_rng(0)
    x, y = random.uniform(-1, 1, (2, 1500))
    found = findings_without_equations(
        np.c_[x, y, 0.5 * abs(x)] + random.normal(0, 0.02, (1500, 3))
    )
    assert found["smoothness"].value is False or found["smoothness"].sureness != "sure"
    assert found["reach"].value == 0 or found["reach"].sureness != "sure"


def test_a_cloud_of_high_dimension_is_told_why_nothing_is_measured():
    findings = variscope.analyse(np.random.default_rng(0).normal(size=(400, 30))).findings
    for key in "smoothness", "reach", "volume":
        assert findings[key].value is None
        assert "up to dimension 8" in findings[key].remark


def test_a_torus_on_a_coarse_grid_has_no_boundary():
    u, v = np.indices((16, 14)).reshape(2, -1) * 2 * pi / np.array([[16], [14]])
    radius = 2 + 0.8 * np.cos(v)
    points = np.c_[radius * np.cos(u), radius * np.sin(u), 0.8 * np.sin(v)]
    assert variscope.singularities(points).summary == "smooth"
