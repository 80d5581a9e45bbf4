import numpy as np
import pytest
import sympy

import variscope
from variscope import Cloud, InputError, equations, example
from variscope.engine.algebra import notation
from variscope.engine.algebra.system import PolynomialSystem
from variscope.engine.analysis import run
from variscope.engine.sample import Origin, Sample
from variscope.gui.commands.listings import result_lines
from variscope.storage.export import write_csv

x1, x2, x3, x4 = sympy.symbols("x1:5")
RING = example("circle", n=300).points
A, B = RING.T


def rescaled(points, divisors):
    """The columns a, b, …, divided by these numbers, of a table that began with a clock."""
    names = tuple("abc"[: len(divisors)])
    origin = Origin(({},), "", ("time", *names), dict(zip(names, divisors, strict=True)))
    return Sample(Cloud(points / divisors, names), origin=origin)


@pytest.mark.parametrize(
    ("points", "wanted"),
    [
        (RING * [1, 1000], [x2**2 + x3**2 / 10**6 - 1]),
        (RING * [2, 6] + [1000, -7], [9 * (x2 - 1000) ** 2 + (x3 + 7) ** 2 - 36]),
        (RING * [1e-9, 1e12], [x2**2 + x3**2 / 10**42 - sympy.Rational(1, 10**18)]),
        (np.c_[A, 3 * B, 500 * A + 3], [500 * x2 - x4 + 3, 9 * x2**2 + x3**2 - 9]),
    ],
)
@pytest.mark.parametrize("noise", [0, 0.001])
def test_fractions_are_in_the_users_units(points, wanted, noise):
    spread = points.std(axis=0)
    points = points + noise * spread * np.random.default_rng(100).normal(size=points.shape)
    sample = rescaled(points, spread)
    result = run(sample, "equations", {})
    assert [p.as_expr() for p in result.polynomials] == list(map(sympy.expand, wanted))
    assert PolynomialSystem.of(result).distances(sample.cloud.points).max() < 5 * noise + 1e-11
    assert [each["residual"] for each in result.equations] == pytest.approx(
        [noise] * len(wanted), rel=0.3, abs=1e-11
    )


@pytest.mark.parametrize("basis", ["row-echelon", "qr", "svd"])
def test_decimals_vanish_on_the_table_as_printed(basis):
    points = RING @ [[np.pi, 700 * np.e], [0.3, -900 * 2**0.5]] + [50, 1e5]
    result = run(rescaled(points, points.std(axis=0)), "equations", {"basis": basis})
    at = sympy.lambdify([x2, x3], sympy.sympify(result.plain()["polynomials"][0]))
    assert abs(at(*points.T)).max() < 1e-9 * abs(at(50, 1e5))


def test_monomials_and_names_are_the_users():
    sample = rescaled(RING * [1, 3], np.array([0.7, 2.1]))
    result = run(sample, "equations", {"monomials": "1, a^2, x3^2"})
    assert result.variables == ["time", "a", "b"] and not result.notes
    for columns in result.variables, sample.cloud.columns:
        assert notation.write(result, columns, "text") == "9*a^2 + b^2 - 9 = 0\n"
    with pytest.raises(InputError, match="time is not a coordinate"):
        run(sample, "equations", {"monomials": "1, x1^2"})


def test_a_ring_in_unlike_units_beside_a_clock():
    cloud = Cloud(np.c_[np.arange(300) / 10, A, 1000 * B], ("time_s", "a", "b"))
    result = equations(cloud, prepare={"scales": True})
    assert [step["name"] for step in result.steps] == ["labels", "scales"]
    assert result.polynomials == [sympy.Poly(x2**2 + x3**2 / 10**6 - 1, x1, x2, x3)]


def test_new_coordinates_keep_their_names_everywhere(tmp_path):
    cloud = Cloud(np.exp(RING), ("u", "v"))
    study = variscope.analyse(cloud, prepare={"logarithm": True})
    result = study.result("equations", monomials="1, log u^2, x2^2")
    assert "prepared coordinates" in result.notes[-1] and "log u" in result.notes[-1]
    assert result.polynomials[0].as_expr() == sympy.sympify("log_u**2 + log_v**2 - 1")
    assert "  log_u**2 + log_v**2 - 1 = 0" in result_lines(result)
    write_csv(result, cloud, tmp_path / "found.csv")
    assert "log_u**2" in (tmp_path / "found.csv").read_text()
    for columns in cloud.columns, study.cloud.columns, ():
        assert notation.typeset(result, columns)[0].startswith("(<i>log u</i>)<sup>2</sup>")
        written = {name: notation.write(result, columns, name) for name in notation.FORMATS}
        assert "log_u**2" in written.pop("sympy")
        assert all("log u" in text and "x1" not in text for text in written.values())


@pytest.mark.parametrize("names", [("2θ", "b"), ("a b", "a-b"), ("lambda", "b")])
def test_names_that_are_no_symbols_are_numbered_apart_from_the_columns(names):
    result = equations(Cloud(RING * 2, names), prepare={"unit-rows": True})
    assert result.plain()["polynomials"] == ["y1**2 + y2**2 - 1"]
    assert "would hold for any data" in result.notes[-1]
