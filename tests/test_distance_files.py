"""Distances with gaps, lists of pairs, and similarities."""

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from scipy.sparse.csgraph import shortest_path

import variscope
from variscope import InputError, read
from variscope.engine.space.unjoined import completed
from variscope.storage.readers import NeedsChoice, preview, read_text

POINTS = np.random.default_rng(0).normal(size=(8, 30))
FULL = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)
GROUPS = np.where(np.arange(8)[:, None] // 4 == np.arange(8) // 4, FULL, np.inf)
CORRELATIONS = np.corrcoef(POINTS)
NAMES = list("pqrstuvw")
PAIRS = [(i, j, GROUPS[i, j]) for i in range(8) for j in range(i) if np.isfinite(GROUPS[i, j])]


def text_of(rows, separator=",", gap="inf"):
    return "\n".join(separator.join(map(str, row)) for row in rows).replace("inf", gap)


def lower(matrix, diagonal):
    return [row[: place + diagonal] for place, row in enumerate(matrix)]


def blanked(matrix):
    return pd.DataFrame(np.where(np.isinf(matrix), np.nan, matrix))


UNJOINED = {
    "inf": text_of(GROUPS),
    "Inf": text_of(GROUPS, " ", "Inf"),
    "sign": text_of(GROUPS, ";", "∞"),
    "NA": text_of(GROUPS, " ", "NA"),
    "blank": text_of(GROUPS, gap=""),
    "blank between tabs": text_of(GROUPS, "\t", ""),
    "pandas": blanked(GROUPS).to_csv(),
    "pandas with names": blanked(GROUPS).set_axis(NAMES).set_axis(NAMES, axis=1).to_csv(),
    "triangle": text_of(lower(GROUPS, 0)),
    "triangle with blanks": text_of(lower(GROUPS, 1), gap=""),
    "pairs": text_of(PAIRS, " "),
    "pairs from 1, both ways": text_of(
        [row for i, j, d in PAIRS for row in [(i + 1, j + 1, d), (j + 1, i + 1, d)]]
    ),
    "pairs with a header": "source,target,distance\n" + text_of(PAIRS),
    "pairs in another order": "Dist,kind,from,to\n"
    + text_of([(d, "a", i, j) for i, j, d in PAIRS]),
    "pairs of names": text_of([(NAMES[i], NAMES[j], d) for i, j, d in PAIRS]),
}


@pytest.mark.parametrize("way", UNJOINED)
def test_pairs_that_are_not_joined(way):
    found = read_text(UNJOINED[way])
    np.testing.assert_array_equal(found.points, GROUPS)
    assert found.is_distance_matrix and "16 pairs not joined" in found.reading["summary"]
    shown = preview(text=UNJOINED[way])
    again = read_text(UNJOINED[way], **shown.options | shown.role_options(list(shown.roles)))
    np.testing.assert_array_equal(again.points, GROUPS)


def test_sparse_matrices_tell_absent_from_zero(tmp_path):
    pairs, expected = [(1, 0, 0.0), *PAIRS[1:]], GROUPS.copy()
    expected[0, 1] = expected[1, 0] = 0
    rows, columns, lengths = zip(*pairs, strict=True)
    matrix = scipy.sparse.csc_array((lengths, (rows, columns)), (8, 8))
    scipy.sparse.save_npz(tmp_path / "a.npz", matrix)
    scipy.io.savemat(tmp_path / "a.mat", {"D": matrix})
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix)
    for name in "a.npz", "a.mat", "a.mtx":
        np.testing.assert_array_equal(read(tmp_path / name).points, expected)


def test_barcodes_use_only_the_given_edges(tmp_path):
    bars = variscope.barcode(read_text(UNJOINED["pairs"])).bars
    assert np.isinf(bars[0][:, 1]).sum() == 2
    (tmp_path / "a.edges").write_text("0 1\n1 2\n2 3\n3 0")
    assert variscope.barcode(read(tmp_path / "a.edges")).bars[1].tolist() == [[1, np.inf]]


def test_other_analyses_get_shortest_paths():
    steps = np.abs(np.arange(8)[:, None] - np.arange(8))
    chain = np.where(steps > 1, np.inf, FULL)
    np.testing.assert_allclose(completed(chain), shortest_path(chain))
    assert (completed(GROUPS)[:4, 4:] == 2 * GROUPS[np.isfinite(GROUPS)].max()).all()


def test_whole_numbers_may_be_pairs_or_points():
    cycle = "0 1 1\n1 2 1\n2 3 1\n3 0 1"
    with pytest.raises(NeedsChoice) as error:
        read_text(cycle)
    assert [read_text(cycle, **o).points.shape for _, o in error.value.choices] == [(4, 4), (4, 3)]
    with pytest.raises(NeedsChoice, match="i, j and a distance"):
        read_text("0 1 0.5\n0 2 0.7\n0 3 0.2\n0 4 0.9")
    heights = [(x, y, 1 + x / 7 + y / 3) for x in range(5) for y in range(5)]
    assert read_text(text_of(heights)).points.shape == (25, 3)


def test_faults_among_distances_are_named():
    with pytest.raises(NeedsChoice, match="Row 2, column 7 holds 'oops'"):
        read_text(text_of([GROUPS[0], [*GROUPS[1, :6], "oops", np.inf], *GROUPS[2:]]))
    for row, message in [("2,3,-1", "Row 4 is not"), ("0,1,9", "listed again")]:
        with pytest.raises(InputError, match=message):
            read_text(f"i,j,distance\n0,1,1\n1,2,1\n{row}")


def test_zeros_of_an_adjacency_matrix_are_not_taken_for_distances():
    text = text_of(GROUPS, gap="0")
    with pytest.raises(NeedsChoice, match="not joined: --distance-matrix sparse"):
        read_text(text)
    np.testing.assert_array_equal(read_text(text, distance_matrix="sparse").points, GROUPS)
    twins = FULL[np.ix_([0, *range(8)], [0, *range(8)])]
    np.testing.assert_array_equal(read_text(text_of(twins)).points, twins)


@pytest.mark.parametrize(("spelling", "digit"), [("%.2f", 0.01), ("%.3g", 0.01), ("%.0f", 1)])
def test_asymmetry_in_the_last_printed_digit(spelling, digit):
    def written(error):
        matrix = FULL * (10 if digit == 1 else 1)
        matrix[1, 0] += error
        return text_of([[spelling % value for value in row] for row in matrix])

    assert read_text(written(digit)).is_distance_matrix
    with pytest.raises(NeedsChoice, match="differs"):
        read_text(written(3 * digit))


@pytest.mark.parametrize(
    "text",
    [
        text_of([[name, *row] for name, row in zip(NAMES, lower(FULL, 0), strict=True)], " "),
        pd.DataFrame(FULL, NAMES, NAMES).where(np.tri(8, k=-1) > 0).to_csv(),
        pd.DataFrame(FULL, NAMES, NAMES).where(np.tri(8) == 0).to_csv(),
    ],
    ids=["phylip", "lower", "upper"],
)
def test_triangles_with_names(text):
    found = read_text(text)
    np.testing.assert_array_equal(found.points, FULL)
    assert found.labels["row name"].tolist() == NAMES


@pytest.mark.parametrize(
    "text",
    [
        text_of(CORRELATIONS),
        pd.DataFrame(CORRELATIONS, NAMES, NAMES).to_csv(),
        text_of(lower(CORRELATIONS, 1)),
        text_of(lower(CORRELATIONS, 0)),
        text_of(np.triu(CORRELATIONS)),
        text_of(CORRELATIONS - np.diag(CORRELATIONS.diagonal())),
    ],
    ids=["square", "named", "triangle", "no diagonal", "upper half", "zero diagonal"],
)
def test_correlations_are_offered_as_distances(text):
    with pytest.raises(NeedsChoice, match="correlations") as error:
        read_text(text)
    centred = POINTS - POINTS.mean(axis=1, keepdims=True)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    expected = np.linalg.norm(unit[:, None] - unit, axis=2), 1 - CORRELATIONS, 1 - abs(CORRELATIONS)
    for (_, options), matrix in zip(error.value.choices, expected, strict=False):
        np.testing.assert_allclose(read_text(text, **options).points, matrix, atol=1e-12)


def test_positive_similarities(tmp_path):
    np.testing.assert_allclose(read_text(text_of(POINTS @ POINTS.T), similarity="chord"), FULL)
    kernel = np.exp(-FULL / 10)
    (tmp_path / "correlations.csv").write_text(text_of(lower(kernel, 0)))
    (tmp_path / "a.csv").write_text(text_of(lower(kernel, 1)))
    for path in tmp_path.iterdir():
        with pytest.raises(NeedsChoice, match="--similarity"):
            read(path)
        np.testing.assert_allclose(read(path, similarity="complement").points, 1 - kernel)


def test_the_preview_asks_about_a_large_matrix_too(app, tmp_path):
    from variscope.gui.import_dialog import ImportDialog, Source

    correlations = np.corrcoef(np.random.default_rng(1).normal(size=(210, 5)))
    np.save(tmp_path / "a.npy", correlations)
    dialog = ImportDialog(app.workspace, Source(tmp_path / "a.npy"), {})
    dialog.open()
    app.settle()
    assert "correlations" in dialog.problem.text()
    app.press(dialog, "Use 1 − r")
    assert dialog.options == {"similarity": "complement"} and not dialog.problem.text()
    assert dialog.hint.text().startswith("Distances between 210 points")
    dialog.reject()


def test_a_named_matrix_whose_rows_were_sorted_is_still_a_matrix():
    order = np.random.default_rng(1).permutation(8)
    cloud = read_text(pd.DataFrame(FULL, NAMES, NAMES).iloc[order].to_csv())
    assert cloud.is_distance_matrix
    np.testing.assert_allclose(cloud.points, FULL[np.ix_(order, order)])
