"""Whether equations are all there are, and whether they are equations at all."""

import json
import re
import shutil

import numpy as np
import pytest
import sympy
import variety_truths
from scorecard import random_varieties
from test_equations_shapes import degrees, noisy, torus

import variscope
from variscope import analyse, equations, example
from variscope.engine.algebra.fitting import spans
from variscope.engine.algebra.hilbert import hilbert_degree
from variscope.engine.algebra.system import PolynomialSystem

RANDOM = np.random.default_rng(0)
ANGLES = RANDOM.uniform(0, 2 * np.pi, 500)
TURN = np.linalg.qr(RANDOM.normal(size=(4, 4)))[0]
CURVE = np.c_[np.cos(ANGLES), np.sin(ANGLES), np.cos(2 * ANGLES), np.sin(2 * ANGLES)]


def monomial_curve(*powers):
    c, s = np.cos(ANGLES), np.sin(ANGLES)
    return np.column_stack([c ** (max(powers) - k) * s**k for k in powers])


def grid(across, along):
    return (np.mgrid[:across, :along].reshape(2, -1).T * 2 * np.pi / [across, along]).T


def globe(meridians, parallels):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, meridians), np.linspace(0, np.pi, parallels))
    return torus(0, 1, u.ravel(), v.ravel() - np.pi / 2)


@pytest.mark.parametrize("degree", ["auto", 3])
def test_the_search_goes_on_until_no_other_component_is_left(degree):
    result = equations(monomial_curve(0, 1, 2, 4, 5), projective=True, degree=degree)
    x3, x4, x5 = sympy.symbols("x3:6")
    assert [each.total_degree() for each in result.polynomials] == [2, 2, 2, 2, 3]
    assert result.polynomials[-1].as_expr() in (x3 * x5**2 - x4**3, x4**3 - x3 * x5**2)


def test_equations_that_may_be_incomplete_make_nothing_sure():
    quintic = monomial_curve(0, 1, 2, 4, 5)
    assert equations(quintic, projective=True).standing == "confirmed"
    for parameters in {"degree": 2}, {"max_monomials": 20}:
        result = equations(quintic, projective=True, **parameters)
        assert result.complete and result.standing == "confirmed near the sample"
    study = analyse(quintic, projective=True)
    found = study.findings_from({"equations": result, "geometry": study.result("geometry")})
    assert [found[key].sureness for key in ("equations", "degree", "reach")] == ["likely"] * 3
    assert "More equations may exist" in found["equations"].text


def test_fractions_show_an_equation_that_the_noise_hides():
    result = equations(noisy(example("klein-bottle", n=2000, seed=1).points, 0.003))
    assert [row["degree"] for row in result.equations] == [3, 3, 3, 4]
    assert all(each.domain.is_Exact for each in result.polynomials)


@pytest.mark.parametrize("number", [0, 3, 6, 11])
def test_random_varieties_get_singulars_generators_and_they_vanish_as_printed(number):
    case = list(random_varieties.cases(1))[number]
    points = case.data[:400] / np.linalg.norm(case.data[:400], axis=1, keepdims=True)
    result = equations(points, projective=True)
    assert [each.total_degree() for each in result.polynomials] == case.truth["equations"]
    assert result.dimension == case.truth["dimension"]
    for each in result.polynomials:
        assert each.is_homogeneous
        values = (points[:, None] ** each.monoms()).prod(axis=2) @ np.array(each.coeffs(), float)
        assert np.abs(values).max() < 1e-9 * float(each.max_norm())


@pytest.mark.skipif(not shutil.which("Singular"), reason="needs Singular")
def test_the_stored_truths_are_those_of_the_varieties_drawn():
    stored = json.loads(random_varieties.TRUTHS.read_text())
    for name, parts in list(random_varieties.drawn(1))[1:5]:
        assert variety_truths.truth(parts) == stored[f"1/{name}"]


@pytest.mark.parametrize(
    ("points", "wanted"),
    [(torus(2, 0.8, *grid(16, 14)), [4]), (globe(60, 40), [2])],
    ids=["torus", "sphere"],
)
def test_a_grid_is_not_taken_for_its_lines(points, wanted):
    result = equations(points)
    assert [row["degree"] for row in result.equations] == wanted
    assert result.standing == "confirmed" and result.dimension == 2


def test_an_approximation_makes_nothing_sure():
    findings = analyse(noisy(np.c_[ANGLES / 4, np.exp(ANGLES / 4)], 0.002), prepare=False).findings
    assert "fits to within the noise" in findings["equations"].text
    assert "times less noise would tell" in findings["equations"].text
    assert findings["equations"].sureness == findings["degree"].sureness == "unsure"
    assert findings["reach"].sureness != "sure"


@pytest.mark.parametrize(
    "points",
    [np.c_[ANGLES, np.sin(ANGLES)], CURVE[:, :2] / np.linalg.norm(CURVE[:, :2], 3, 1, True)],
    ids=["sine", "superellipse"],
)
def test_what_is_more_likely_an_approximation_is_no_answer_and_has_no_degree(points):
    findings = analyse(noisy(points, 0.002), prepare=False).findings
    assert "fits to within the noise" in findings["equations"].text
    assert (findings["equations"].value, findings["equations"].sureness) == ([], "unsure")
    assert findings["degree"].value is None and findings["reach"].sureness != "sure"


def test_a_crossing_vouches_for_a_noisy_equation():
    findings = analyse(noisy(CURVE[:, [0, 3]] * np.pi @ TURN[:2, :2], 0.01), prepare=False).findings
    assert (findings["equations"].value, findings["degree"].value) == ([4], 4)


def test_a_conic_through_one_noisy_patch_is_never_sure():
    t = ANGLES / 2 - np.pi / 2
    found = analyse(noisy(np.c_[t, np.cosh(t)], 0.001), prepare=False).findings["equations"]
    assert found.value == [2] and found.sureness != "sure"


def test_a_noisy_ellipse_is_confirmed_without_fractions():
    result = equations(noisy(CURVE[:, :2] @ TURN[:2, :2] * np.pi, 0.002))
    assert result.standing == "confirmed" and result.polynomials[0].domain.is_RR


def test_the_dimension_follows_the_equations_on_a_sparse_sample():
    found = analyse(example("forty-points")).findings["dimension"]
    assert (found.value, found.evidence) == (4, "equations") and found.sureness != "unsure"


def test_inexact_surplus_equations_have_a_degree():
    result = equations(noisy(CURVE @ TURN * np.pi, 0.005))
    assert result.summary == "6 quadrics" and not result.exact
    assert hilbert_degree(PolynomialSystem.of(result), 1, RANDOM) == 4
    assert variscope.geometry(noisy(CURVE @ TURN * np.pi, 0.005)).degree == 4


def test_the_search_survives_a_factorisation_that_does_not_converge(monkeypatch):
    plain = spans.factorise

    def failing(function, *arguments):
        if function is np.linalg.svd:
            raise np.linalg.LinAlgError("SVD did not converge")
        return plain(function, *arguments)

    monkeypatch.setattr(spans, "factorise", failing)
    assert degrees(CURVE) == [2] * 6


def wide_table(rows=400):
    points = np.random.default_rng(0).normal(size=(rows, 130))
    points[:, -10:] = 0
    points[range(6), range(-6, 0)] = 3
    return points


def test_a_wide_table_gets_its_constant_columns_without_a_search():
    points = wide_table()
    points[:, 120] = 2.5
    result = equations(points, prepare=False)
    x = sympy.symbols("x121:125")
    assert [each.as_expr() for each in result.polynomials] == [x[0] - sympy.Rational(5, 2), *x[1:]]
    assert "local" not in result.sources and "8,128 monomials" in result.advice
    assert PolynomialSystem.of(result).distances(points).max() < 1e-12
    assert equations(wide_table(100), prepare=False).points_needed > 127


@pytest.mark.parametrize("digits", [15, 2])
def test_a_wide_table_keeps_a_relation_between_its_columns(digits):
    points = wide_table()
    points[:, 0] = points[:, 1] + points[:, 2]
    found = equations(points.round(digits), prepare=False).plain()["polynomials"]
    assert set(found) == {"x1 - x2 - x3", "x121", "x122", "x123", "x124"}


def test_no_equation_is_as_sure_as_the_degrees_that_were_seen_to_miss():
    curve = np.exp(ANGLES / 4)[:, None] * CURVE[:, 2:]
    exact, fine, rough = (analyse(noisy(curve, s)).findings["equations"] for s in (0, 0.001, 0.02))
    assert (exact.value, exact.sureness) == ([], "sure") and "degree up to" in exact.text
    assert (fine.value, fine.sureness) == ([], "likely")
    assert rough.sureness == "unsure" and re.search(r"\d.* noise", rough.text)


def test_a_degree_whose_equation_hides_in_the_noise_is_not_ruled_out():
    t = 1.3 * (ANGLES / np.pi - 1)
    assert equations(noisy(np.c_[t**2, t**3 - t] @ TURN[:2, :2], 0.02)).ruled_out < 3


def test_a_few_points_of_a_folded_curve_are_no_sure_solid():
    t = ANGLES[:120]
    findings = analyse(np.c_[np.cos(5 * t), np.sin(7 * t + 1)], prepare=False).findings
    assert "sure" not in (findings["equations"].sureness, findings["degree"].sureness)


@pytest.mark.parametrize("kind", ["heavy noise", "rounding"])
def test_a_flat_is_found_by_its_level_noise(kind):
    random = np.random.default_rng(0)
    angles = random.uniform(0, 2 * np.pi, 1500)
    points = np.c_[np.cos(angles), np.sin(angles)] @ np.linalg.qr(random.normal(size=(20, 2))).Q.T
    if kind == "rounding":
        assert degrees(points.round(2) * np.e + np.pi, prepare=False) == [1] * 18 + [2]
    else:
        points = points[:400] + random.normal(0, 0.1, (400, 20))
        assert degrees(points, prepare=False)[:18] == [1] * 18


def test_a_rounded_mesh_keeps_the_equations_past_its_first_degree(reference_folder):
    points = variscope.read(reference_folder / "measured" / "Kl.off").points[::3]
    assert equations(points).summary == "6 quartics and 12 quintics"


def test_a_solid_in_a_noisy_flat_is_sure():
    solid = np.c_[RANDOM.random((600, 3)), np.zeros((600, 5))]
    found = analyse(noisy(solid, 0.015), prepare=False).findings["equations"]
    assert (found.value, found.sureness) == ([1] * 5, "sure")
