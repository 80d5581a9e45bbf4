import csv
import json
import os

import numpy as np
import pytest

from variscope import Cloud, InputError, Result, read
from variscope.engine import results
from variscope.storage.atomic import replacing
from variscope.storage.export import write_result, write_rows

LABELS = {"kind": np.array(["=1+1", 'a, "b"', "'-x"]), "energy": np.array([0.5, -1, 2])}
CLOUD = Cloud([[0, 1 / 3], [1, -2], [2, 1e-30]], ("id", "@y"), LABELS)


@pytest.fixture
def exported(tmp_path):
    def export(**fields):
        write_result(Result("any", "", fields), CLOUD, tmp_path / "a.CSV")
        with (tmp_path / "a.CSV").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    return export


def test_values_stand_beside_their_rows_and_text_stays_text(exported):
    rows = exported(
        dimension=results.PerPoint(np.array([2, np.nan, 1]), whole=True),
        state=results.PerPoint(np.array([0, 1, 0]), names=("flat", "bent")),
        hidden=results.PerPoint(np.zeros(3), listed=False),
    )
    assert rows[0] == ["row", "id", "'@y", "kind", "energy", "dimension", "state"]
    assert rows[1] == ["1", "0.0", str(1 / 3), "'=1+1", "0.5", "2", "flat"]
    assert rows[2] == ["2", "1.0", "-2.0", 'a, "b"', "-1.0", "", "bent"]


def test_curves_bars_polynomials_and_numbers(exported):
    curves = results.Curves({"mle": np.array([2, np.nan])})
    assert exported(scales=results.Array(np.array([0.1, 0.2])), curves=curves) == [
        ["scales", "mle"],
        ["0.1", "2.0"],
        ["0.2", ""],
    ]
    bars = results.Bars([np.array([[0, np.inf]]), np.array([[1, 2.5]])])
    assert exported(bars=bars)[1:] == [["0", "0.0", "inf"], ["1", "1.0", "2.5"]]
    circle = results.Polynomials({"variables": 1, "terms": [[[[2], "1"], [[0], "-1"]]]})
    assert exported(polynomials=circle)[1:] == [["2", "x1**2 - 1"]]
    assert exported(size=results.Number(2), interval=results.Interval((1, np.inf)))[1:] == [
        ["size", "2"],
        ["interval[low]", "1"],
        ["interval[high]", ""],
    ]


def test_json_and_unknown_suffix(tmp_path):
    result = Result("any", "", {"size": results.Number(np.nan)})
    write_result(result, CLOUD, tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == result.plain()
    with pytest.raises(InputError, match=r"\.csv or \.json"):
        write_result(result, CLOUD, tmp_path / "a.doc")


@pytest.mark.parametrize(
    "cloud",
    [
        CLOUD,
        Cloud([[1, 2], [3, 4], [5, 7]], ("400", "410"), {"class": np.arange(3), "n": np.arange(3)}),
        Cloud([1, 2, 3], ("# a; b",)),
        Cloud(1 - np.eye(3), is_distance_matrix=True),
    ],
)
@pytest.mark.parametrize("rows", [[0, 1, 2], [2, 0], [1]])
def test_rows_read_back(tmp_path, cloud, rows):
    write_rows(cloud, np.array(rows), tmp_path / "a.csv")
    found, expected = read(tmp_path / "a.csv"), cloud.subset(np.array(rows), "a")
    np.testing.assert_equal((found.points, found.labels), (expected.points, expected.labels))
    assert found.columns == expected.columns
    assert found.is_distance_matrix == cloud.is_distance_matrix or len(rows) < 3


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (tmp_path / "a.png").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "a.png") as temporary:
        temporary.write_text("half")
        raise ZeroDivisionError
    assert temporary.suffix == ".png"
    assert os.listdir(tmp_path) == ["a.png"] and (tmp_path / "a.png").read_text() == "old"


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_replacing_keeps_links_and_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    with replacing(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
