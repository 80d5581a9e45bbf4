"""Pieces, the checks on a dimension, and samples whose layout misleads."""

from dataclasses import replace

import numpy as np
import pytest

import variscope
from variscope.engine.dimension.answers import is_fractal
from variscope.engine.findings.study import findings_of
from variscope.engine.space.approximate import approximate_nearest
from variscope.engine.space.pieces import count_notable, find_pieces
from variscope.engine.space.repeats import distinct
from variscope.engine.space.spaces import Euclidean


@pytest.fixture
def random():
    return np.random.default_rng(3)


def circle(turns):
    return np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]


def findings(points):
    study = variscope.analyse(points, prepare=False)
    return findings_of({kind: study.result(kind) for kind in ("local", "dimension")})


def pieces_of(points, dimension):
    space = Euclidean(points)
    return find_pieces(space, space.nearest(16), np.full(len(points), dimension))


def test_chance_gaps_do_not_cut_a_curve(random):
    for size in np.geomspace(100, 5000, 12).astype(int):
        along = random.random(size) ** 1.5
        assert count_notable(pieces_of(np.c_[along, np.sin(5 * along)], 1).label) == 1


def test_sheets_whose_tails_mingle_are_two_pieces(random):
    layer = random.integers(2, size=1000)
    label = pieces_of(np.c_[random.normal(size=(1000, 2)), 2 * layer], 2).label
    assert count_notable(label) == 2
    assert np.mean((label == label[0]) == (layer == layer[0])) > 0.99


def test_a_large_sample_shows_a_gap_that_a_few_of_its_points_would_not(random):
    turns = random.random(30_000)
    rings = circle(turns) * (1 + 0.01 * (np.arange(len(turns)) % 2))[:, None]
    assert count_notable(pieces_of(rings, 1).label) == 2
    assert count_notable(pieces_of(circle(0.999 * turns), 1).label) == 1


def test_evenly_stepped_loops_are_apart_though_they_pass_within_two_steps():
    loop = circle(np.arange(72) / 72)
    loops = np.vstack([loop + np.array([2.13 * place, 0]) for place in range(6)])
    assert count_notable(pieces_of(loops, 1).label) == 6


def test_crossing_parts_are_one_piece(random):
    disk = np.c_[random.uniform(-1, 1, (800, 2)), np.zeros(800)]
    found = findings(np.r_[disk, np.outer(random.uniform(-1, 1, 300), [0, 0, 1])])
    assert (found["pieces"].value, found["dimension"].interval) == (1, (1, 2))


def test_scan_lines_are_a_surface_but_not_surely():
    found = findings(np.indices((15, 150)).reshape(2, -1).T / [15, 150])
    assert (found["dimension"].value, found["pieces"].value) == (2, 1)
    assert found["dimension"].sureness != "sure" and "scan lines" in found["dimension"].text


def test_a_coil_with_chance_breaks_is_no_set_of_scan_lines(random):
    turn = random.random(1500)
    tube = 0.25 * circle(20 * turn)
    coil = np.c_[circle(turn) * (1 + tube[:, :1]), tube[:, 1]] + random.normal(0, 0.003, (1500, 3))
    assert findings(coil)["dimension"].value == 1


@pytest.mark.parametrize("own", [[1, 2], [3, 2], [2, 2, 1]])
def test_betti_numbers_and_pieces_never_contradict_each_other(random, own):
    rings = circle(random.random(600)) + np.repeat([[0, 0], [4, 0]], 300, axis=0)
    study = variscope.analyse(rings)
    results, _ = study.default_results(["local", "dimension", "barcode"])
    fields = study.result("barcode", compare_fields=True).fields
    misread = fields | dict.fromkeys(("betti", "other_betti"), replace(fields["betti"], value=own))
    found = study.findings_from(results | {"barcode": replace(results["barcode"], fields=misread)})
    assert found["betti"].value == [found["pieces"].value, 2]
    assert found["betti"].sureness != "sure"
    assert "torsion" not in found["betti"].text


def test_an_annulus_has_a_side_and_a_noisy_ring_has_none(random):
    ring = circle(random.random(2000))
    assert findings(ring * random.uniform(0.85, 1, (2000, 1)))["dimension"].value == 2
    noisy = findings(ring + 0.043 * random.normal(size=ring.shape))["dimension"]
    assert (noisy.value, noisy.sureness) == (1, "sure")


def test_a_slab_is_not_surely_a_sheet(random):
    found = findings(random.random((2000, 3)) * [1, 1, 0.08])["dimension"]
    assert found.sureness != "sure" and found.interval[1] >= 3


def test_unequal_spreads_of_a_bell_are_no_noise(random):
    assert findings(random.normal(size=(1500, 4)) * [5, 5, 1, 1])["dimension"].value == 4


def test_few_points_cannot_show_a_solid_and_the_finding_says_how_many_could(random):
    found = findings(random.random((200, 3)))["dimension"]
    assert (found.value, found.interval) == (3, (2, 3))
    assert found.sureness != "sure" and "500" in found.text


def test_a_high_dimension_is_a_fraction_that_follows_the_truth(random):
    results = []
    for inputs in 14, 20:
        layer = random.normal(size=(600, inputs))
        for width in 40, 60:
            layer = np.tanh(layer @ random.normal(0, 0.3, (layer.shape[1], width)))
        results.append(variscope.global_dimension(layer, prepare=False))
        assert results[-1].dimension % 1 and not is_fractal(results[-1])
        assert results[-1].interval[0] < inputs < results[-1].interval[1]
        assert "at the scale" in results[-1].summary
    assert results[0].dimension < results[1].dimension


def test_approximate_neighbours_of_a_thin_shape_are_nearly_all_exact(random):
    space = Euclidean(np.sin(random.normal(size=(6000, 4)) @ random.normal(size=(4, 12)) / 2))
    rough, exact = approximate_nearest(space, 8), space.nearest(8)
    assert np.mean(rough.indices == exact.indices) > 0.95
    apart = np.linalg.norm(space.coordinates[rough.indices] - space.coordinates[:, None], axis=2)
    np.testing.assert_allclose(rough.distances, apart)


def test_clumps_of_far_outliers_do_not_make_the_shape_a_repeat(random):
    ring = np.pad(circle(random.random(400)), ((0, 0), (0, 38))) + random.normal(0, 0.15, (400, 40))
    clumps = random.normal(0, 30, (3, 40)).repeat(7, axis=0) + random.normal(0, 0.3, (21, 40))
    assert distinct(Euclidean(np.r_[ring, clumps])).space.size >= 400


def test_one_equation_does_not_settle_the_dimension_of_a_sample_that_reads_lower(random):
    turns = random.random((3, 160))
    wobbly = [circle(each) * (1 + 0.2 * np.sin(10 * np.pi * each))[:, None] for each in turns[:2]]
    found = variscope.analyse(np.hstack([*wobbly, circle(turns[2])])).findings
    assert found["dimension"].value == 3 or found["dimension"].sureness != "sure"
    assert found["equations"].sureness != "sure"


def test_a_named_method_is_never_sure(random):
    twonn = variscope.global_dimension(random.random((3000, 2)), "twonn")
    assert findings_of({"dimension": twonn})["dimension"].sureness == "likely"


def test_the_circle_through_a_narrow_annulus_does_not_make_it_a_curve(random):
    annulus = circle(random.random(3000)) * np.sqrt(random.uniform(0.85**2, 1, (3000, 1)))
    found = variscope.analyse(annulus).findings
    assert found["dimension"].value == 2 and found["equations"].sureness != "sure"
