import numpy as np
import pytest

import variscope
from variscope import InputError
from variscope.storage.readers import NeedsChoice, preview, read, read_text

RANDOM = np.random.default_rng(7)
SPHERE = variscope.example("sphere", n=1500).points
EXTRA = np.c_[10 * np.arange(1500), RANDOM.choice([1, 5, 9], 1500)]


def with_blanks(points, share=0.05):
    blank = np.random.default_rng(1).random(points.shape) < share
    blank[blank.all(axis=1)] = False
    return np.where(blank, np.nan, points), blank


@pytest.fixture
def fill(tmp_path):
    def fill(values, **options):
        np.save(tmp_path / "table.npy", values)
        return read(tmp_path / "table.npy", fill_missing=True, **options)

    return fill


def test_a_sphere_stays_a_surface(fill):
    values, blank = with_blanks(SPHERE)
    cloud = fill(values)
    assert (cloud.points[~blank] == SPHERE[~blank]).all()
    assert f"{blank.sum()} blank cells filled" in cloud.reading["summary"]
    assert variscope.global_dimension(cloud).dimension == 2
    assert (fill(values.T, transpose=True).points == cloud.points).all()


@pytest.mark.parametrize(
    ("table", "units", "share"),
    [
        (SPHERE, [1, 1e6, 1e-4], 0.05),
        (SPHERE, 1e130, 0.3),
        (np.c_[SPHERE, EXTRA], 1, 0.05),
        (np.c_[SPHERE, RANDOM.normal(0, 1e-3, (1500, 6)), np.ones(1500)], 1, 0.05),
        (SPHERE[SPHERE[:, 0].argsort()], 1, 0.05),
    ],
    ids=["units", "many blanks", "clock and class", "padded", "sorted"],
)
def test_filled_points_lie_on_the_shape(fill, table, units, share):
    values, blank = with_blanks(table * units, share)
    points = (fill(values).points / units)[blank[:, :3].any(axis=1), :3]
    # Neighbours are 0.05 apart.
    assert np.quantile(abs(np.linalg.norm(points, axis=1) - 1), 0.9) < 0.01


def test_clocks_classes_and_counts_keep_their_kind(fill):
    counts = RANDOM.poisson(20 + 20 * SPHERE[:, :1])
    points = fill(with_blanks(np.c_[SPHERE, EXTRA, counts])[0]).points
    assert (points[:, 3] == EXTRA[:, 0]).all() and set(points[:, 4]) == {1, 5, 9}
    assert (points[:, 5] == points[:, 5].round()).all() and points[:, 5].min() >= 0


def test_a_wide_table_needs_no_complete_row(fill):
    table = SPHERE[:300] @ np.random.default_rng(2).normal(size=(3, 150))
    values, blank = with_blanks(table, 0.1)
    assert blank.any(axis=1).all()
    assert np.quantile(abs(fill(values).points - table)[blank], 0.9) < 0.03


def test_columns_that_are_never_known_together(fill):
    table = SPHERE @ np.random.default_rng(2).normal(size=(3, 6))
    values = table.copy()
    values[::2, 0] = values[1::2, 1] = np.nan
    assert np.quantile(abs(fill(values).points - table)[np.isnan(values)], 0.9) < 0.1


def test_a_signal_is_filled_from_its_neighbours_in_time(fill):
    time = np.arange(2000) / 10
    table = np.c_[time, np.sin(time) + np.sin(1.7 * time)]
    values, blank = with_blanks(table)
    assert np.quantile(abs(fill(values).points - table)[blank], 0.9) < 0.03


@pytest.mark.parametrize("seed", range(20))
def test_tiny_and_degenerate_tables(fill, seed):
    random = np.random.default_rng(seed)
    table = random.integers(0, 1 + seed % 4, (3 + seed // 3, 2 + seed % 3)) * [1, 0.3][seed % 2]
    values = np.array(table, float)
    for row in range(1 + seed % 2):
        values[row, row] = np.nan
    points = fill(values, distance_matrix="no").points
    assert table.min() <= points.min() <= points.max() <= table.max()


def test_reading_asks_and_offers_to_fill():
    text = "x,y,kind\n1,2,a\n3,6,\n2,NA,b\n5,10,a\n4,8,b"
    with pytest.raises(NeedsChoice, match=r"Fill blank cells .*: --fill-missing") as asked:
        read_text(text)
    assert preview(text=text).choices == asked.value.choices
    cloud = read_text(text, **asked.value.choices[1][1])
    assert cloud.points[2].tolist() == [2, 4] and cloud.labels["kind"][1] == ""


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("NA,NA", "Row 3 has 0 of its 2 coordinates"),
        ("7,oops", "not a number"),
        ("7,inf", "finite"),
        ("7", "too short"),
    ],
)
def test_other_faults_are_not_filled(row, message):
    text = f"x,y\n1,2\n{row}\n3,6\n2,\n5,10\n4,8"
    with pytest.raises(NeedsChoice, match=message) as asked:
        read_text(text, fill_missing=True)
    cloud = read_text(text, fill_missing=True, **asked.value.choices[0][1])
    assert cloud.points.tolist() == [[1, 2], [3, 6], [2, 4], [5, 10], [4, 8]]


def test_a_column_with_too_little_is_named(fill):
    values = SPHERE.copy()
    values[20:, 1] = np.nan
    with pytest.raises(NeedsChoice, match="only 20 of 1,500 rows under column 2") as asked:
        fill(values)
    assert (fill(values, **asked.value.choices[0][1]).points == SPHERE[:, ::2]).all()
    with pytest.raises(InputError, match="too few"):
        fill(np.full((5, 2), np.nan))


def test_blank_distances_stay_unjoined():
    text = "0,1,,1\n1,0,1,\n,1,0,1\n1,,1,0"
    assert np.isinf(read_text(text, fill_missing=True, distance_matrix="yes").points).sum() == 4


def test_the_window_offers_to_fill(app, tmp_path):
    from variscope.gui.import_dialog import ImportDialog, Source

    np.save(tmp_path / "a.npy", with_blanks(SPHERE[:100])[0])
    dialog = ImportDialog(app.workspace, Source(tmp_path / "a.npy"), {})
    dialog.open()
    app.settle()
    app.press(dialog, "Fill blank cells from the nearest rows")
    assert dialog.options == {"fill_missing": True} and not dialog.problem.text()
    dialog.reject()
