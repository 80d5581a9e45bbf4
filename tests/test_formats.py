"""Every format other than delimited text."""

import io
import random
import struct
import subprocess
import sys

import h5py
import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import scipy.io
import scipy.sparse
from scipy.spatial.transform import Rotation

from variscope import InputError, read
from variscope.storage.readers import NeedsChoice, preview

POINTS = np.round(np.random.default_rng(0).normal(size=(12, 3)), 5)
CLASSES = np.arange(12) % 3
ROWS = "".join(" ".join(map(str, point)) + "\n" for point in POINTS.tolist())
COLOURED = ROWS.replace("\n", " 255 0 9\n")


def ply(encoding, count=12, before=""):
    axes = "".join(f"property double {axis}\n" for axis in "xyz")
    return (
        f"ply\nformat {encoding} 1.0\ncomment made here\n{before}element vertex {count}\n{axes}"
        "property uchar red\nend_header\n"
    ).encode()


def binary(order):
    return b"".join(struct.pack(order + "dddB", *point, 7) for point in POINTS)


def frames(positions):
    return "".join(
        f"{len(frame)}\nstep\n" + "".join(f"C {x} {y} {z}\n" for x, y, z in frame.tolist())
        for frame in positions
    )


FACES = "element face 1\nproperty list uchar int vertex_indices\n"
FILES = {
    "plain.off": f"OFF\n# note\n12 1 0\n\n{ROWS}3 0 1 2\n".encode(),
    "joined.OFF": f"OFF12 0 0\n{ROWS}".encode(),
    "colours.off": f"COFF\n12 0 0\n{COLOURED}".encode(),
    "unannounced.off": f"OFF\n12 1 0\n{COLOURED}3 0 1 2".encode(),
    "landmarks.pts": f"version: 1\nn_points: 12\n{{\n{ROWS}}}\n".encode(),
    "frames.txt": frames(POINTS[:, None]).encode(),
    "normals.off": f"NOFF\n12 0 0\n{COLOURED}".encode(),
    "any.noff": f"nOFF\n3\n12 0 0\n{ROWS}".encode(),
    "one-line.off": f"nOFF\r\n3 12 0 0\r\n{ROWS}".encode(),
    "text.ply": ply("ascii") + ROWS.replace("\n", " 7\n").encode(),
    "little.ply": ply("binary_little_endian") + binary("<"),
    "big.ply": ply("binary_big_endian", before=FACES)
    + struct.pack(">B3i", 3, 0, 1, 2)
    + binary(">"),
    "list.xyz": ROWS.encode(),
    "counted.xyz": f"12\n{ROWS}".encode(),
    "scan.xyz": COLOURED.encode(),
    "atoms.xyz": frames([POINTS]).encode(),
    "frames.xyz": frames(POINTS[:, None]).encode(),
    "ascii.mat": ROWS.encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_meshes_and_molecules(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    np.testing.assert_array_equal(read(tmp_path / name).points, POINTS)
    assert len(preview(tmp_path / name).rows) == 12


def test_mangled_files_give_points_or_a_message(tmp_path):
    rng = random.Random(1)
    for name in [*FILES] * 15:
        data = bytearray(FILES[name])
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(data) // rng.choice([1, 8]))
            data[start : start + rng.randint(0, 3)] = rng.choice([b"", b"\n", b" ", b"9999", b"-"])
        (tmp_path / name).write_bytes(data)
        try:
            assert np.isfinite(read(tmp_path / name).points).all()
        except InputError as error:
            assert isinstance(error.__cause__, InputError | None)
            assert not getattr(error.__cause__, "__cause__", None), "a parser itself failed"


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.npy", npy_header((10**7, 10)), "promises"),
        ("a.npy", npy_header((10**12, 10)), "limit"),
        ("a.off", f"OFF\n50000000 0 0\n{ROWS}".encode(), "promises"),
        ("a.off", f"nOFF\n1000000 1000000 0 0\n{ROWS}".encode(), "limit"),
        ("a.off", f"nOFF\n100000000 2 0 0\n{ROWS}".encode(), "promises"),
        ("a.ply", ply("binary_little_endian", 50_000_000) + binary("<"), "promises"),
        ("a.ply", ply("ascii", 10**12), "limit"),
        ("a.xyz", b"5000000\nstep\nC 0 0 0\n", "promises"),
        ("a.xyz", frames([POINTS, POINTS[1:]]).encode(), "same atoms"),
        ("a.ldm", b"1,2,3,4", "triangle"),
        ("a.xlsx", b"PK\3\4 not a workbook", "workbook"),
        ("a.h5", b"not HDF5", "damaged"),
        ("a.npz", b"not a zip", "damaged"),
        ("a.parquet", b"not Parquet", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_frames_align_but_never_mirror(tmp_path):
    turned = Rotation.random(random_state=0).apply(POINTS) + 5
    (tmp_path / "a.xyz").write_text(frames([POINTS, turned, -POINTS]))
    assert read(tmp_path / "a.xyz").points.shape == (3, 36)
    first, second, mirrored = read(tmp_path / "a.xyz", align=True).points
    np.testing.assert_allclose(first, second, atol=1e-12)
    assert np.abs(first - mirrored).max() > 0.1


def test_ripsers_triangle_on_one_line(tmp_path):
    (tmp_path / "a.lower_distance_matrix").write_text("1,2,3")
    found = read(tmp_path / "a.lower_distance_matrix")
    assert found.is_distance_matrix and found.points.tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


def test_npy(tmp_path):
    path = tmp_path / "a.npy"
    for array in POINTS, np.asfortranarray(POINTS), POINTS.astype(">f8"), POINTS[:, :, None]:
        np.save(path, array)
        np.testing.assert_array_equal(read(path).points, POINTS)
    np.save(path, np.rec.fromarrays([*POINTS.T, CLASSES], names="x,y,z,label"))
    assert (read(path).columns, list(read(path).labels)) == (("x", "y", "z"), ["label"])
    for array, message in [(POINTS.astype(object), "pickled"), (POINTS * 1j, "real numbers")]:
        np.save(path, array)
        with pytest.raises(InputError, match=message):
            read(path)


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npz", lambda path, arrays: np.savez_compressed(path, **arrays)),
        ("a.mat", scipy.io.savemat),
        ("a.h5", save_hdf5),
    ],
)
def test_named_arrays(tmp_path, name, save):
    path = tmp_path / name
    save(path, {"X": POINTS, "y": CLASSES, "seed": 3})
    np.testing.assert_array_equal(read(path).points, POINTS)
    np.testing.assert_array_equal(read(path).labels["y"], CLASSES)
    save(path, dict(zip("xyz", POINTS.T, strict=True)))
    np.testing.assert_array_equal(read(path).points, POINTS)
    save(path, {"a": POINTS * 2, "b": POINTS.T})
    with pytest.raises(NeedsChoice, match="--array b"):
        read(path)
    assert (preview(path).arrays, preview(path).array) == (("a", "b"), "a")
    np.testing.assert_array_equal(read(path, array="b", transpose=True).points, POINTS)


def test_sparse_matrices_and_structs(tmp_path):
    scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.csr_array(POINTS))
    scipy.io.savemat(tmp_path / "a.mat", {"X": scipy.sparse.csc_array(POINTS)})
    scipy.io.savemat(tmp_path / "b.mat", {"run": {"points": POINTS, "title": "first"}})
    for name in "a.npz", "a.mat", "b.mat":
        np.testing.assert_array_equal(read(tmp_path / name).points, POINTS)


@pytest.mark.parametrize(("rows", "message"), [(10**7, "promises"), (10**11, "limit")])
def test_hdf5_header_without_data(tmp_path, rows, message):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("X", (rows, 10), float, chunks=(100, 10))
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.h5")


def test_parquet(tmp_path, monkeypatch):
    columns = {"v": POINTS.tolist(), "class": CLASSES, "__index_level_0__": np.arange(12) * 2}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    found = read(tmp_path / "a.parquet")
    np.testing.assert_array_equal(found.points, POINTS)
    assert list(found.labels) == ["class"]
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        read(tmp_path / "a.parquet")


def test_workbook(tmp_path):
    path, book = tmp_path / "a.xlsx", openpyxl.Workbook()
    book.active.append(["Notes on the 12 points"])
    sheet = book.create_sheet("data")
    for row in [[], [None, "A title"], [None, "x", "y", "z", "kind"]]:
        sheet.append(row)
    for x, y, z in POINTS.tolist():
        sheet.append([None, x, y, str(z).replace(".", ","), "a"])
    book.save(path)
    np.testing.assert_array_equal(read(path).points, POINTS)
    assert read(path).columns == ("x", "y", "z")
    book.copy_worksheet(sheet)["C6"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(NeedsChoice, match="--array data"):
        read(path)
    with pytest.raises(NeedsChoice, match=r"Row 6, column 2 \(y\) is #DIV/0!"):
        read(path, array="data Copy")


def test_importing_the_readers_is_light():
    heavy = "{'h5py', 'scipy', 'pyarrow', 'python_calamine', 'sqlite_utils'}"
    code = f"import sys, variscope.storage.readers; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
