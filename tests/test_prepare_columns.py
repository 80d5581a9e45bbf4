"""The steps that work on single columns: labels, angles and scales, and their look-alikes."""

import numpy as np
import pandas
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from sklearn import datasets

import variscope
from variscope.engine.cloud import Cloud
from variscope.engine.errors import InputError
from variscope.engine.prepare import labels
from variscope.engine.prepare.preparation import STEP_NAMES
from variscope.engine.prepare.step import Draft

pytestmark = pytest.mark.filterwarnings("error")

N = 600
TAU = 2 * np.pi
ROWS = np.arange(N)
EVEN = np.linspace(0, 1, N)
OTHER_STEPS = set(STEP_NAMES) - {"labels", "angles", "scales"}


def table(names, *columns, **more):
    return Cloud(np.column_stack(columns), tuple(names.split()), **more)


def sphere(r, dimension=2):
    points = r.normal(size=(N, dimension + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def ring(r):
    return sphere(r, 1)


def torus(r):
    x, z = 0.3 * ring(r).T
    return np.c_[ring(r) * (0.7 + x[:, None]), z]


def floor(r):
    return np.c_[r.uniform(0, 40, (N, 2)), r.normal(0, 0.01, N)]


def curve(*functions, end=1):
    return np.column_stack([f(end * EVEN) for f in functions])


def grid(*sides):
    return np.indices(sides).reshape(len(sides), -1).T


def terrain(r):
    x, y = r.uniform(0, 1000, (2, N))
    return np.c_[x, y, 200 + 5 * np.sin(x / 150) * np.cos(y / 200) + r.normal(0, 0.5, N)]


def blobs(r):
    classes = r.integers(0, 3, N)
    return np.c_[r.normal(size=(N, 3)) + 6 * np.eye(3)[classes], classes]


def globe(r):
    x, y, z = sphere(r).T
    return np.degrees(np.c_[np.arctan2(y, x), np.arcsin(z)])


def people(r):
    return r.normal([50000, 40, 1.7], [15000, 12, 0.1], (N, 3))


def torus_knot(r):
    return np.outer(r.uniform(0, TAU, N), [2, 3]) % TAU


def rotated(r, points, width, noise=0.0):
    frame = np.linalg.qr(r.normal(size=(width, width)))[0][: points.shape[1]]
    return points @ frame + r.normal(0, 3, width) + r.normal(0, noise, (N, width))


def study_of(data, **steps):
    return variscope.analyse(data, prepare=dict.fromkeys(OTHER_STEPS, False) | steps)


def steps_of(data):
    return {step.name: step for step in study_of(data).steps}


CLEAN = {
    "helix": lambda r: curve(np.cos, np.sin, lambda t: t, end=6 * TAU),
    "sine": lambda r: curve(lambda t: t, np.sin, end=TAU),
    "sine in degrees": lambda r: curve(np.degrees, np.sin, end=TAU),
    "long sine": lambda r: curve(lambda t: t, np.sin, end=8 * TAU),
    "noisy line": lambda r: np.c_[EVEN, r.normal(0, 0.01, N)],
    "parabola": lambda r: curve(lambda t: t, np.square, end=100),
    "moment curve": lambda r: curve(lambda t: t, np.square, lambda t: t**3, end=10),
    "grid": lambda r: grid(4, 150),
    "lattice": lambda r: grid(8, 8, 8),
    "height on a grid": lambda r: np.c_[grid(6, 100), r.normal(0, 0.01, N)],
    "two sheets": lambda r: np.c_[r.normal(size=(N, 2)), r.integers(0, 2, N)],
    "skew lines": lambda r: np.c_[r.uniform(-1, 1, (N, 1)) * np.eye(2)[ROWS % 2], ROWS % 2],
    "ring of radius π": lambda r: np.pi * ring(r),
    "sphere of radius 180": lambda r: 180 * sphere(r),
    "torus of radius π": lambda r: np.pi * torus(r),
    "tube of radius π": lambda r: np.c_[np.pi * ring(r), r.random(N)],
    "bell": lambda r: r.normal(size=(N, 40)),
    "three rings": lambda r: np.c_[ring(r), r.integers(0, 3, N)],
    "colours alone": lambda r: table("r g b", r.integers(0, 256, (N, 3))),
    "durations": lambda r: table("lifetime reaction_time", r.lognormal(0, 0.3, (N, 2))),
    "fourth axis": lambda r: table("x y z t", sphere(r, 3)),
    "spectrum": lambda r: table("x intensity", curve(lambda t: t, np.sin, end=5)),
    "time alone": lambda r: table("time", EVEN),
    "flat square": lambda r: r.random((N, 2)),
    "small arc": lambda r: table("angle a b", r.uniform(0, 2, N), ring(r)),
    "floor": floor,
    "floor in UTM": lambda r: floor(r) + np.array([5e5, 5.4e6, 312]),
    "low floor": lambda r: floor(r) + np.array([0, 0, 0.3]),
    "named floor": lambda r: table("easting northing elevation", floor(r)),
    "terrain": terrain,
    "family": lambda r: table("pc1 pc2 pc3", sphere(r) * [100, 10, 1]),
    "padded ring": lambda r: np.c_[ring(r), r.normal(0, 1e-3, (N, 5))],
    "shifted padded ring": lambda r: np.c_[ring(r), r.normal(0, 1e-2, N)] + [3, 5, 0.5],
    "named padded ring": lambda r: table("first second third", ring(r), r.normal(0, 1e-3, N)),
    "unevenly padded ring": lambda r: np.c_[ring(r), r.normal(0, [1e-3, 1e-6], (N, 2))],
    "uniformly padded ring": lambda r: np.c_[ring(r), r.uniform(0, 1e-3, (N, 3))],
    "uniformly padded ring with outliers": lambda r: np.c_[
        ring(r), r.uniform(-1e-3, 1e-3, (N, 3)) * np.where(ROWS[:, None] < 6, 2, 1)
    ],
    "padded bell": lambda r: r.normal(0, [1, 1, 1e-3], (N, 3)) + 5,
    "thin torus": lambda r: np.c_[ring(r), 0.1 * ring(r)[:, 0]],
    "iris": lambda r: datasets.load_iris().data,
    "digits": lambda r: datasets.load_digits().data,
    "diabetes": lambda r: datasets.load_diabetes().data,
}


@pytest.mark.parametrize("name", CLEAN)
def test_a_look_alike_gets_no_step(name):
    preparation = study_of(CLEAN[name](np.random.default_rng(1))).preparation
    assert not preparation.listed


def test_rotation_is_no_change_of_unit():
    r = np.random.default_rng(2)
    for width in (2, 3, 5, 12, 60):
        for noise in (0, 0.003, 0.05):
            for shape in (r.random((N, 1)), ring(r), ring(r) * [10, 1]):
                assert not steps_of(rotated(r, shape, width, noise))


LABELLED = {
    "time": (lambda r: table("time_s a b", 0.1 * ROWS, ring(r)), ["time_s"]),
    "unnamed time": (lambda r: np.c_[0.1 * ROWS, ring(r)], ["x1"]),
    "shuffled unnamed time": (lambda r: np.c_[ring(r), r.permutation(N)], ["x3"]),
    "signal": (lambda r: curve(lambda t: t, np.sin, end=30 * TAU), ["x1"]),
    "short signal": (lambda r: np.c_[3 * EVEN, np.sin(40 * TAU * EVEN)], ["x1"]),
    "epoch": (lambda r: np.c_[1.7e9 + r.exponential(60, N).cumsum(), ring(r)], ["x1"]),
    "serial dates": (lambda r: np.c_[45000 + ROWS + ROWS // 5 * 2, 900 * ring(r)], ["x1"]),
    "fold": (lambda r: table("a b fold", ring(r), ROWS % 3), ["fold"]),
    "tracks": (
        lambda r: table("frame particle a b", *divmod(ROWS, 4), ring(r)),
        ["frame", "particle"],
    ),
    "class": (blobs, ["x4"]),
    "digit": (lambda r: np.column_stack(datasets.load_digits(return_X_y=True)), ["x65"]),
    "intensity": (lambda r: table("X Y Z Intensity", floor(r), r.random(N)), ["Intensity"]),
    "colour": (lambda r: table("x y z r g b", floor(r), r.random((N, 3))), ["r", "g", "b"]),
    "unnamed scan": (lambda r: np.c_[floor(r), r.integers(0, 4000, N)], ["x4"]),
}


@pytest.mark.parametrize("name", LABELLED)
def test_a_column_becomes_a_label(name):
    make, expected = LABELLED[name]
    study = study_of(make(np.random.default_rng(3)))
    assert [step.name for step in study.steps] == ["labels"]
    assert list(study.cloud.labels) == expected
    given = dict(zip(study.given_cloud.columns, study.given_cloud.points.T, strict=True))
    prepared = dict(zip(study.cloud.columns, study.cloud.points.T, strict=True))
    np.testing.assert_equal(prepared | study.cloud.labels, given)


def runs_after_labels(cloud):
    draft = Draft.of(cloud)
    if found := labels.evidence(draft):
        draft = labels.labels(draft, labels.Parameters(**found.parameters)).draft
    return [run.tolist() for run in labels.time_runs(draft)]


def test_time_orders_the_rows():
    r = np.random.default_rng(4)
    points, shuffled = ring(r), r.permutation(N)
    assert runs_after_labels(table("t a b", ROWS % 200, points)) == ROWS.reshape(3, -1).tolist()
    assert runs_after_labels(table("time a b", shuffled, points)) == [shuffled.argsort().tolist()]
    assert runs_after_labels(table("time a b", -ROWS, points)) == [ROWS[::-1].tolist()]
    tracks = table("frame a b", ROWS // 3, points, labels={"particle": ROWS % 3})
    assert runs_after_labels(tracks) == ROWS.reshape(-1, 3).T.tolist()


def test_dates_as_text_take_a_step_only_if_they_change_the_order():
    r = np.random.default_rng(5)
    dates, shuffled = (np.datetime64("2020-01-01") + ROWS).astype(str), r.permutation(N)
    in_order = table("a b", ring(r), labels={"when": dates})
    assert not steps_of(in_order) and runs_after_labels(in_order) == [ROWS.tolist()]
    assert runs_after_labels(in_order.subset(shuffled)) == [shuffled.argsort().tolist()]


def test_a_clock_is_found_beside_columns_in_larger_units():
    steps = steps_of(np.c_[0.5 * ROWS, people(np.random.default_rng(16))])
    assert list(steps) == ["labels", "scales"] and steps["labels"].parameters["time"] == ["x1"]


@pytest.mark.parametrize(("turns", "taken"), [(4, False), (20, True)])
@pytest.mark.parametrize("width", [1, 2])
def test_a_round_step_beside_smooth_columns_may_be_a_clock(width, turns, taken):
    waves = curve(np.cos, np.sin, end=turns * TAU)[:, :width]
    (doubt,) = study_of(np.c_[0.01 * ROWS, waves]).preparation.doubts
    assert (doubt.parameters["time"], doubt.taken) == (["x1"], taken)


@pytest.mark.parametrize(("turns", "noise"), [(4, 0.01), (20, 0)])
def test_any_even_step_may_be_a_clock_beside_noise_or_many_turns(turns, noise):
    waves = curve(np.cos, np.sin, end=turns * TAU)
    errors = np.random.default_rng(0).normal(0, noise, (N, 3))
    (doubt,) = study_of(np.c_[3 * EVEN, waves + errors[:, 1:]]).preparation.doubts
    assert (doubt.parameters["time"], doubt.taken) == (["x1"], False)
    if noise:
        assert not study_of(np.c_[300 * EVEN, 100 * waves] + errors).preparation.listed


def test_the_day_of_the_month_does_not_order_the_rows():
    days, points = pandas.date_range("2020", periods=N), ring(np.random.default_rng(0))
    step = steps_of(table("year month day a b", days.year, days.month, days.day, points))["labels"]
    assert step.parameters == {"columns": ["year", "month", "day"], "time": None}


def test_spaces_around_a_heading_do_not_matter():
    values = np.c_[EVEN, ring(np.random.default_rng(17))]
    assert study_of(pandas.DataFrame(values, columns=[" time", " a", "b "])).cloud.columns == (
        "a",
        "b",
    )


def test_coordinates_chosen_on_reading_stay(tmp_path):
    path = tmp_path / "ring.csv"
    values = np.c_[EVEN, ring(np.random.default_rng(6))]
    np.savetxt(path, values, delimiter=",", header="time,a,b", comments="")
    assert "labels" in steps_of(path)
    assert not steps_of(variscope.read(path, coordinates="time,a,b"))


ANGLES = {
    "named": (lambda r: table("phi psi", r.uniform(-180, 180, (N, 2))), "degrees", 2),
    "basin": (lambda r: np.degrees(r.vonmises(np.pi, 6, (N, 2))), "degrees", 2),
    "whole degrees": (lambda r: np.degrees(r.vonmises(0, 6, (N, 2))).round() % 360, "degrees", 2),
    "one cut": (lambda r: np.degrees(r.vonmises([3, -1], 6, (N, 2))), "degrees", 2),
    "geared": (lambda r: (r.uniform(0, 360, (N, 1)) + np.array([0, 180])) % 360, "degrees", 2),
    "knot": (torus_knot, "radians", 2),
    "beside a length": (lambda r: np.c_[r.vonmises(3, 2, N), r.normal(size=N)], "radians", 1),
    "globe": (globe, "sphere", 2),
    "named globe": (lambda r: table("lat lon", globe(r)[:, ::-1]), "sphere", 2),
}


@pytest.mark.parametrize("name", ANGLES)
def test_angles_are_found(name):
    make, kind, count = ANGLES[name]
    steps = steps_of(make(np.random.default_rng(7)))
    assert list(steps) == ["angles"] and not steps["angles"].doubtful
    assert len(steps["angles"].parameters[kind]) == count


def test_a_square_with_the_side_of_a_turn_is_left_open():
    preparation = study_of(np.random.default_rng(8).uniform(0, TAU, (N, 2))).preparation
    assert not preparation.steps and preparation.doubts[0].name == "angles"


def test_longitude_and_latitude_give_back_the_sphere():
    points = sphere(np.random.default_rng(9))
    east, from_pole = np.arctan2(points[:, 1], points[:, 0]), np.arccos(points[:, 2])
    for data in (globe(np.random.default_rng(9)), table("theta phi", from_pole, east)):
        np.testing.assert_allclose(study_of(data).cloud.points, points, atol=1e-9)


def test_a_height_goes_with_a_few_degrees_in_metres():
    study = study_of(table("lat lon alt_m", [60, 61, 60, 60], [5, 5, 6, 5], [0, 0, 0, 300]))
    assert [step.name for step in study.steps] == ["angles"]
    np.testing.assert_allclose(pdist(study.cloud.points)[:3], [111_195, 55_597, 300], rtol=1e-4)


MIXED = {
    "people": people,
    "named people": lambda r: table("income age height", people(r)),
    "wine": lambda r: datasets.load_wine().data,
    "breast cancer": lambda r: datasets.load_breast_cancer().data,
    "raw diabetes": lambda r: datasets.load_diabetes(scaled=False).data,
    "two alike": lambda r: table(
        "income spending age", people(r)[:, :2] @ [[1, 1, 0], [0, 0, 1]] + r.normal(0, 9, (N, 3))
    ),
    "sphere": lambda r: sphere(r) * [1000, 1, 0.01],
    "flattened sphere": lambda r: sphere(r) * [1, 1, 0.001],
    "ring": lambda r: ring(r) * [1, 100] + 7,
    "cube": lambda r: r.uniform(-1, 1, (N, 3)) * [1, 1000, 0.001],
    "weather": lambda r: r.normal([290, 101325, 0.5], [5, 500, 0.1], (N, 3)),
    "rotated, then scaled": lambda r: rotated(r, sphere(r), 6, 0.01) * np.logspace(-3, 3, 6),
    "stated units": lambda r: table("mass_g length_mm", ring(r) * [800, 14]),
}


@pytest.mark.parametrize("name", MIXED)
def test_different_units_come_onto_one_scale(name):
    study = study_of(MIXED[name](np.random.default_rng(10)))
    assert [(step.name, step.doubtful) for step in study.steps] == [("scales", False)]
    np.testing.assert_allclose(study.cloud.points.std(axis=0), 1, rtol=0.4)
    origin = study.preparation.sample.origin
    restored = study.cloud.points * list(origin.divisors.values())
    np.testing.assert_allclose(restored, study.given_cloud.points)
    assert origin.unit == "standard deviations"


def divisors_of(data):
    return steps_of(data)["scales"].parameters["divisors"]


def test_columns_that_share_a_unit_keep_their_proportions():
    r = np.random.default_rng(11)
    x, y, z, heat = divisors_of(table("x y z temperature", floor(r), r.normal(20, 0.5, N)))
    assert x == y == z != heat
    a, b, c, d = divisors_of(np.c_[ring(r) * [2, 1], ring(r) * [1000, 3000]])
    assert a == b != c == d
    cosine, sine, mass = divisors_of(table("phi mass", r.vonmises(3, 2, N), r.normal(900, 90, N)))
    assert cosine == sine != mass
    x, y, z = divisors_of(table("x_m y_m z_mm", floor(r) * [1, 1, 1000]))
    assert x == y == pytest.approx(z / 1000)


def test_padding_stays_small_beside_columns_that_are_scaled():
    r = np.random.default_rng(12)
    spreads = study_of(np.c_[ring(r) * [1000, 1], r.normal(0, 1e-3, (N, 3))]).cloud.points.std(0)
    assert spreads[:2].min() > 0.9 and spreads[2:].max() < 0.01


def test_a_periodic_box_keeps_short_distances_across_a_face():
    points = np.array([[0.05, 3], [9.95, 3], [0.05, 19.9], [0.05, 0.1]])
    wrapped = study_of(points, **{"periodic-box": {"sides": [10, 20]}}).cloud.points
    np.testing.assert_allclose(pdist(wrapped)[[0, -1]], [0.1, 0.2], rtol=1e-3)


def test_alignment_leaves_only_the_change_of_shape():
    r = np.random.default_rng(13)
    body, sizes = r.normal(size=(5, 3)), np.linspace(1, 2, 20)
    frames = sizes[:, None, None] * body @ Rotation.random(20, 1).as_matrix()
    moved = (frames + r.normal(size=(20, 1, 3))).reshape(20, -1)
    expected = pdist(sizes[:, None]) * np.linalg.norm(body - body.mean(axis=0))
    np.testing.assert_allclose(pdist(study_of(moved, alignment=True).cloud.points), expected)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"labels": {"columns": ["x1", "x2"]}}, "must stay a coordinate"),
        ({"labels": {"time": "when"}}, "no coordinate called 'when'"),
        ({"angles": True}, "No column looks like an angle"),
        ({"angles": {"sphere": "x1"}}, "a longitude, a latitude"),
        ({"scales": {"divisors": [1, 2, 3]}}, "one divisor for each"),
        ({"periodic-box": {"sides": [1, 2, 3]}}, "one side"),
        ({"alignment": True}, "x, y and z for each atom"),
    ],
)
def test_a_step_that_cannot_apply_says_why(steps, message):
    with pytest.raises(InputError, match=message):
        _ = study_of(ring(np.random.default_rng(14)), **steps).steps


def test_odd_tables_are_prepared_without_a_warning():
    r = np.random.default_rng(15)
    names = ["time", "t", "phi", "lat", "lon", "alt", "fold", "x", "y", "mass_g", "z_mm", "x1"]
    for _ in range(150):
        rows, width = r.choice([2, 3, 9, 40, 120]), r.integers(1, 6)
        kinds = [
            r.normal(size=rows),
            np.arange(rows),
            np.arange(rows) % 10,
            np.ones(rows),
            r.integers(0, 2, rows),
            np.arange(rows) == 1,
            r.uniform(0, 360, rows),
        ]
        chosen = [kinds[0], *(kinds[k] for k in r.integers(0, len(kinds), width))]
        points = np.column_stack(chosen) * r.choice([1, 1, 1, 1e-130, 1e137], width + 1)
        columns = tuple(r.choice(names, width + 1, replace=False)) if r.random() < 0.6 else ()
        prepared = study_of(Cloud(points, columns)).cloud
        assert len(prepared) == rows and np.isfinite(prepared.points).all()


def test_a_lone_column_of_uniform_near_zeros_is_not_magnified():
    padding = np.random.default_rng(0).uniform(0, 1e-4, 500)
    study = variscope.analyse(np.c_[variscope.example("circle", n=500).points, padding])
    assert not study.steps and study.preparation.doubts[0].name == "scales"
