"""The views that the engine gives the window: t-SNE, rulers, and rows as pictures."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import variscope
from variscope.engine.errors import InputError
from variscope.engine.sample import Sample
from variscope.engine.views import tsne
from variscope.engine.views.embedding import embed
from variscope.engine.views.known_angle import align
from variscope.engine.views.opening import Side
from variscope.engine.views.pictures import pictures_in


@pytest.mark.parametrize("space", ["euclidean", "projective", "distances"])
def test_tsne_keeps_classes_apart_also_among_the_rows_that_it_only_places(space, monkeypatch):
    monkeypatch.setattr(tsne, "MOST_POINTS", 100)
    random, classes = np.random.default_rng(0), np.arange(300) % 5
    points = np.eye(20)[classes] + random.normal(0, 0.08, (300, 20))
    if space == "projective":
        points *= random.normal(size=(300, 1))
    is_matrix = space == "distances"
    cloud = variscope.Cloud(cdist(points, points) if is_matrix else points, (), {}, "", is_matrix)
    view = embed(Sample(cloud, space == "projective"), "t-sne", [])
    centres = [view.positions[classes == each].mean(axis=0) for each in range(5)]
    assert np.array_equal(cdist(view.positions, centres).argmin(axis=1), classes)
    assert view.flat and view.ruler is None


def test_tsne_takes_the_fewest_points_and_refuses_fewer():
    line = np.arange(5.0).repeat(3)
    assert np.isfinite(embed(Sample(variscope.Cloud(line)), "t-sne", []).positions).all()
    with pytest.raises(InputError, match="5 distinct points"):
        embed(Sample(variscope.Cloud(line[3:])), "t-sne", [])


def test_the_opening_view_hides_no_loop_and_shows_what_stands_on_the_ground():
    random = np.random.default_rng(0)
    turn, along = random.uniform(0, 2 * np.pi, 600), random.random(900)
    arms = np.eye(6)[np.arange(900) % 3] * along[:, None] * [3, 6, 5, 0, 0, 0]
    loop = np.outer(4 - np.cos(turn), np.eye(6)[0]) + np.outer(np.sin(turn), np.eye(6)[3])
    upright = np.c_[np.cos(turn), np.sin(turn)] @ Side().rotation[[0, 2]]
    for points, caption in (np.vstack([loop, arms]), "Principal axes 1, "), (upright, "x1, x2, x3"):
        view = embed(Sample(variscope.Cloud(points)), "principal", [])
        seen = view.positions[:600, :3] @ view.side.rotation[:2].T
        long, short = np.linalg.svd(seen - seen.mean(axis=0), compute_uv=False)
        assert view.caption.startswith(caption) and short > 0.3 * long

    street = random.random((900, 3)) * [60, 40, 9]
    street[300:, 2] = 0
    torus = variscope.example("torus").points
    low, usual = (embed(Sample(variscope.Cloud(p)), "principal", []).side for p in (street, torus))
    assert usual == Side() and low.elevation < np.radians(30)


def test_a_ruler_gives_back_the_values_of_the_columns():
    points = np.random.default_rng(0).random((200, 4)) * [1, 50, 3, 9] + 1000
    view = embed(Sample(variscope.Cloud(points)), "columns", ["x4", "x2"])
    ruler = view.ruler
    assert ruler.names == ("x4", "x2")
    assert ruler.centre + ruler.radius * view.positions[:, :2] == pytest.approx(points[:, [3, 1]])


@pytest.mark.parametrize(
    ("shape", "stored_as"),
    [((28, 28), (0, 1)), ((12, 30), (0, 1)), ((16, 16, 3), (0, 1, 2)), ((16, 16, 3), (2, 0, 1))],
)
@pytest.mark.parametrize("label_at", [None, 0, -1])
def test_the_layout_of_pictures_is_found_from_their_pixels(shape, stored_as, label_at):
    random = np.random.default_rng(0)
    images = gaussian_filter(random.normal(size=(60, *shape)), (0, 2, 2, 1)[: len(shape) + 1])
    table = np.array([image.transpose(stored_as).ravel() for image in images])
    if label_at is not None:
        table = np.insert(table, label_at % (table.shape[1] + 1), np.arange(60) % 2, axis=1)
    assert np.array_equal(table[7, pictures_in(variscope.Cloud(table)).columns], images[7])


def test_small_digits_are_pictures_and_other_tables_are_not():
    assert pictures_in(variscope.Cloud(load_digits().data)).columns.shape == (8, 8)
    random = np.random.default_rng(0)
    noise, heading = random.normal(size=(200, 144)), random.uniform(0, 2 * np.pi, (200, 1))
    tuned = np.exp(np.cos(heading - np.linspace(0, 2 * np.pi, 144)))
    for table in noise, noise.cumsum(axis=1), tuned, noise[:, :3] @ noise[:3], noise + 9 * heading:
        assert pictures_in(variscope.Cloud(table)) is None


@pytest.mark.parametrize(("unit", "start"), [(1, 0), (1, -180), (np.pi / 180, -180)])
def test_an_angle_is_turned_and_mirrored_onto_the_label_that_it_follows(unit, start):
    random = np.random.default_rng(0)
    heading, other = random.uniform(start, start + 360, (2, 2000))
    angles = np.radians(100 - heading + random.normal(0, 10, 2000)) % (2 * np.pi)
    labels = {"other": other, "name": other.astype(str)}
    assert align(angles, labels) is None
    heading[:5] = np.nan
    found = align(angles, labels | {"heading": unit * heading})
    assert (found.label, found.start) == ("heading", start)
    assert found.error == pytest.approx(6.74, abs=0.5)  # The median size of that noise.
