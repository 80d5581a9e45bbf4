"""Per-point results as PLY and VTP, and `analyse` on many files."""

import base64
import csv
from xml.etree import ElementTree

import numpy as np
import pytest

import variscope
from variscope import main
from variscope.engine.results import PerPoint
from variscope.gui.commands import analyses
from variscope.storage import export

POINTS = np.array([[500_000.001, 5_400_000.002, 3], [500_001, 5_400_000, 4], [500_002, 0, 5]])
LABELS = {
    "Dimension": np.array([7, 8, 9]),
    "gps time": np.array([1e9 + 0.001, 0, 1]),
    "kind": np.array(["wall\nend_header", "-->", "<é>"]),
}
FIELDS = {"dimension": PerPoint(np.array([1, np.nan, 2]), whole=True)}
EXPECTED = {
    "dimension": [1, np.nan, 2],
    "Dimension_input": [7, 8, 9],
    "gps_time": LABELS["gps time"],
    "kind": [2, 0, 1],
}


def test_ply_has_exact_positions_a_scalar_for_each_value_and_colours(tmp_path):
    export.write_points(variscope.Cloud(POINTS, labels=LABELS), FIELDS, tmp_path / "a.ply")
    again = variscope.read(tmp_path / "a.ply")
    assert np.array_equal(again.points, POINTS) and len(set(again.labels["red"])) == 3
    for name, values in EXPECTED.items():
        np.testing.assert_array_equal(again.labels[f"scalar_{name}"], values)


def test_vtp_holds_the_same(tmp_path):
    export.write_points(variscope.Cloud(POINTS, labels=LABELS), FIELDS, tmp_path / "a.vtp")
    arrays = {
        item.get("Name"): np.frombuffer(base64.b64decode(item.text)[8:], item.get("type").lower())
        for item in ElementTree.parse(tmp_path / "a.vtp").iter("DataArray")
    }
    for name, values in (EXPECTED | {"positions": POINTS.ravel(), "offsets": [1, 2, 3]}).items():
        np.testing.assert_array_equal(arrays[name], values)


@pytest.mark.parametrize("width", [2, 6])
def test_other_widths_are_drawn_in_three_dimensions(tmp_path, width):
    np.savetxt(tmp_path / "a.txt", np.outer(np.arange(40) ** 1.5, np.arange(1, width + 1)))
    files = str(tmp_path / "a.txt"), "--output", str(tmp_path / "a.ply")
    assert main.execute(["local", "--method", "pca", *files]) == 0
    again = variscope.read(tmp_path / "a.ply")
    assert (np.diff(again.points[:, 0]) > 0).all() and np.allclose(again.points[:, 2], 0, atol=1e-6)
    assert (again.labels["scalar_dimension"] == 1).all()
    assert main.execute(["dimension", "--method", "twonn", *files]) == 2


def test_not_even_a_fault_in_one_file_costs_the_others(tmp_path, monkeypatch):
    def read(file, options):
        return 1 / 0 if file == "odd.csv" else study(file, options)

    study = analyses.current_study
    monkeypatch.setattr(analyses, "current_study", read)
    monkeypatch.chdir(tmp_path)
    np.savetxt("line.txt", np.outer(np.linspace(0, 1, 40), [1, 2]))
    assert main.execute(["analyse", "odd.csv", "gone.csv", "line.txt", "--output", "t.csv"]) == 2
    odd, gone, line = csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines())
    assert "ZeroDivisionError" in odd["error"] and "no such file" in gone["error"]
    assert (line["dimension"], line["error"]) == ("1", "")
