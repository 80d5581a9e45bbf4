import itertools

import numpy as np
import pytest
import sympy

import variscope
from variscope import InputError, equations, example
from variscope.engine.algebra.system import PolynomialSystem
from variscope.engine.analysis import run
from variscope.engine.sample import Sample
from variscope.engine.space.monomials import up_to

x1, x2, x3, x4, x5, x6 = sympy.symbols("x1:7")
CIRCLE = x1**2 + x2**2 - 6 * x1 - 10 * x2 - 66
TORUS = sympy.expand((x1**2 + x2**2 + x3**2 + 3) ** 2 - 16 * (x1**2 + x2**2))
CIRCLE_POINTS = example("circle", n=300).points * 10 + [3, 5]
T = np.random.default_rng(0).uniform(-1, 1, 800)


def expressions(result):
    return [polynomial.as_expr() for polynomial in result.polynomials]


def degrees(result):
    return [polynomial.total_degree() for polynomial in result.polynomials]


def noisy(points, deviation, seed=0):
    return points + np.random.default_rng(100 + seed).normal(0, deviation, np.shape(points))


def rotated(points, coordinates, seed=0):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(coordinates, coordinates)))[0]
    return points @ turn[: points.shape[1]]


@pytest.mark.parametrize(
    "points",
    [CIRCLE_POINTS, CIRCLE_POINTS.round(2), noisy(CIRCLE_POINTS, 0.1), CIRCLE_POINTS[:8]],
    ids=["exact", "rounded", "noisy", "eight points"],
)
def test_the_circle_has_its_integer_equation(points):
    result = equations(points)
    assert expressions(result) == [CIRCLE]
    assert result.summary == "1 quadric"


@pytest.mark.parametrize("projective", [False, True])
def test_the_forty_points_give_their_binomials(projective):
    result = equations(example("forty-points"), projective=projective)
    assert set(expressions(result)) == {x1 * x6 - x2 * x4, x1 * x3 - x4 * x5, x2 * x3 - x5 * x6}
    assert result.complete and result.exact and result.points_needed is None
    assert result.dimension == (3 if projective else 4)


def test_the_trott_curve_has_its_integer_equation():
    wanted = 144 * (x1**4 + x2**4) - 225 * (x1**2 + x2**2) + 350 * x1**2 * x2**2 + 81
    assert expressions(equations(example("trott", n=600))) == [sympy.expand(wanted)]


@pytest.mark.parametrize("unit", [sympy.Rational(1, 10**9), 10**9, sympy.Rational(1, 10**100)])
def test_any_unit(unit):
    result = equations(example("torus", n=600).points * float(unit))
    scaled = TORUS.subs({x: x / unit for x in (x1, x2, x3)}) * unit**4
    assert expressions(result) == [sympy.expand(scaled)]


@pytest.mark.parametrize("offset", [10**3, 10**9])
def test_far_from_the_origin(offset):
    moved = CIRCLE.subs({x1: x1 - offset, x2: x2 - offset})
    assert expressions(equations(CIRCLE_POINTS + offset)) == [sympy.expand(moved)]


def test_inexact_coefficients_far_from_the_origin_keep_the_shape():
    points = CIRCLE_POINTS * np.pi + 1e9
    (polynomial,) = equations(points).polynomials
    assert abs(polynomial(*map(sympy.Rational, points[0]))) < 1e-3


def test_an_irrational_coefficient_stays_a_float():
    (polynomial,) = equations(example("circle", n=200).points * np.pi).polynomials
    assert polynomial.domain.is_RR
    assert float(polynomial(0, 0)) == pytest.approx(-(np.pi**2), rel=1e-12)


def test_noise_of_one_percent():
    torus = equations(example("torus", noise=0.06))
    assert degrees(torus) == [4]
    assert torus.equations[0]["residual"] == pytest.approx(0.06 / np.sqrt(3), rel=0.15)
    rotations = equations(noisy(example("so3", n=1000).points, 0.028))
    assert degrees(rotations) == [2] * 20
    assert rotations.complete and rotations.exact


def test_inconsistent_equations_are_not_exact():
    result = equations(noisy(rotated(example("so3", n=600).points, 9), 0.01))
    assert degrees(result) == [2] * 20
    assert not result.exact


@pytest.mark.parametrize(("coordinates", "deviation"), [(7, 0), (30, 0.005), (120, 0)])
def test_rotated_into_more_coordinates(coordinates, deviation):
    points = noisy(rotated(example("sphere", n=150).points, coordinates) + 2, deviation)
    result = equations(points)
    assert [row["degree"] for row in result.equations] == [1] * (coordinates - 3) + [2]
    assert max(row["residual"] for row in result.equations) < 2 * deviation + 1e-9


def test_reported_polynomials_vanish_on_new_points():
    points = rotated(example("torus", n=900).points, 5) * 3 + 1
    for polynomial in equations(points[:800]).polynomials:
        values = sympy.lambdify(polynomial.gens, polynomial.as_expr())(*points[800:].T)
        assert np.abs(values).max() < 1e-9 * float(polynomial.max_norm())


def test_the_degree_rises_until_every_piece_is_cut_out():
    result = equations(example("circle-and-sphere", n=1200))
    assert degrees(result) == [3, 4]
    assert [row["kernel"] for row in result.kernel] == [0, 0, 1, 5]
    assert result.complete and result.dimension == 2


def test_a_small_piece_is_not_taken_for_outliers():
    plane = np.c_[T, np.roll(T, 1), 0 * T]
    line = np.c_[0 * T, 0 * T, T][:40]
    assert expressions(equations(np.vstack([plane, line]))) == [x1 * x3, x2 * x3]


@pytest.mark.parametrize(
    ("points", "wanted"),
    [
        (CIRCLE_POINTS * [1e3, 1e-3], [2]),
        (np.vstack([example("circle", n=400, seed=r).points * (1 + r / 20) for r in (0, 1)]), [4]),
        (np.c_[np.cos(T / 100), np.sin(T / 100)], [2]),
        (np.c_[T, 1 / T], [2]),
        (np.c_[T, T**2, T**3], [2, 2, 2]),
        (np.c_[CIRCLE_POINTS, np.full(300, 7.5)], [1, 2]),
        (example("trott", n=1500, noise=0.01).points, [4]),
    ],
    ids=["thin ellipse", "close circles", "arc", "hyperbola", "twisted", "constant", "ovals"],
)
def test_awkward_shapes(points, wanted):
    assert degrees(equations(points)) == wanted


@pytest.mark.parametrize(("outliers", "deviation"), [(1, 0), (150, 0), (10, 0.005), (150, 0.005)])
def test_outliers_are_left_out(outliers, deviation):
    random = np.random.default_rng(outliers)
    torus = noisy(example("torus", n=1500).points, deviation)
    result = equations(np.vstack([torus, random.uniform(-1, 1, (outliers, 3)) * [3, 3, 1]]))
    assert expressions(result) == [TORUS]
    rotations = noisy(example("so3", n=800).points, deviation)
    result = equations(np.vstack([rotations, random.uniform(-1, 1, (outliers, 9))]))
    assert degrees(result) == [2] * 20
    assert result.residual[800:].min() > result.residual[:800].max()


def test_one_very_far_outlier():
    assert expressions(equations(np.vstack([CIRCLE_POINTS, [1e100, 0]]))) == [CIRCLE]


@pytest.mark.parametrize(
    "points",
    [
        np.random.default_rng(0).uniform(size=(3000, 3)) * [10, 5, 1],
        np.random.default_rng(0).normal(size=(1000, 4)),
        np.array(list(itertools.product(range(5), repeat=3))),
        np.array(list(itertools.product(range(4), range(15), range(15)))),
        noisy(np.repeat(np.random.default_rng(0).normal(size=(8, 3)), 150, axis=0), 0.02),
        T,
        example("koch", n=1000),
        example("swiss-roll", n=1000),
        example("swiss-roll", n=1000, noise=0.2),
        np.c_[T, np.sin(np.pi * T)],
        np.c_[T, np.sin(np.pi * T)].round(3),
        np.c_[T, np.arctan(T)],
        np.c_[T, np.exp(T)],
    ],
)
def test_no_equation_is_invented(points):
    result = equations(points)
    assert result.polynomials == []
    assert result.summary == "No equations"
    assert np.isnan(result.residual).all() and result.dimension is None


def test_a_helix_has_only_its_cylinder():
    result = equations(np.c_[np.cos(9 * T), np.sin(9 * T), T])
    assert expressions(result) == [x1**2 + x2**2 - 1]
    assert not result.complete and result.dimension is None


@pytest.mark.parametrize("projective", [False, True])
def test_too_few_points_says_how_many_are_enough(projective):
    few = equations(example("rank-two", n=200), projective=projective)
    assert few.polynomials == [] and not few.complete
    assert f"degree 3 needs at least {few.points_needed}" in few.summary
    enough = equations(example("rank-two", n=few.points_needed), projective=projective)
    assert degrees(enough) == [3] * 4
    assert all(len(polynomial.terms()) == 6 for polynomial in enough.polynomials)


@pytest.mark.parametrize("jitter", [0, 1e-9])
def test_repeated_rows_confirm_nothing(jitter):
    points = np.random.default_rng(0).normal(size=(40, 9))
    result = equations(noisy(np.repeat(points, 5, axis=0), jitter))
    assert result.polynomials == [] and result.points_needed > 55


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (20, 100)])
def test_tiny_samples(shape):
    result = equations(np.random.default_rng(0).normal(size=shape))
    assert result.polynomials == [] and result.points_needed > shape[1]


def test_kernels_match_the_plain_vandermonde_matrix():
    points = example("so3", n=400).points
    result = equations(points, degree=3)
    for row in result.kernel:
        words = itertools.combinations_with_replacement(range(10), row["degree"])
        table = np.array([np.c_[points, np.ones(400)][:, word].prod(axis=1) for word in words])
        assert row["monomials"] == len(table)
        assert row["kernel"] == len(table) - np.linalg.matrix_rank(table)
    assert [row["new"] for row in result.kernel] == [0, 20, 0]


def test_projective_equations_ignore_the_rows_scales_and_order():
    points = example("rank-one", n=300).points
    random = np.random.default_rng(0)
    result = equations(points, degree=3, projective=True)
    other = equations(random.permutation(points) * random.normal(size=(300, 1)), projective=True)
    assert other.polynomials == result.polynomials
    assert [row["kernel"] for row in result.kernel] == [0, 3, 16]


def test_bases_span_the_same_space():
    points = example("so3", n=300).points
    tables = {}
    for basis in ("row-echelon", "qr", "svd"):
        terms = [p.as_dict() for p in equations(points, basis=basis).polynomials]
        words = map(tuple, up_to(9, 2).exponents)
        tables[basis] = np.array([[float(p.get(word, 0)) for p in terms] for word in words]).T
    assert np.linalg.matrix_rank(np.vstack(list(tables.values())), 1e-10) == 20
    assert tables["svd"] @ tables["svd"].T == pytest.approx(np.eye(20), abs=1e-12)


def test_own_monomials():
    cloud = variscope.Cloud(CIRCLE_POINTS, columns=("east", "far north"))
    own = "1, east, x2, east^2, far north**2"
    assert expressions(equations(cloud, monomials=own)) == [CIRCLE]
    assert equations(cloud, monomials="1, east^2, x2^2").polynomials == []
    binomial = equations(example("forty-points"), monomials=["x2*x4", "x1 x6", "x1^2"])
    assert expressions(binomial) == [x1 * x6 - x2 * x4]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"monomials": "1, x3"}, "cannot read"),
        ({"monomials": "1, x1 + x2"}, "cannot read"),
        ({"monomials": "1, x1^999"}, "highest degree"),
        ({"monomials": "x1, x1"}, "at least two"),
        ({"monomials": "1, x1", "degree": 2}, "not both"),
        ({"monomials": "1, x1", "projective": True}, "same degree"),
        ({"degree": 9, "max_monomials": 30}, "55 monomials"),
        ({"degree": 0}, "degree must be"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(InputError, match=message):
        equations(CIRCLE_POINTS, **parameters)


def test_the_tolerance_is_in_the_units_of_the_plot():
    points = example("swiss-roll", n=600)
    values = equations(points, degree=4).singular_values["4"]
    result = equations(points, tolerance=np.sqrt(values[-1] * values[-2]))
    assert degrees(result) == [4]
    found = equations(noisy(CIRCLE_POINTS, 0.1))
    assert (found.singular_values["2"] < found.thresholds["2"]).sum() == 1


def test_the_system_measures_projects_and_gives_tangents():
    points = rotated(example("sphere", n=300).points, 5) * 2
    system = PolynomialSystem.of(equations(points + 100))
    moved = points * 1.01 + 100
    assert system.distances(moved) == pytest.approx(0.02, rel=0.01)
    assert system.project(moved) == pytest.approx(points + 100, abs=1e-9)
    assert (system.local_ranks(system.to_local(moved)) == 1).all()
    along = np.einsum("pij,pj->pi", system.tangents(points + 100, 2), points)
    assert along == pytest.approx(0, abs=1e-9)


def test_jacobians_are_derivatives_at_complex_points():
    system = PolynomialSystem.of(equations(example("klein-bottle", n=600)))
    random = np.random.default_rng(0)
    place, step = random.normal(size=(2, 5, 4)) + 1j * random.normal(size=(2, 5, 4))
    slope = (system.values(place + 1e-6 * step) - system.values(place - 1e-6 * step)) / 2e-6
    jacobians = system.evaluate(place)[1]
    assert np.einsum("pkj,pj->pk", jacobians, step) == pytest.approx(slope, rel=1e-6)


def drawn(points):
    sample = Sample(variscope.Cloud(np.asarray(points)))
    return run(sample, "zero-set", {"equations": run(sample, "equations", {}).requested})


def test_the_drawn_surface_is_closed_and_has_the_right_area():
    shape = drawn(example("torus", n=2000, noise=0.02))
    a, b, c = shape.vertices[shape.triangles.T]
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(
        8 * np.pi**2, rel=0.01
    )
    volume = (a * np.cross(b, c)).sum() / 6
    assert abs(volume) == pytest.approx(4 * np.pi**2, rel=0.01)


def test_the_drawn_curve_stays_on_the_sampled_part():
    shape = drawn(np.c_[T, T**2, T**3])
    t = shape.vertices[shape.edges.ravel(), 0]
    assert shape.vertices[shape.edges.ravel()] == pytest.approx(np.c_[t, t**2, t**3], abs=1e-9)
    assert np.diff(np.sort(t)).max() < 0.01 and 1 <= np.abs(t).max() < 1.1


def test_a_union_is_drawn_as_a_curve_and_a_surface():
    shape = drawn(example("circle-and-sphere", n=1200))
    for cells, centre in ((shape.edges, [-1, 0, 0]), (shape.triangles, [1, 0, 0])):
        radii = np.linalg.norm(shape.vertices[cells] - centre, axis=2)
        assert np.quantile(np.abs(radii - 1), 0.98) < 0.01


@pytest.mark.parametrize(("name", "message"), [("so3", "two or three"), ("disk", "no equations")])
def test_what_cannot_be_drawn(name, message):
    with pytest.raises(InputError, match=message):
        drawn(example(name, n=300))
