"""Rows in time order: delay coordinates, thinning and smoothing."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter
from scipy.stats import qmc

import variscope
from variscope.engine.cloud import Cloud
from variscope.engine.errors import InputError
from variscope.engine.prepare import delays, smoothing, thinning
from variscope.engine.prepare.step import Draft

TAU = 2 * np.pi
TIME = np.arange(3000.0)
ANGLE = TIME * TAU / len(TIME)
STEPS = smoothing.STEP, delays.STEP, thinning.STEP


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


def table(values):
    return np.reshape(values, (len(values), -1))


def draft_of(values, runs=None):
    points = table(values).astype(float)
    cloud = Cloud(points, columns=tuple(f"x{n + 1}" for n in range(points.shape[1])))
    return Draft(cloud, {}, runs=runs)


def circle(angle):
    return np.c_[np.cos(angle), np.sin(angle)]


def torus(u, v):
    return np.c_[circle(u) * (2 + 0.8 * np.cos(v))[:, None], 0.8 * np.sin(v)]


def orbit(following, start, size=3000):
    values = list(start)
    for _ in range(size + 100):
        values.append(following(values))
    return np.array(values[-size:])


def lorenz():
    def following(states):
        x, y, z = states[-1]
        return x + 0.05 * (y - x), y + 0.005 * (x * (28 - z) - y), z + 0.005 * (x * y - 8 / 3 * z)

    return orbit(following, [(-3, -3, 21)], 18000)[::6]


def walk(size, width, memory, inertia=True):
    """A Langevin walk in a round well, which forgets its place in about `memory` rows."""
    poles = [1 - 2 / memory] * 2 if inertia else [1 - 1 / memory]
    return lfilter([1], np.poly(poles), noise(size + 1000, width), axis=0)[1000:]


def koch():
    corners = np.array([0, 1 + 0j])
    for _ in range(5):
        thirds = np.diff(corners)[:, None] / 3 * [0, 1, 1 + np.exp(1j * TAU / 6), 2]
        corners = np.append(corners[:-1, None] + thirds, 1)
    return np.c_[corners.real, corners.imag]


def names(study):
    return [step.name for step in study.steps]


def dimension(study):
    return study.findings_from({"dimension": study.result("dimension")})["dimension"]


HENON = orbit(lambda x: 1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2], [0.1, 0.1])
GRID = np.indices((15, 200)).reshape(2, -1) * [[TAU / 15], [TAU / 200]]
IN_ORDER = {
    "circle": circle(ANGLE),
    "laps": circle(7.13 * ANGLE),
    "helix": np.c_[circle(12 * ANGLE), ANGLE],
    "spiral": circle(30 * ANGLE) * (1 + ANGLE[:, None]),
    "knot": torus(13 * ANGLE, 17 * ANGLE),
    "laps of a knot": torus(3 * 2.4 * ANGLE, 7 * 2.4 * ANGLE),
    "figure of eight": np.c_[np.sin(9.3 * ANGLE), np.sin(18.6 * ANGLE)],
    "graph": np.c_[ANGLE, np.sin(20 * ANGLE)],
    "grid": GRID.T,
    "grid on a torus": torus(*GRID),
    "Koch's curve": koch(),
    "white noise": noise(3000),
    "clusters": np.repeat([0, 9], 1500) + noise(3000),
    "van der Corput": qmc.Halton(1, seed=0).random(3000) + 0.01 * noise(3000, 1),
    "sorted arc": torus(*np.outer([2, 3], np.sort(np.random.default_rng(0).uniform(0, 5, 300)))),
    "voxels": np.indices((8, 8, 8)).reshape(3, -1).T @ noise(3, 3),
    "sorted": np.sort(noise(3000)),
    "Cantor set": lfilter([1], [1, -1 / 3], noise(3000) > 0),
    "logistic map": orbit(lambda x: 3.99 * x[-1] * (1 - x[-1]), [0.3]),
    "Lorenz": lorenz(),
}


@pytest.mark.parametrize("blur", [0, 0.02])
@pytest.mark.parametrize("name", IN_ORDER)
def test_rows_that_are_merely_in_order_get_no_step(name, blur):
    values = IN_ORDER[name]
    draft = draft_of(values + blur * values.std() * noise(*values.shape[::-1]).T[::-1])
    assert [step.evidence(draft) for step in STEPS] == [None] * 3


@pytest.mark.parametrize("sides", [(20, 20), (40, 60), (15, 200)])
@pytest.mark.parametrize("width", [2, 3])
def test_a_grid_that_covers_its_surface_twice_is_no_path(sides, width):
    u, v = np.indices(sides).reshape(2, -1) * TAU / np.c_[list(sides)]
    for east, north in (u, v), (v, u):
        sphere = np.c_[circle(east) * np.cos(north)[:, None], np.sin(north)]
        assert [step.evidence(draft_of(sphere[:, :width])) for step in STEPS] == [None] * 3


@pytest.mark.parametrize(
    ("signal", "steps", "truth"),
    [
        (np.sin(0.083 * TIME[:800]), ["delays"], 1),
        (np.sin(TAU * TIME[:800] / 20 + 0.1), ["delays"], 1),
        (np.sin(0.05 * TIME[:1500]) + 0.25 * noise(1500), ["smoothing", "delays"], 1),
        (np.exp(8 * np.cos(0.071 * TIME[:1500])), ["delays"], 1),
        (np.sin(0.2 * TIME) + np.sin(0.2 * 3**0.5 * TIME), ["delays"], 2),
        (IN_ORDER["Lorenz"][:, 0], ["delays"], 2.06),
        (HENON, ["delays"], 1.26),
    ],
    ids=["tone", "tone in step", "noisy tone", "pulses", "two tones", "Lorenz", "Henon"],
)
def test_a_signal_shows_its_attractor(signal, steps, truth):
    study = variscope.analyse(table(signal))
    assert names(study) == steps
    assert study.cloud.points.shape[1] >= 3
    assert len(study.cloud) == len(signal)
    assert dimension(study).value == pytest.approx(truth, rel=0.06)


@pytest.mark.parametrize("period", [4, 4.1, 10, 20])
def test_a_tone_sampled_in_step_is_one_loop(period):
    study = variscope.analyse(table(3 + np.sin(TAU * TIME[:300] / period + 0.3)))
    assert study.steps[0].parameters["stagger"]
    assert study.result("barcode").betti[:2] == [1, 1]


@pytest.mark.parametrize(
    "signal",
    [variscope.example("signal", n=100), variscope.example("signal", n=400), walk(1000, 1, 20)],
    ids=["few rows", "few periods", "red noise"],
)
def test_a_signal_that_gives_no_states_is_no_segment(signal):
    found = dimension(variscope.analyse(signal))
    assert found.sureness == "unsure" and found.phrase.startswith("perhaps")
    assert "longer" in found.text


@pytest.mark.parametrize("width", [2, 6, 30])
@pytest.mark.parametrize("size", [150, 1000])
def test_a_smooth_random_path_of_few_turns_is_in_doubt(size, width):
    path = gaussian_filter1d(noise(3 * size, width), size / 25, axis=0)[size:-size]
    assert "too short" in thinning.evidence(draft_of(path)).caveat


def test_a_recorded_path_that_never_returns_is_in_doubt():
    arc = np.c_[circle(ANGLE[::5] / 2), ANGLE[::5]]
    assert thinning.evidence(draft_of(arc)) is None
    found = thinning.evidence(draft_of(arc, runs=(np.arange(len(arc)),)))
    assert "too short" in found.caveat and not found.taken


def test_the_lattice_of_two_tones_is_no_fractal():
    phase = TAU * 0.0233 * np.arange(6000)
    signal = np.sin(phase + 1) + np.sin(1.618034 * phase) + 0.01 * noise(6000)
    assert dimension(variscope.analyse(table(signal))).value == 2


def test_windows_stay_in_their_run_and_repeat_at_its_end():
    runs = np.array([0, 2, 4, 6, 8]), np.array([9, 7, 5, 3]), np.array([1])
    made = delays.delays(draft_of(np.arange(10), runs), delays.Parameters(2, 2, False)).draft
    assert made.cloud.columns == ("x1", "x1[+2]")
    assert made.cloud.points[runs[0]].tolist() == [[0, 4], [2, 6], [4, 8], [4, 8], [4, 8]]
    assert made.cloud.points[runs[1]].tolist() == [[9, 5], [7, 3], [7, 3], [7, 3]]
    assert made.cloud.points[1].tolist() == [7, 3]


def test_staggered_windows_lie_on_the_signal():
    made = delays.delays(draft_of(TIME[:50] ** 3), delays.Parameters(4, 3, True)).draft
    times = np.cbrt(made.cloud.points)
    assert np.diff(times) == pytest.approx(4)
    assert np.array_equal(np.floor(times[:41, 0]), TIME[:41])


def test_smoothing_is_a_moving_mean_within_each_run():
    values, runs = noise(20), (np.arange(0, 20, 2), np.arange(19, 0, -2))
    made = smoothing.smoothing(draft_of(values, runs), smoothing.Parameters(3)).draft
    for run in runs:
        means = np.pad(np.convolve(values[run], np.ones(3) / 3, "valid"), 1, "edge")
        assert made.cloud.points[run, 0] == pytest.approx(means)


def test_thinning_by_hand_keeps_every_kth_row_of_each_run():
    runs = np.arange(5), np.arange(11, 4, -1)
    made = thinning.thinning(draft_of(noise(12, 2), runs), thinning.Parameters(3)).draft
    assert made.analysed.tolist() == [0, 3, 5, 8, 11]


@pytest.mark.parametrize(
    ("path", "truth"),
    [(walk(5000, 4, 40), 4), (torus(0.02 * TIME, 0.02 * 2**0.5 * TIME), 2)],
    ids=["well", "quasi-periodic"],
)
def test_a_path_answers_for_the_set_that_it_explores(path, truth):
    study = variscope.analyse(path)
    assert names(study) == ["thinning"]
    assert "a path" in study.steps[0].reason
    assert dimension(study).value == truth
    assert len(study.result("local").dimension) == len(path)


@pytest.mark.parametrize("inertia", [True, False])
@pytest.mark.parametrize("size", [100, 300])
def test_a_few_rows_of_a_wide_walk_are_in_doubt(size, inertia):
    assert "too short" in thinning.evidence(draft_of(walk(size, 30, 200, inertia))).caveat


@pytest.mark.parametrize("inertia", [True, False])
def test_a_walk_that_is_too_short_is_never_sure(inertia):
    path = walk(600, 5, 200, inertia)
    found = dimension(variscope.analyse(path))
    assert found.sureness == "unsure"
    assert "too short" in found.text
    assert "too short" not in dimension(variscope.analyse(path, prepare={"thinning": False})).text


@pytest.mark.parametrize(
    "choice",
    [{"delays": {"delay": 30}}, {"smoothing": {"window": 50}}, {"thinning": {"every": 50}}],
)
def test_a_window_longer_than_the_record_is_refused(choice):
    with pytest.raises(InputError, match=r"too long|shorter|single point"):
        _ = variscope.analyse(noise(50, 1), prepare=choice).steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [2, 7, 400])
@pytest.mark.parametrize("run_length", [1, 3, 400])
def test_odd_tables_raise_nothing_but_a_refusal(size, run_length):
    time, runs = TIME[:size], tuple(np.split(np.arange(size), range(run_length, size, run_length)))
    tone = np.sin(0.3 * time)
    for values in (0 * time, time > 0, time // 50, 1e140 * tone, 1e-140 * walk(size, 3, 9), tone):
        draft = draft_of(values, runs)
        for step in STEPS:
            found = step.evidence(draft)
            try:
                made = step.transform(draft, step.parameters(**found.parameters if found else {}))
            except InputError:
                assert found is None
            else:
                assert len(made.draft.cloud) == size
                assert np.isfinite(made.draft.cloud.points).all()
