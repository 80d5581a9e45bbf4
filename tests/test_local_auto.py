import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from variscope import Cloud, InputError, local_dimension
from variscope.engine import work
from variscope.engine.analysis import run
from variscope.engine.dimension.multiscale.tangents import tangent_spaces
from variscope.engine.sample import Sample
from variscope.engine.space.spaces import Euclidean

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def random():
    # The commonest seed: the choice of sites must not line up with data drawn from it.
    return np.random.default_rng(0)


def sphere(random, d, size):
    points = random.normal(size=(size, d + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def circles(random, d, size):
    angles = random.uniform(0, 2 * np.pi, (size, d))
    return np.c_[np.cos(angles), np.sin(angles)]


def low_rank(random, rows, columns, rank, size):
    product = random.normal(size=(size, rows, rank)) @ random.normal(size=(size, rank, columns))
    return product.reshape(size, -1)


def embed(random, points, ambient, noise):
    axes = np.linalg.qr(random.normal(size=(ambient, points.shape[1]))).Q
    return points @ axes.T + noise * random.normal(size=(len(points), ambient))


def roll(random, size):
    t = random.uniform(5, 14, size)
    return np.c_[t * np.cos(t), random.uniform(0, 20, size), t * np.sin(t)]


def helix(random, size):
    t = random.uniform(0, 50, size)
    return np.c_[np.cos(t), np.sin(t), t / 25]


def blobs(random, size):
    return random.normal(size=(size, 4)) + 7 * np.eye(4)[random.integers(3, size=size)]


def rings(random, size, inner, outer):
    return sphere(random, 1, size) * random.uniform(inner, outer, (size, 1))


def coarse_torus(across, along):
    u, v = 2 * np.pi * np.indices((across, along)).reshape(2, -1) / [[across], [along]]
    ring = 1 + 0.4 * np.cos(v)
    return np.c_[ring * np.cos(u), ring * np.sin(u), 0.4 * np.sin(v)]


def two_spheres(random, size):
    return np.c_[sphere(random, 2, size), sphere(random, 2, size)]


SHAPES = {
    "circle": (1, lambda r: embed(r, sphere(r, 1, 600), 5, 0.03)),
    "heavy noise": (1, lambda r: embed(r, sphere(r, 1, 1500), 3, 0.12)),
    "uneven noise": (2, lambda r: embed(r, sphere(r, 2, 1500), 6, np.geomspace(0.06, 0.002, 6))),
    "rounded": (2, lambda r: np.round(embed(r, sphere(r, 2, 3000), 4, 0.01), 1)),
    "helix": (1, lambda r: helix(r, 2500)),
    "roll": (2, lambda r: roll(r, 2000)),
    "ball": (3, lambda r: sphere(r, 4, 800)[:, :3]),
    "solid piled against its faces": (3, lambda r: r.random((2000, 3)) ** 1.7),
    "stretched box": (4, lambda r: embed(r, r.random((1000, 4)) * [8, 4, 2, 1], 9, 0.01)),
    "Gaussian blobs": (4, lambda r: blobs(r, 1500)),
    "six circles": (6, lambda r: embed(r, circles(r, 6, 1500), 14, 0.01)),
    "twenty dimensions": (20, lambda r: embed(r, r.random((600, 20)), 30, 0.01)),
    "sparse cone": (4, lambda r: low_rank(r, 2, 3, 1, 100)),
    "cubic cone": (8, lambda r: low_rank(r, 3, 3, 2, 600)),
    "noisy product": (4, lambda r: embed(r, two_spheres(r, 1200), 6, 0.12)),
    "noisy torus among noisy columns": (2, lambda r: embed(r, circles(r, 2, 1200), 16, 0.2)),
    "coarse grid": (2, lambda r: coarse_torus(16, 14)),
    "narrow annulus": (2, lambda r: rings(r, 1500, 0.92, 1)),
    "two layers": (2, lambda r: sphere(r, 2, 1500) * r.choice([0.7, 1], (1500, 1))),
    "more columns than rows": (3, lambda r: embed(r, sphere(r, 3, 150), 400, 0.005)),
}


@pytest.mark.parametrize("name", SHAPES)
def test_known_shapes(random, name):
    dimension, make = SHAPES[name]
    result = local_dimension(make(random))
    assert np.mean(result.dimension == dimension) > 0.95
    assert result.pieces[0]["dimension"] == dimension


def test_too_sparse_a_sample_says_so(random):
    result = local_dimension(low_rank(random, 3, 4, 2, 200))
    assert result.confidence.max() < 0.3
    assert "low confidence" in result.summary
    assert "More points" in result.notes[0]


def test_touching_parts_become_pieces(random):
    ring = np.c_[sphere(random, 1, 700), np.zeros(700)] - [2, 0, 0]
    far = sphere(random, 2, 300) / 10 + 5
    result = local_dimension(embed(random, np.r_[sphere(random, 2, 1500), ring, far], 5, 0.003))
    truth = np.repeat([2, 1, 2], [1500, 700, 300])
    assert np.mean(result.dimension == truth) > 0.97
    assert [piece["dimension"] for piece in result.pieces] == [2, 1, 2]
    for piece in result.pieces:
        assert np.sum(result.piece == piece["piece"]) == piece["size"]


@pytest.mark.parametrize("ambient", [4, 12])
def test_outliers_are_marked_and_disturb_nothing(random, ambient):
    points = embed(random, sphere(random, 2, 1600), ambient, 0.01)
    result = local_dimension(np.r_[points, random.uniform(-1.5, 1.5, (400, ambient))])
    assert np.mean(result.dimension[:1600] == 2) > 0.99
    assert np.isnan(result.dimension[1600:]).mean() > 0.9
    np.testing.assert_array_equal(np.isnan(result.piece), np.isnan(result.dimension))


@pytest.mark.parametrize(("ambient", "noise"), [(3, 0.01), (10, 0.05), (60, 0.01)])
def test_noise_is_measured_in_the_data_units(random, ambient, noise):
    result = local_dimension(100 * embed(random, sphere(random, 2, 1000), ambient, noise))
    assert np.median(result.noise) == pytest.approx(100 * noise, rel=0.15)
    assert 300 * noise < np.median(result.scale) < 200


def test_curvature_is_not_reported_as_noise(random):
    assert np.median(local_dimension(low_rank(random, 2, 3, 1, 200)).noise) < 0.01


CHANGES = {
    "repeated rows": lambda x, r: np.tile(x, (4, 1)),
    "nearly repeated rows": lambda x, r: np.tile(x, (4, 1)) + r.normal(0, 1e-4, (4 * len(x), 3)),
    "one row many times": lambda x, r: np.r_[x, x[0] + r.normal(0, 1e-10, (3000, 3))],
    "far outlier": lambda x, r: np.r_[x, [[1e90, 0, 0]]],
    "far copy": lambda x, r: np.r_[x, x + 1e6],
    "offset": lambda x, r: x + 1e9,
    "tiny units": lambda x, r: x * 1e-100,
    "constant columns": lambda x, r: np.c_[x, np.full((len(x), 5), 7.0)],
    "rotation": lambda x, r: embed(r, x, 700, 0),
    "distances": lambda x, r: Cloud(cdist(x, x), is_distance_matrix=True),
}


@pytest.mark.parametrize(
    ("change", "dimension"),
    [*zip(CHANGES, itertools.cycle([2, 3])), ("far outlier", 2), ("far copy", 3)],
)
def test_harmless_changes_change_no_answer(random, change, dimension):
    points = embed(random, sphere(random, dimension, 500)[:, :3], 3, 0.01)
    if dimension == 3:
        points *= random.random((500, 1)) ** 0.2
    result = local_dimension(CHANGES[change](points, random))
    assert (result.dimension[:500] == dimension).all()


@pytest.mark.parametrize("sides", [(40,), (20, 20), (8, 8, 8), (5, 5, 5, 5), (3,) * 6])
def test_lattices(random, sides):
    grid = np.array(list(itertools.product(*map(range, sides))), float)
    for points in grid, embed(random, grid * np.linspace(1, 1.4, len(sides)), 8, 0):
        assert (local_dimension(points).dimension == len(sides)).all()


def test_projective_rows_may_be_rescaled(random):
    points = low_rank(random, 2, 3, 1, 400)
    for factors in 1, random.normal(size=(400, 1)):
        result = local_dimension(points * factors, projective=True)
        assert result.pieces == [{"piece": 1, "dimension": 3, "size": 400}]


def test_the_length_of_a_projective_row_is_no_thin_direction(random):
    u, v = sphere(random, 1, 2500).T
    curve = embed(random, np.c_[u**3, u * u * v, u * v * v, v**3], 6, 0.03)
    assert np.mean(local_dimension(curve, projective=True).dimension == 1) > 0.99


def test_geodesic_distances(random):
    points = sphere(random, 2, 500)
    angles = 2 * np.arcsin(cdist(points, points) / 2)
    assert (local_dimension(Cloud(angles, is_distance_matrix=True)).dimension == 2).all()


@pytest.mark.parametrize("size", [2, 3, 11, 30])
@pytest.mark.parametrize("width", [1, 2, 6, 60])
def test_tiny_samples_get_finite_answers(random, size, width):
    for projective in {False, width > 1}:
        points = random.normal(size=(size, width))
        result = local_dimension(points, projective=projective, tangents=True)
        assert 1 <= np.nanmin(result.dimension) <= np.nanmax(result.dimension) <= width
        assert 0 <= result.confidence.min() <= result.confidence.max() <= 1
        assert np.isfinite([result.scale, result.noise]).all()
        assert np.isfinite(result.tangents).all()


def test_tangents_are_orthonormal_and_tangent(random):
    ring = np.c_[sphere(random, 1, 300), np.zeros(300)]
    normals = np.r_[sphere(random, 2, 600), ring]
    points = normals + np.repeat([0, 5], [600, 300])[:, None]
    tangents = local_dimension(np.r_[points, [[50, 0, 0]]], tangents=True).tangents
    expected = np.repeat([np.eye(2), np.diag([1, 0]), np.zeros((2, 2))], [600, 300, 1], axis=0)
    np.testing.assert_allclose(tangents @ tangents.mT, expected, atol=1e-12)
    assert np.abs(tangents[:-1] @ normals[:, :, None]).max() < 1e-3


def test_projective_tangents_are_normal_to_the_point_and_the_equation(random):
    points = low_rank(random, 2, 2, 1, 300)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    tangents = local_dimension(points, projective=True, tangents=True).tangents
    normals = np.stack([points, points[:, ::-1] * [1, -1, -1, 1]], axis=2)
    assert tangents.shape == (300, 2, 4)
    assert np.abs(tangents @ normals).max() < 1e-3


def test_a_stored_result_may_count_more_points_than_are_now_distinct(random):
    points = np.c_[random.random((30, 2)), np.zeros(30)]
    stored = SimpleNamespace(dimension=np.full(30, 2.0), neighbors=np.full(30, 40))
    tangents = tangent_spaces(Euclidean(points), stored, np.arange(3))
    np.testing.assert_allclose(tangents.mT @ tangents, [np.diag([1, 1, 0])] * 3, atol=1e-9)


def test_distances_have_no_tangents(random):
    points = sphere(random, 1, 50)
    with pytest.raises(InputError, match="coordinates"):
        local_dimension(Cloud(cdist(points, points), is_distance_matrix=True), tangents=True)


def test_neighbourhood_explains_a_point(random):
    points = np.r_[embed(random, sphere(random, 2, 800), 5, 0.01), [[9] * 5]]
    sample = Sample(Cloud(points))
    detail, local = run(sample, "neighbourhood", {"row": 7}), run(sample, "local", {})
    apart = np.linalg.norm(points - points[7], axis=1)
    assert set(detail.rows) == set(apart.argsort()[: local.neighbors[7]])
    assert detail.scale == pytest.approx(apart[detail.rows].max())
    assert detail.tangent.shape == (2, 5)
    nearest = points[apart.argsort()[:10]]
    spreads = np.linalg.svd(nearest - nearest.mean(axis=0), compute_uv=False) / np.sqrt(10)
    np.testing.assert_allclose([curve[0] for curve in detail.singular_values.values()], spreads)
    assert "spread in 2 directions" in detail.summary
    assert "outlier" in run(sample, "neighbourhood", {"row": 800}).summary
    with pytest.raises(InputError, match="row"):
        run(sample, "neighbourhood", {"row": 801})


def test_a_large_sample_shows_first_colours_and_finds_a_small_part(random):
    class Watcher(work.Monitor):
        shows_partial = True

        def publish(self, partial):
            self.partial = partial

    points = np.r_[sphere(random, 2, 100_000), np.c_[sphere(random, 1, 200), np.full(200, 3)]]
    with work.monitored(watcher := Watcher()):
        result = local_dimension(embed(random, points, 10, 0.001))
    assert np.mean(watcher.partial.dimension == 2) > 0.99
    assert np.mean(result.dimension[:100_000] == 2) > 0.999
    assert (result.dimension[100_000:] == 1).all()


def test_blank_pixels_do_not_set_the_dimension_of_images():
    from sklearn.datasets import load_digits

    result = local_dimension(load_digits().data[:900])
    assert 5 <= np.nanmedian(result.dimension) <= 12 and "low confidence" in result.summary


def test_unsure_points_pool_their_evidence():
    angles = np.random.default_rng(1).random((2500, 6))
    bent = np.roll(angles, 1, axis=1)
    points = np.hstack([bent * np.cos(2 * np.pi * angles), bent * np.sin(2 * np.pi * angles)])
    assert np.nanmedian(local_dimension(points).dimension) == 6


def test_a_long_cloud_is_no_curve(random):
    """A deep network's activations vary far more in their length than in any direction."""
    layer = random.normal(size=(400, 8))
    for _ in range(8):
        layer = np.maximum(layer @ random.normal(size=(layer.shape[1], 32)), 0)
    assert 4 <= np.nanmedian(local_dimension(layer).dimension) <= 10
