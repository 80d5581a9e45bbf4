"""Writes the folder `files` with each format's own writer. The tests only read it.

    python write_files.py WRITER…

`anndata_old` is run twice, under anndata 0.6 and 0.7. `octave` needs octave-cli on the path.
Each of the others needs the packages that it imports.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "files"
POINTS = np.round(np.random.default_rng(0).normal(size=(12, 3)), 3)
CLASSES = np.arange(12) % 3
NAMES = [f"cell {row}" for row in range(12)]
FRAMES = np.round([POINTS + step / 10 for step in range(4)], 3)


def _annotated(matrix, **columns):
    import anndata
    import pandas as pd

    kinds = pd.Categorical.from_codes(CLASSES, ["B", "T", "NK"])
    obs = pd.DataFrame({"kind": kinds, **columns}, index=NAMES)
    data = anndata.AnnData(matrix, obs, pd.DataFrame(index=["g1", "id", "g3"]))
    data.obsm["X_umap"] = POINTS[:, :2] / 2
    return data


def anndata():
    import anndata
    import pandas as pd
    from scipy import sparse

    anndata.settings.allow_write_nullable_strings = True
    counts = pd.array([None, *range(1, 12)], "Int64")
    flags = pd.array([None, *[True] * 11], "boolean")
    data = _annotated(sparse.csr_matrix(POINTS), n=counts, ok=flags)
    data.obs.index = data.obs.index.astype("string")
    data.var.index = data.var.index.astype("string")
    data.obsm["frame"] = pd.DataFrame(POINTS, data.obs.index, ["u", "v", "w"])
    data.obsp["distances"] = sparse.csr_matrix(np.roll(np.eye(12), 1, axis=1))
    data.layers["twice"] = 2 * POINTS
    data.write_h5ad(FOLDER / "anndata.h5ad")


def anndata_old():
    import anndata
    from scipy import sparse

    version = anndata.__version__[:3]
    _annotated(sparse.csr_matrix(POINTS)).write(FOLDER / f"anndata-{version}.h5ad")


def matlab():
    import hdf5storage
    import matio
    import pandas as pd
    from scipy import sparse

    names = np.array(NAMES, object)[:, None]
    string = np.array([["a note"]], np.dtypes.StringDType())
    contents = {
        "string": {"X": POINTS, "note": string},
        "table": {"T": pd.DataFrame(POINTS, columns=list("xyz"))},
        "sparse": {"X": sparse.csc_array(POINTS)},
    }
    for name, variables in contents.items():
        for version in "7", "7.3":
            matio.save_to_mat(str(FOLDER / f"{name}-{version}.mat"), variables, f"v{version}")
    records = np.empty(12, [("at", object), ("name", object)])
    for row in range(12):
        records[row] = POINTS[row], NAMES[row]
    for name, variables in {
        "struct": {"run": {"X": POINTS, "names": names, "empty": np.empty(0), "z": POINTS[0] * 1j}},
        "records": {"s": records},
    }.items():
        path = str(FOLDER / f"{name}-7.3.mat")
        hdf5storage.savemat(path, variables, store_python_metadata=False, truncate_existing=True)


def octave():
    rows = ";".join(" ".join(map(str, point)) for point in POINTS)
    script = f"""
        save_header_format_string('# Created by Octave');
        X = [{rows}]; Y = single(X(1:5, :)); S = sparse(X); I = int16(1000 * X); Z = X * i;
        N = reshape(X, 12, 1, 3); D = eye(2); e = []; k = 3; note = "two\\n# name: lines";
        row = 1:12; high = X(:, 1) > 0; run.X = X; run.title = 'first';
        names = arrayfun(@(r) sprintf('cell %d', r), (0:11)', 'UniformOutput', false);
        letters = repmat('ab', 12, 1); for r = 1:12, s(r).at = X(r, :); end
        f = @(x) x + Y; g = @sin; P = eye(2)([2 1], :);
        save octave-text.mat; save -binary octave-binary.mat; save -zip octave-zip.mat X names;
        save -hdf5 octave-hdf5.mat X S Z row names run; save -v7 octave-7.mat X S Z row names run s;
    """
    subprocess.run(["octave-cli", "--eval", script], cwd=FOLDER, check=True)


def meshes():
    import trimesh

    colours = np.random.default_rng(1).integers(0, 256, (12, 4), np.uint8)
    faces = np.arange(12).reshape(4, 3)
    mesh = trimesh.Trimesh(POINTS, faces, vertex_colors=colours, process=False)
    for suffix in "obj", "off", "ply", "stl":
        mesh.export(FOLDER / f"trimesh.{suffix}")
    trimesh.PointCloud(POINTS, colours).export(FOLDER / "trimesh.xyz")


def molecules():
    from ase import Atoms, io

    frames = [Atoms("C4H8", positions) for positions in FRAMES]
    for name in "ase.pdb", "ase.extxyz":
        io.write(FOLDER / name, frames)
    io.write(FOLDER / "ase-one.pdb", frames[0])


def arff():
    import arff
    from scipy import sparse

    axes = [(name, "REAL") for name in ("x", "y", "the z")]
    kinds = ["a, b", "it's", "c"]
    rows = [
        [*p, kinds[c], name] for p, c, name in zip(POINTS.tolist(), CLASSES, NAMES, strict=True)
    ]
    for name, labels, data in [
        ("dense", [("kind", kinds), ("name", "STRING")], rows),
        (
            "sparse",
            [("y2", ["0", "1", "2"])],
            sparse.coo_matrix(np.c_[POINTS * 1000, CLASSES], dtype=int),
        ),
    ]:
        text = arff.dumps({"relation": "points", "attributes": axes + labels, "data": data})
        (FOLDER / f"{name}.arff").write_text(text)


def tables():
    import pandas as pd
    import xlwt

    frame = pd.DataFrame(POINTS, columns=list("xyz")).assign(cluster=CLASSES)
    frame.to_excel(FOLDER / "odfpy.ods", engine="odf")
    frame.to_hdf(FOLDER / "pandas.h5", key="frame", mode="w")
    book = xlwt.Workbook()
    sheet = book.add_sheet("points")
    for (row, column), value in np.ndenumerate(POINTS):
        sheet.write(row, column, value)
    book.save(FOLDER / "xlwt.xls")


if __name__ == "__main__":
    for writer in sys.argv[1:]:
        globals()[writer]()
