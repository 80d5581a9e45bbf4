import itertools
from math import isnan, log

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import variscope
from variscope import Cloud, InputError, global_dimension
from variscope.engine.dimension.overall import pca as global_pca
from variscope.engine.dimension.overall.power_law import power_law
from variscope.engine.examples.catalogue import EXAMPLES
from variscope.engine.registry import KINDS
from variscope.engine.space.pca import gap_dimension, singular_values, threshold_dimension
from variscope.storage.study import forget_recent_samples

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

METHODS = list(KINDS["dimension"].methods)
FROM_DISTANCES = [method for method in METHODS if method not in ("pca", "box-counting")]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def attractor(rng, size, corners, ratio):
    return rng.choice(np.array(corners, float), (size, 30)).transpose(0, 2, 1) @ ratio ** np.arange(
        30
    )


def lattice(side, dimension):
    return np.array(list(itertools.product(range(side), repeat=dimension)), float)


def covers(result, truth):
    return result.interval[0] <= truth <= result.interval[1]


TRIANGLE = [[0, 0], [1, 0], [0.5, 0.87]]
FRACTALS = {
    "dust": (lattice(2, 2), 1 / 3),
    "triangle": (TRIANGLE, 1 / 2),
    "carpet": ([cell for cell in lattice(3, 2) if (cell != 1).any()], 1 / 3),
    "sponge": ([cell for cell in lattice(3, 3) if (cell == 1).sum() < 2], 1 / 3),
    "tetrahedron": (np.eye(4), 1 / 2),
}
SIZES = {"carpet": 12_000, "sponge": 20_000}


def test_pca_rules_work_over_leading_axes():
    singular = np.array([[1, 0.5, 0.2, 0], [1, 1e-9, 1e-10, 1e-11], [0, 0, 0, 0]])
    assert threshold_dimension(singular).tolist() == [2, 1, 0]
    assert gap_dimension(singular, 10).tolist() == [3, 1, 0]


def test_pca_gives_a_semicircle_two_and_its_spectrum():
    angle = np.linspace(0, np.pi, 200)
    points = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(200)])
    result = global_dimension(points, "pca")
    assert result.dimension == 2
    assert result.spectrum == pytest.approx(points.var(axis=0) / points.var(axis=0).sum())


@pytest.mark.parametrize("projective", [False, True])
def test_pca_in_blocks_agrees(rng, monkeypatch, projective):
    points = rng.normal(size=(500, 4)) * [1, 0.5, 0.3, 0.01] + 3
    whole = global_dimension(points, "pca", projective=projective)
    monkeypatch.setattr(global_pca, "_BLOCK_VALUES", 100)
    forget_recent_samples()
    blocks = global_dimension(points, "pca", projective=projective)
    assert blocks.spectrum == pytest.approx(whole.spectrum)


def test_singular_values_ignore_a_huge_offset():
    line = np.arange(7.0)[:, None] * [1, 2]
    assert singular_values(line + 1e12)[1] < 1e-12


def test_twonn_and_mle_follow_their_definitions(rng):
    points = rng.normal(size=(400, 4))
    near = np.sort(cdist(points, points), axis=1)[:, 1:21]
    ratios = np.sort(np.log(near[:, 1] / near[:, 0]))[:360]
    tail = -np.log(1 - np.arange(1, 361) / 400)
    twonn, mle = (global_dimension(points, method).dimension for method in ("twonn", "mle"))
    assert twonn == pytest.approx(ratios @ tail / (ratios @ ratios))
    assert mle == pytest.approx(1 / np.log(near[:, -1:] / near[:, :-1]).mean())


def test_the_power_law_is_read_on_its_plateau():
    lengths = np.linspace(0, 8, 41)
    law = power_law(lengths, np.where(lengths < 2, 3 * lengths, 6 + 1.5 * (lengths - 2)))
    assert law.slope == pytest.approx(1.5)
    assert np.isnan(law.line[:10]).all() and np.isfinite(law.line[10:]).all()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reads_a_disk_and_shows_its_evidence(method):
    result = global_dimension(variscope.example("disk", n=2000), method)
    assert result.dimension == pytest.approx(2, abs=0.25)
    assert covers(result, 2) and covers(result, result.dimension)
    assert all(len(curve) == len(result.scales) for curve in result.curves.values())


@pytest.mark.parametrize("name", FRACTALS)
def test_fractals(rng, name):
    corners, ratio = FRACTALS[name]
    points, truth = (
        attractor(rng, SIZES.get(name, 4000), corners, ratio),
        log(len(corners), 1 / ratio),
    )
    for method in "auto", "mst":
        assert global_dimension(points, method).dimension == pytest.approx(truth, abs=0.05)


def test_a_floor_under_the_lengths_is_taken_out_and_wiggles_are_not():
    counts = np.linspace(0, 5, 15)
    floored = power_law(counts / 2 + 0.05 * np.exp(-counts), counts)
    assert floored.corrected == pytest.approx(2, abs=1e-6)
    for phase in range(6):
        lengths = counts / 2 + 0.005 * np.sin(4 * counts + phase)
        plain = np.polyfit(counts, lengths, 1)[0]
        assert power_law(lengths, counts).slope == pytest.approx(1 / plain)


@pytest.mark.parametrize("method", ["auto", "mst", "correlation", "box-counting"])
def test_a_fractal_built_to_a_finite_depth(method):
    points = np.array(TRIANGLE)[lattice(3, 8).astype(int)].transpose(0, 2, 1) @ 0.5 ** np.arange(8)
    assert global_dimension(points, method).dimension == pytest.approx(log(3, 2), abs=0.06)


def test_homology_of_degree_one(rng):
    result = global_dimension(attractor(rng, 3000, TRIANGLE, 0.5), "ph", degree=1)
    assert result.dimension == pytest.approx(log(3, 2), abs=0.25) and covers(result, log(3, 2))


def test_homology_that_a_shape_lacks_gives_no_number():
    result = global_dimension(variscope.example("circle", n=300), "ph", degree=1)
    assert isnan(result.dimension) and result.notes


def test_a_small_fractal_gets_its_slope_though_it_is_not_sure(rng):
    result = global_dimension(attractor(rng, 250, *FRACTALS["dust"]))
    assert result.dimension == pytest.approx(log(4, 3), rel=0.07) and result.doubts


@pytest.mark.parametrize(
    ("corners", "size", "noise"), [([[0], [1]], 1500, 0.004), (FRACTALS["carpet"][0], 1200, 0)]
)
def test_a_fractal_that_seems_to_fill_its_space_is_doubted(rng, corners, size, noise):
    points = attractor(rng, size, corners, 1 / 3)
    result = global_dimension(points + noise * rng.normal(size=points.shape))
    assert result.fractal or result.doubts


def test_a_fractal_beside_a_manifold_is_doubted():
    koch, disk = (variscope.example(shape, n=1500).points for shape in ("koch", "disk"))
    assert any(doubt["grave"] for doubt in global_dimension(np.r_[koch, disk + 3]).doubts)
    assert not global_dimension(variscope.example("koch", n=3000)).doubts


# The published samples of these two are tested below.
@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"so3", "cyclooctane"}))
def test_auto_on_the_examples(name):
    cloud = variscope.example(name, n=1000) if "rank" in name else variscope.example(name)
    for space, known in cloud.truth.items():
        result = global_dimension(cloud, projective=space == "projective")
        truth = np.atleast_1d(known["dimension"]).tolist()
        assert result.dimension == pytest.approx(truth[-1], abs=0.05 if truth[-1] % 1 else 0)
        assert [part["dimension"] for part in result.mixture] == (truth if len(truth) > 1 else [])


@pytest.mark.parametrize(
    ("name", "projective", "truth"),
    [
        ("so3", False, 3),
        ("cyclooctane", False, 2),
        ("rank_one_2x3", False, 4),
        ("rank_one_2x3", True, 3),
        ("forty_points", False, 4),
        ("forty_points", True, 3),
        ("rank_two_3x4", False, 10),
        ("rank_two_3x4", True, 9),
    ],
)
def test_auto_on_the_published_samples(published, name, projective, truth):
    study = variscope.analyse(published(name), projective=projective)
    assert (study.result("dimension").dimension, study.result("dimension").mixture) == (truth, [])
    assert np.mean(study.result("local").dimension == truth) > 0.97


@pytest.mark.parametrize(("name", "truth"), [("circle", 1), ("disk", 2), ("sphere", 2)])
def test_auto_is_whole_under_noise(name, truth):
    cloud = variscope.example(name, n=500, noise=0.05, ambient=5)
    assert global_dimension(cloud).dimension == truth


@pytest.mark.parametrize("size", [1000, 5000])
def test_auto_says_when_dimensions_mix(size):
    result = global_dimension(variscope.example("circle-and-sphere", n=size, noise=0.05, ambient=5))
    assert [part["share"] for part in result.mixture] == pytest.approx([0.5, 0.5], abs=0.1)
    assert result.interval == (1, 2) and "Mixes" in result.summary


def test_an_uneven_density_is_no_fractal(rng):
    assert global_dimension(rng.random((2000, 3)) ** 3).dimension % 1 == 0


def test_auto_sees_into_a_tight_coil(rng):
    angle = rng.uniform(0, 12 * np.pi, 3000)
    coil = np.column_stack([np.cos(angle), np.sin(angle), angle / 100])
    assert global_dimension(coil).dimension == 1


def test_auto_on_sparse_samples_of_high_dimension(rng):
    angles = rng.uniform(0, 2 * np.pi, (500, 7))
    assert global_dimension(np.hstack([np.cos(angles), np.sin(angles)])).dimension == 7
    assert global_dimension(rng.normal(size=(500, 16)) @ rng.normal(size=(16, 40))).dimension == 16


def test_a_skewed_shape_is_not_taken_to_fill_its_span(rng):
    turns = rng.random((2500, 12))
    spirals = np.roll(turns, 1, axis=1) * np.exp(2j * np.pi * turns)
    result = global_dimension(np.hstack([spirals.real, spirals.imag]))
    assert result.dimension == pytest.approx(12, abs=2)
    assert global_dimension(rng.exponential(size=(1000, 15))).dimension == 15


def test_intervals_allow_for_readings_that_fall_short(rng):
    points = np.pad(rng.random((1000, 15)), ((0, 0), (0, 30)))
    for method in "twonn", "mle", "correlation", "mst":
        result = global_dimension(points, method)
        assert result.dimension < 13 and covers(result, 15) and result.interval[1] < 25


DISTURBANCES = {
    "repeats": lambda x, rng: np.vstack([x, x[:200], x[:1].repeat(100, axis=0)]),
    "near repeats": lambda x, rng: np.vstack([x, x + 1e-7 * rng.normal(size=x.shape)]),
    "clumps": lambda x, rng: x.repeat(20, axis=0) + 1e-9 * rng.normal(size=(20 * len(x), 2)),
    "outlier": lambda x, rng: np.vstack([[1e9, 1e9], x]),
    "offset": lambda x, rng: x + 1e9,
    "tiny units": lambda x, rng: x * 1e-100,
    "huge units": lambda x, rng: x * 1e100,
    "constant columns": lambda x, rng: np.pad(x, ((0, 0), (0, 3)), constant_values=7),
    "many columns": lambda x, rng: x @ np.linalg.qr(rng.normal(size=(len(x) + 1, 2))).Q.T,
    "row order": lambda x, rng: rng.permutation(x),
}


@pytest.fixture(scope="module")
def undisturbed():
    disk, koch = (variscope.example(shape, n=700).points for shape in ("disk", "koch"))
    methods = "twonn", "mle", "correlation", "mst"
    of_disk = {method: global_dimension(disk, method).dimension for method in methods}
    return disk, of_disk, koch, global_dimension(koch).dimension


@pytest.mark.parametrize("name", DISTURBANCES)
def test_disturbances_change_no_answer(rng, name, undisturbed):
    disk, of_disk, koch, of_koch = undisturbed
    disturbed = DISTURBANCES[name](disk, rng)
    assert global_dimension(disturbed).dimension == 2
    for method, expected in of_disk.items():
        assert global_dimension(disturbed, method).dimension == pytest.approx(expected, abs=0.15)
    for method in "pca", "box-counting":
        assert np.isfinite(global_dimension(disturbed, method).interval).all()
    assert of_koch == pytest.approx(log(4, 3), abs=0.1)
    found = global_dimension(DISTURBANCES[name](koch, rng)).dimension
    assert found == pytest.approx(of_koch, abs=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_lattices(method):
    result = global_dimension(lattice(40, 2), method)
    assert covers(result, 2) and (result.dimension == 2 or method != "auto")


@pytest.mark.parametrize("method", METHODS)
def test_samples_with_nothing_to_measure(rng, method):
    for points in [0, 1], [0, 1, 3], np.eye(12), np.eye(2).repeat(20, axis=0), rng.random((5, 30)):
        result = global_dimension(points, method)
        assert result.notes if isnan(result.dimension) else covers(result, result.dimension)
        assert not np.isinf(result.interval).any()


@pytest.mark.parametrize("method", METHODS)
def test_projective_rows_may_be_rescaled(rng, method):
    points = variscope.example("sphere", n=600).points
    factors = rng.choice([-1, 1], (600, 1)) * rng.uniform(0.1, 10, (600, 1))
    one, other = (global_dimension(x, method, projective=True) for x in (points, points * factors))
    assert other.dimension == pytest.approx(one.dimension) and covers(one, 2)


@pytest.mark.parametrize("method", METHODS)
def test_distance_matrices(method):
    points = variscope.example("sphere", n=400).points
    matrix = Cloud(cdist(points, points), is_distance_matrix=True)
    if method in FROM_DISTANCES:
        expected = global_dimension(points, method).dimension
        assert global_dimension(matrix, method).dimension == pytest.approx(expected)
    else:
        with pytest.raises(InputError, match="needs coordinates"):
            global_dimension(matrix, method)
