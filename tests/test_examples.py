import subprocess
import sys

import numpy as np
import pytest
from gudhi.sklearn.rips_persistence import RipsPersistence
from scipy.spatial import cKDTree

from variscope import InputError, analyse, example, read
from variscope.engine.examples import EXAMPLES, MEASUREMENTS, SHAPES
from variscope.engine.space.farthest import farthest_points
from variscope.engine.space.spaces import Euclidean
from variscope.storage.export import write_rows


@pytest.mark.parametrize("name", SHAPES)
def test_size_noise_ambient_and_seed(name):
    clean, noisy = (example(name, n=31, ambient=30, noise=noise) for noise in (0, 0.1))
    assert clean.points.shape == (31, 30)
    assert 0.09 < abs(noisy.points - clean.points).max() <= 0.1
    assert (example(EXAMPLES[name].title, n=31, ambient=30).points == clean.points).all()
    reseeded = example(name, n=31, ambient=30, seed=1)
    assert (reseeded.points == clean.points).all() == (name == "forty-points")
    assert clean.truth["euclidean"]["dimension"]


def residuals(name, points):
    x, y, z = np.pad(points, ((0, 0), (0, 2))).T[:3]
    match name:
        case "circle" | "sphere":
            return x**2 + y**2 + z**2 - 1
        case "torus":
            return (np.hypot(x, y) - 2) ** 2 + z**2 - 1
        case "klein-bottle":
            return (np.hypot(x, y) - 2) ** 2 + z**2 + points[:, 3] ** 2 - 1
        case "trott":
            return 144 * (x**4 + y**4) - 225 * (x**2 + y**2) + 350 * x**2 * y**2 + 81
        case "so3":
            matrices = points.reshape(-1, 3, 3)
            return np.append(matrices @ matrices.mT - np.eye(3), np.linalg.det(matrices) - 1)
        case "rank-one" | "rank-two":
            shape = (-1, 2, 3) if name == "rank-one" else (-1, 3, 4)
            return np.linalg.svd(points.reshape(shape), compute_uv=False)[:, -1]
        case "forty-points":
            return y * points[:, 3] - x * points[:, 5]
        case "cyclooctane":
            rings = points.reshape(-1, 8, 3)
            squares = [((rings - np.roll(rings, step, 1)) ** 2).sum(axis=2) for step in (1, 2)]
            return np.append(squares[0], squares[1] / (2 - 2 * np.cos(np.radians(115)))) - 2.3104


@pytest.mark.parametrize(
    "name",
    sorted(set(SHAPES) - {"disk", "circle-and-sphere", "swiss-roll", "cantor", "koch", "hilbert"}),
)
def test_points_satisfy_their_equations(name):
    assert abs(residuals(name, example(name).points)).max() < 1e-11


@pytest.mark.parametrize("name", ["disk", "torus", "klein-bottle", "swiss-roll", "trott", "so3"])
def test_density_is_even_and_matches_the_volume(name):
    cloud = example(name, n=20_000)
    dimension, volume = (cloud.truth["euclidean"][key] for key in ("dimension", "volume"))
    radii = cKDTree(cloud.points).query(cloud.points[:3000], 11)[0][:, -1]
    volumes = [2, np.pi, 4 * np.pi / 3][dimension - 1] * radii**dimension * len(cloud) / 10
    inner = np.linalg.norm(cloud.points[:3000], axis=1).argsort().argsort() < 1500
    assert [volumes[inner].mean(), volumes[~inner].mean()] == pytest.approx([volume] * 2, rel=0.07)


def test_fractals_fill_the_right_boxes():
    cantor, hilbert = example("cantor").points, example("hilbert").points
    assert len(np.unique(np.floor(cantor * 3**6))) == 2**6
    assert len(np.unique(np.floor(hilbert * 16), axis=0)) == 256
    for curve in (hilbert, example("koch").points):
        assert np.linalg.norm(np.diff(curve, axis=0), axis=1).max() < 0.1


def test_cyclooctane_has_the_published_shape():
    cloud = example("cyclooctane")
    assert np.linalg.matrix_rank(cloud.points - cloud.points.mean(axis=0), tol=1e-6) == 18
    rows, _ = farthest_points(Euclidean(cloud.points), 600)
    rips = RipsPersistence(homology_dimensions=[0, 1, 2], threshold=1.5, homology_coeff_field=2)
    bars = rips.fit_transform([cloud.points[rows]])[0]
    assert [np.sum((b[:, 0] < 1.05) & (b[:, 1] > 1.2)) for b in bars] == [1, 1, 2]


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_measurements_read_back_and_take_their_parameters(name, tmp_path):
    cloud = example(name, n=200)
    write_rows(cloud, np.arange(200), tmp_path / "table.csv")
    again = read(tmp_path / "table.csv")
    assert again.columns == cloud.columns and (again.points == cloud.points).all()
    assert list(again.labels) == list(cloud.labels)
    assert analyse(again).steps == analyse(cloud).steps != []
    assert (example(name, n=200, seed=1).points != cloud.points).any()
    if MEASUREMENTS[name].are_counts:
        wider = example(name, n=2, ambient=500)
        assert wider.points.shape == (2, 500) and (wider.points % 1 == 0).all()
    else:
        change = abs(example(name, n=200, noise=0.1).points - cloud.points).max(axis=0)
        is_measured = [c[0] in "XYZvd" for c in cloud.columns]
        assert change == pytest.approx(np.where(is_measured, 0.1, 0), rel=0.05)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("spike-counts", ["counts", "principal-axes"]),
        ("gene-counts", ["counts", "principal-axes"]),
        ("signal", ["labels", "delays"]),
        ("trajectory", ["labels", "thinning"]),
        ("scan", ["labels"]),
    ],
)
def test_prepared_measurements_have_their_known_holes(name, steps):
    cloud = example(name, n={"trajectory": 10_000, "signal": 3000}.get(name, 1000))
    study = analyse(cloud)
    assert [step.name for step in study.steps] == steps
    assert study.result("barcode").betti == cloud.truth["euclidean"]["betti"]


def test_parts_are_labelled():
    cloud = example("merged", n=101)
    assert ((cloud.labels["part"] == "circle") == (cloud.points[:, 0] < 0)).all()


def test_equations_count_the_extra_coordinates():
    assert example("so3").truth["euclidean"]["equations"] == "20 quadrics"
    assert example("circle", ambient=5).truth["euclidean"]["equations"] == "3 linear, 1 quadric"


@pytest.mark.parametrize("name", ["SO(3)", "Cyclo-octane", "rank_one_2x3", "segre", "trott-curve"])
def test_names_are_lenient(name):
    assert len(example(name, n=5)) == 5


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("teapot", {}, "circle, disk"),
        ("so3", {"ambient": 3}, "at least 9"),
        ("spikes", {"noise": 0.1}, "Poisson noise of their own"),
        ("genes", {"ambient": 10}, "at least 400"),
        ("signal", {"ambient": 3}, "its own 2 columns"),
        ("forty", {"n": 41}, "at most 40"),
        ("disk", {"n": 10**6, "ambient": 1000}, "limit"),
    ],
)
def test_bad_requests_are_refused(name, given, message):
    with pytest.raises(InputError, match=message):
        example(name, **given)


def test_listing_the_examples_loads_no_heavy_library():
    code = "import sys, variscope.engine.examples; assert not {'scipy', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-I", "-c", code], check=True)
