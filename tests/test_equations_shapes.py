"""Many varieties, as they come in practice: rounded, noisy, on grids and with outliers."""

import numpy as np
import pytest
import sympy

from variscope import equations, example, local_dimension

x1, x2 = sympy.symbols("x1:3")
RANDOM = np.random.default_rng(0)
U, V = RANDOM.uniform(0, 2 * np.pi, (2, 600))
T = U / np.pi - 1
HALF = np.arange(600) % 2
FRAMES = np.linalg.qr(RANDOM.normal(size=(600, 4, 2)))[0] * RANDOM.choice([-1, 1], (600, 1, 2))


def degrees(points, **parameters):
    return [row["degree"] for row in equations(points, **parameters).equations]


def noisy(points, share, seed=0):
    deviation = share * np.ptp(points, axis=0).max()
    return points + np.random.default_rng(100 + seed).normal(0, deviation, points.shape)


def torus(ring, tube, u, v):
    radius = ring + tube * np.cos(v)
    return np.c_[radius * np.cos(u), radius * np.sin(u), tube * np.sin(v)]


def veronese(vectors):
    i, j = np.triu_indices(vectors.shape[1])
    return vectors[:, i] * vectors[:, j]


def pluecker(frames):
    i, j = np.triu_indices(frames.shape[1], 1)
    return frames[:, i, 0] * frames[:, j, 1] - frames[:, j, 0] * frames[:, i, 1]


VARIETIES = {
    "Veronese": (veronese(example("sphere", n=600).points), [1] + [2] * 6),
    "O(3)": (example("so3", n=600).points * (2 * HALF - 1)[:, None], [2] * 11),
    "Stiefel": (FRAMES.reshape(-1, 8), [2] * 3),
    "Grassmann": (pluecker(FRAMES), [2] * 2),
    "nodal cubic": (np.c_[2 * T**2 - 1, 2 * T**3 - T], [3]),
    "cone": (np.c_[T * np.cos(V), T * np.sin(V), T], [2]),
    "skew lines": (np.c_[T * HALF, T * (1 - HALF), HALF], [2] * 4),
}


@pytest.mark.parametrize("name", VARIETIES)
def test_varieties_rounded_and_noisy_in_odd_units(name):
    points, wanted = VARIETIES[name]
    assert degrees(points.round(3)) == wanted
    assert degrees(noisy(points, 0.001) * 37.3 + 12345.6) == wanted


@pytest.mark.parametrize(("ring", "tube", "size"), [(2, 0.5, 1000), (1, 0.4, 4000)])
def test_thin_tori_with_noise_of_one_percent(ring, tube, size):
    random = np.random.default_rng(size)
    points = noisy(torus(ring, tube, *random.uniform(0, 2 * np.pi, (2, size))), 0.01)
    assert degrees(points @ np.linalg.qr(random.normal(size=(3, 3)))[0] + 5) == [4]


def test_a_union_with_noise_of_one_percent():
    assert degrees(noisy(example("circle-and-sphere", n=2000).points, 0.01)) == [3, 4]


def test_a_piece_that_is_more_precise_than_the_rest():
    points = example("circle-and-sphere", n=1200).points
    errors = np.random.default_rng(1).normal(0, 5e-4, points.shape)
    assert degrees(points * (1 + errors)) == [3, 4]
    assert degrees(points.astype(np.float32)) == [3, 4]


@pytest.mark.parametrize(("noise", "ambient"), [(0, 5), (0.01, 3), (0.05, 5)])
def test_the_one_dimensional_points_of_a_union_give_a_circle(noise, ambient):
    points = example("circle-and-sphere", n=1500, noise=noise, ambient=ambient).points
    assert degrees(points[local_dimension(points).dimension == 1]) == [1] * (ambient - 2) + [2]


def test_simple_coefficients_confirm_what_approximations_crowd():
    (graph,) = equations(np.c_[T, T**7 - T]).polynomials
    assert graph.as_expr() == x1**7 - x1 - x2
    points = np.c_[np.cos(U), np.sin(U)] * (1 - np.cos(U))[:, None]
    (cardioid,) = equations(points.round(3)).polynomials
    assert cardioid.as_expr() == sympy.expand((x1**2 + x2**2 + x1) ** 2 - x1**2 - x2**2)


@pytest.mark.parametrize(
    "rounded",
    [lambda x: x.round(3), lambda x: x.round(6), np.float32],
    ids=["3 decimals", "6 decimals", "single precision"],
)
def test_rounded_grids(rounded):
    u, v = (np.mgrid[:60, :30] * np.pi / 30).reshape(2, -1)
    assert degrees(rounded(torus(2, 1, u, 2 * v))) == [4]
    assert degrees(rounded(torus(0, 1, u, v - np.pi / 2))) == [2]


def test_rounding_does_not_split_a_flat_into_layers():
    assert degrees(np.c_[T, 2 * T + 1].round(6)) == [1]
    assert degrees(np.random.default_rng(0).dirichlet([1, 1, 1], 3000).round(2)) == [1]


def test_outliers_that_bend_a_fit_of_many_monomials():
    outliers = np.random.default_rng(0).uniform(-1, 1, (10, 12))
    assert degrees(np.vstack([example("rank-two", n=990, seed=10).points, outliers])) == [3] * 4


def test_precise_equations_overrule_those_that_take_detail_for_noise():
    ring = np.c_[np.cos(U), np.sin(U)]
    assert degrees(ring * [1, 0.003] @ [[0.6, 0.8], [-0.8, 0.6]], prepare=False) == [2]
    assert degrees(ring * (1 + 0.003 * HALF)[:, None]) == [4]


def test_fine_teeth_and_the_rim_of_a_ball_are_no_noise():
    assert degrees(np.c_[np.cos(U), np.sin(U)] * (1 + 0.01 * np.sin(40 * U))[:, None]) == []
    random = np.random.default_rng(0)
    ball = random.normal(size=(1000, 14))
    assert degrees((ball / np.linalg.norm(ball, axis=1, keepdims=True))[:, :12]) == []


def test_a_rough_polynomial_does_not_join_an_exact_one():
    u, v = np.mgrid[-1:1:15j, -1:1:15j].reshape(2, -1)
    assert degrees(np.c_[u, v, u**3 - 3 * u * v**2]) == [3]


def test_a_background_that_is_a_piece_of_its_own():
    random = np.random.default_rng(0)
    points = noisy(np.c_[T, T**2, T**3], 0.001)
    assert degrees(np.vstack([points, random.uniform(-1, 1, (110, 3))])) == [2] * 3


def test_few_points_suffice_where_the_only_noise_is_rounding(published):
    rows = np.random.default_rng(11).choice(6040, 420, replace=False)
    result = equations(published("cyclooctane")[rows])
    assert result.summary == "6 linear equations and 16 quadrics"


def test_a_quartic_that_misses_by_more_than_the_noise_is_no_equation():
    from sklearn.datasets import make_swiss_roll

    roll = make_swiss_roll(300, random_state=1)[0] / 10
    noisy = roll + np.random.default_rng(0).normal(0, 0.002, roll.shape)
    assert equations(noisy).polynomials == []
