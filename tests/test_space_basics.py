import numpy as np
import pytest
from scipy.spatial.distance import cdist

import variscope
from variscope.engine.dimension.multiscale.reduced import ReducedSample
from variscope.engine.space import lattice
from variscope.engine.space.classical_scaling import landmark_scaling
from variscope.engine.space.pca import local_pca, local_spreads
from variscope.engine.space.repeats import distinct, merge_equal, merge_within
from variscope.engine.space.spaces import Euclidean, GivenDistances, Projective

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def random():
    return np.random.default_rng(1)


def test_equal_rows_merge_into_the_first(random):
    source = random.integers(30, size=200)
    points = random.normal(size=(30, 3))[source]
    first = np.sort(np.unique(source, return_index=True)[1])
    scaled = Projective(points * random.normal(size=(200, 1)))
    for space in Euclidean(points), scaled, GivenDistances(cdist(points, points)):
        merged = merge_equal(space)
        assert merged.rows.tolist() == first.tolist()
        assert (source[merged.rows][merged.point_of] == source).all()


def test_each_row_is_merged_into_its_own_clump(random):
    source = random.integers(20, size=500)
    merged = merge_within(Euclidean(source[:, None] + random.normal(0, 1e-3, (500, 2))), 0.1)
    assert merged.space.size == 20
    assert (source[merged.rows][merged.point_of] == source).all()


@pytest.mark.parametrize(
    ("shape", "jitter"), [("sphere", 1e-9), ("sphere", 1e-3), ("sphere", 3e-3), ("circle", 1e-4)]
)
def test_jittered_pairs_count_once_everywhere(random, shape, jitter):
    points = variscope.example(shape, n=400).points.repeat(2, axis=0)
    points += random.normal(0, jitter, points.shape)
    kept = distinct(Euclidean(points)).space.size
    # A few true neighbours are as close as the pairs, and go with them.
    assert 340 <= kept <= 404
    assert ReducedSample(Euclidean(points)).size == kept
    found = variscope.global_dimension(points, "mle").dimension
    assert found == pytest.approx(2 if shape == "sphere" else 1, rel=0.15)


def test_chance_a_fractal_and_a_tiny_part_make_no_repeats(random):
    circle = variscope.example("circle", n=1000).points
    dust = random.integers(2, size=(4000, 30)) @ 3.0 ** -np.arange(30)
    segments = [random.random(size) for size in range(20, 200, 10)]
    for points in np.vstack([circle, 1e-6 * circle]), dust, *segments:
        assert distinct(Euclidean(points.reshape(len(points), -1))).repeats == 0


def test_the_clumps_of_a_thin_cantor_set_are_no_repeats(random):
    dust = random.integers(2, size=(2000, 30)) @ 10.0 ** -np.arange(30)
    assert variscope.global_dimension(dust, "mle").dimension == pytest.approx(np.log10(2), abs=0.02)


def test_a_lattice_shows_in_any_rotation(random):
    grid = 0.3 * np.indices((8, 8, 8)).reshape(3, -1).T @ np.linalg.qr(random.random((3, 3))).Q
    for points, step in (grid, 0.3), (random.random((512, 3)), 0):
        space = Euclidean(points)
        distances = space.nearest(16).distances
        assert lattice.is_evenly_spaced(space) == (step > 0)
        assert lattice.on_lattice(distances).all() == (step > 0)
        assert lattice.nearest_two_tie(distances).all() == (step > 0)
        assert np.median(lattice.lattice_step(distances)) == pytest.approx(step)


def test_the_last_digit_is_read_from_the_values(random):
    points = random.uniform(1, 2, (100, 3))
    assert lattice.last_digit(points.round(4)) == pytest.approx(1e-4)
    assert 2**-23 <= lattice.last_digit(points.astype(np.float32).astype(float)) <= 2**-22
    assert lattice.last_digit(points) < 1e-12


@pytest.mark.parametrize("width", [4, 30])
def test_local_pca_is_the_svd_of_the_kept_points(random, width):
    points, kept = random.normal(size=(5, 12, width)), random.random((5, 12)) < 0.8
    found = local_pca(points, kept, most=3)
    for own, mask, spreads, axes in zip(points, kept, found.spreads, found.axes, strict=True):
        _, values, vectors = np.linalg.svd(own[mask] - own[mask].mean(axis=0))
        np.testing.assert_allclose(spreads[:3], values[:3] / np.sqrt(mask.sum()))
        np.testing.assert_allclose(np.abs(axes @ vectors[:3].T), np.eye(3), atol=1e-9)
    np.testing.assert_allclose(local_spreads(points), local_pca(points).spreads, atol=1e-7)


def test_classical_scaling_restores_euclidean_distances(random):
    points, landmarks = random.normal(size=(60, 3)), np.arange(0, 60, 6)
    found = landmark_scaling(cdist(points, points[landmarks]), landmarks)
    assert found.shape == points.shape
    np.testing.assert_allclose(cdist(found, found), cdist(points, points), atol=1e-9)
