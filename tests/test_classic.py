import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import variscope
from variscope import Cloud, InputError, local_dimension

plain_anova = runpy.run_path(Path(__file__).with_name("plain_diagrams.py"))["plain_anova"]
METHODS = ["pca", "mle", "anova", "mom", "tle"]
POINTS = variscope.example("so3", n=250, noise=0.05).points


def plain_tle(offsets):
    offsets = offsets / np.linalg.norm(offsets[-1])
    logs = list(np.log(np.linalg.norm(offsets, axis=1)))
    for i, u in enumerate(offsets):
        for v in np.delete(offsets, i, axis=0):
            roots = [np.roots([1 - u @ u, 2 * u @ (u - t), -(u - t) @ (u - t)]) for t in (v, -v)]
            logs.append(np.mean([np.log(r[r > 0].min()) for r in roots]))
    return -1 / np.mean(logs)


def plain(method, offsets):
    lengths = np.linalg.norm(offsets, axis=1)
    variances = np.linalg.eigvalsh(np.cov(offsets.T))
    return {
        "pca": lambda: np.sum(variances > 0.05 * variances[-1]),
        "mle": lambda: 1 / np.mean(np.log(lengths[-1] / lengths[:-1])),
        "anova": lambda: plain_anova(offsets, offsets.shape[1]),
        "mom": lambda: lengths.mean() / (lengths[-1] - lengths.mean()),
        "tle": lambda: plain_tle(offsets),
    }[method]()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [5, 35])
def test_values_follow_the_definitions(method, count):
    found = local_dimension(POINTS, method, neighbors=count).dimension
    for row in range(3 if method == "tle" else len(POINTS)):
        offsets = POINTS - POINTS[row]
        near = np.linalg.norm(offsets, axis=1).argsort()[1 : count + 1]
        assert found[row] == pytest.approx(plain(method, offsets[near]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["mle", "mom", "tle"])
def test_values_equal_scikit_dimensions(method):
    skdim = pytest.importorskip("skdim")
    expected = getattr(skdim.id, method.upper())().fit(POINTS).dimension_pw_
    np.testing.assert_allclose(local_dimension(POINTS, method).dimension, expected, rtol=1e-8)


@pytest.mark.parametrize("method", METHODS)
def test_form_of_the_data_changes_nothing(method):
    expected = local_dimension(POINTS, method).dimension
    for changed in (
        POINTS * 1e-9,
        POINTS * 1e9,
        np.pad(POINTS, ((0, 0), (0, 300)), constant_values=7),
        np.vstack([POINTS, np.repeat(POINTS[:3], 150, axis=0)]),
        np.vstack([POINTS, np.full(9, 1e12)]),
        Cloud(cdist(*[POINTS[np.arange(260) % 250]] * 2), is_distance_matrix=True),
    ):
        found = local_dimension(changed, method).dimension
        np.testing.assert_allclose(found[:250], expected, rtol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_projective_rows_may_be_rescaled_and_repeated(method):
    points = variscope.example("rank-one", n=1000).points
    rows, factors = np.arange(1500) % 1000, np.random.default_rng(0).normal(size=(1500, 1))
    expected = local_dimension(points, method, projective=True).dimension
    found = local_dimension(points[rows] * factors, method, projective=True).dimension
    np.testing.assert_allclose(found, expected[rows], rtol=1e-6)
    assert np.median(found) == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "points",
    [np.eye(2), np.eye(3), np.arange(9), np.indices((7, 7)).reshape(2, -1).T / 10, [0, 1e-200, 1]],
    ids=["two", "three", "line", "lattice", "underflow"],
)
def test_tiny_and_tied_samples_give_no_infinity(method, points):
    result = local_dimension(points, method, neighbors=4)
    assert not (result.dimension > 1000).any()
    assert not (result.dimension <= 0).any()
    assert np.isnan(result.dimension).any() == any("no estimate" in note for note in result.notes)


def test_too_few_neighbours_are_refused():
    with pytest.raises(InputError, match="neighbors must be a whole number at least 2"):
        local_dimension(POINTS, "mle", neighbors=1)
