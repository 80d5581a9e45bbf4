"""Data frames, AnnData objects, sparse matrices and arrays with blanks, handed to the API."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import variscope
from variscope import InputError
from variscope.storage import readers, script
from variscope.storage.project import Project, SampleEntry

pytestmark = pytest.mark.filterwarnings("error")

N = 60
ROWS = np.arange(N)
RING = variscope.example("circle", n=N).points
DATES = pd.date_range("2024-03-30", periods=N, freq="h")


def ring(**columns):
    return pd.DataFrame(RING, columns=["a", "b"]).assign(**columns)


@pytest.mark.parametrize(
    "frame",
    [
        ring(kind=np.where(ROWS % 2, "wild type", None), ok=ROWS % 3 == 0),
        ring(when=DATES, site=pd.Categorical(np.where(ROWS % 2, "north", "south"))),
        ring(cluster=ROWS % 3, index=ROWS, count=pd.array(ROWS**2 % 7, "Int64")),
        ring(spelled=(ROWS / 8).astype(str), boxed=(ROWS % 7 / 2).astype(object)),
        ring(when=DATES).set_index("when"),
        ring().set_axis([f"cell {row}" for row in ROWS]),
        ring().sample(frac=1, random_state=0),
        pd.DataFrame({"sample": ROWS + 1, "a": RING[:, 0], "b": RING[:, 1]}),
        pd.DataFrame(np.linalg.norm(RING[:, None] - RING, axis=2), *[[f"p{r}" for r in ROWS]] * 2),
    ],
)
def test_a_data_frame_is_read_as_its_csv(frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv", index=frame.index.dtype.kind != "i")
    ours, theirs = variscope.analyse(frame).given_cloud, variscope.read(tmp_path / "a.csv")
    assert (ours.columns, ours.is_distance_matrix) == (theirs.columns, theirs.is_distance_matrix)
    np.testing.assert_allclose(ours.points, theirs.points)
    np.testing.assert_equal(ours.labels, theirs.labels)


def test_categories_durations_and_zoned_dates_are_labels():
    zoned = DATES.tz_localize("UTC").tz_convert("Europe/Paris")
    frame = ring(dose=pd.Categorical(ROWS % 3 / 2), elapsed=DATES - DATES[0], when=zoned)
    cloud = variscope.read(frame)
    assert cloud.columns == ("a", "b")
    assert cloud.labels["dose"][1] == 0.5 and cloud.labels["elapsed"][1] == 3600
    assert cloud.labels["when"][1] == "2024-03-30 01:00:00"


@pytest.mark.parametrize("wrap", [pd.DataFrame, sparse.csr_array, sparse.coo_matrix, np.array])
def test_a_table_without_names_is_its_numbers(wrap):
    for values in (np.c_[ROWS, ROWS**2 % 7], RING > 0):
        cloud = variscope.analyse(wrap(values)).given_cloud
        assert cloud.columns == ("x1", "x2") and np.array_equal(cloud.points, values)


def test_named_columns_in_any_form_keep_their_names():
    for data in (ring().to_dict("list"), ring().to_records(index=False)):
        assert variscope.analyse(data).given_cloud.columns == ("a", "b")
    assert variscope.analyse(ring()["b"]).given_cloud.columns == ("b",)


def test_anndata_is_labelled_by_obs_and_keeps_its_index():
    obs = pd.DataFrame({"kind": pd.Categorical(ROWS % 2)}, [f"cell {row}" for row in ROWS])
    embeddings = {"X_pca": np.c_[RING, RING]}
    data = SimpleNamespace(
        X=sparse.csr_matrix(RING), obs=obs, var_names=["id", "g"], obsm=embeddings
    )
    study = variscope.analyse(data)
    assert study.cloud.columns == ("id", "g") and np.array_equal(study.cloud.points, RING)
    frame = study.to_frame()
    assert frame.index.equals(obs.index) and list(frame["kind"]) == list(ROWS % 2)
    assert variscope.read(data, array="obsm/X_pca").points.shape == (N, 4)


def test_the_index_survives_filling():
    frame = ring(when=DATES, site=ROWS % 2).set_index(["site", "when"])
    frame.iloc[3, 0] = np.nan
    filled = variscope.analyse(frame, fill_missing=True).to_frame()
    assert filled.index.equals(frame.index) and "when" not in filled.columns
    assert np.isnan(frame.iloc[3, 0]) and np.isfinite(filled["a"]).all()


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, np.ma.masked_invalid, np.ndarray.tolist])
def test_the_message_for_a_blank_gives_a_call_that_fills_it(wrap):
    values = np.c_[RING, RING.sum(axis=1)]
    data = wrap(np.where((ROWS == 4)[:, None] & [False, True, False], np.nan, values))
    with pytest.raises(InputError, match=r"Row 5, column 2 .*read\(data, fill_missing=True\)"):
        variscope.analyse(data)
    np.testing.assert_allclose(variscope.read(data, fill_missing=True).points, values, atol=0.01)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame(), "empty"),
        (ring().iloc[:0], "empty"),
        (ring(c=1j), "complex"),
        (ring(c=["oops", *ROWS[1:]]), "'oops', which is not a number"),
        (pd.DataFrame({"name": ["a", "b"]}), "No column holds coordinates"),
        ({"a": [1, 2], "b": [1]}, "one length"),
        (sparse.csr_array((2_000_000, 30_000)), "the limit is"),
        (sparse.csr_array((100_000, 30_000)), "No column of the matrix varies"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=message):
        variscope.analyse(data)


def test_the_script_for_an_array_reads_no_file(monkeypatch):

    monkeypatch.setattr(readers, "read", lambda *_, **__: pytest.fail("it read a path"))
    cloud = variscope.Cloud(np.eye(3))
    sample, result = SampleEntry.of(cloud), variscope.barcode(cloud)
    assert "variscope.Cloud(" in script.python_script(Project((sample,)), sample, result)
