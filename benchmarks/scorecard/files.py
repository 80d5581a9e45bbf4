"""Other people's files with known answers, read from VARISCOPE_REFERENCE_DATA."""

import os
from collections.abc import Iterator
from functools import partial
from math import pi, sqrt
from pathlib import Path
from typing import Any

import numpy as np

import variscope

from .cases import FILES, NO_STEP, Case, Family

LOOP = {"dimension": 1, "pieces": 1, "betti": [1, 1]}
SURFACE = {"dimension": 2, "pieces": 1}
SMOOTH = {"smoothness": True}

MEASURED: dict[str, dict[str, Any]] = {
    "Kl.off": SURFACE | SMOOTH | {"betti": [1, 2, 1], "reach": 0.054, "volume": 71.8},
    "klein400.txt": SURFACE,
    "tore3D_300.off": SURFACE | SMOOTH | {"betti": [1, 2, 1], "equations": [4], "degree": 4},
    "o3_1024.txt": SMOOTH
    | {"dimension": 3, "pieces": 2, "betti": [2, 2, 2, 2], "equations": [2] * 11, "degree": 16},
    "NoisyTrefoil180.txt": LOOP | SMOOTH | {"degree": 6, "reach": 0.61},
    "pointsOpticalDct_k300.mat": {"betti": [1, 1]},
    "pointsOpticalDct_k15.mat": {"betti": [1, 5]},
    "lucky_cat.off": LOOP,
    "COIL20.mat": {"pieces": 20},
    "face_1024.mat": {"dimension": 3},
    "pallium_scVI_IPC.h5": {"betti": [1, 1]},
    "krumsiek11.txt": {"dimension": 1, "pieces": 1, "betti": [1, 0], "smoothness": False},
    "6d_double_well.txt": {"dimension": 6},
    "nld_2.csv": {"dimension": 2.01},
    "nld_3.csv": {"dimension": 2.06, "betti": [1, 2]},
    "rocker-arm.obj": SURFACE | {"betti": [1, 2, 1], "volume": 1.297},
    "bun_zipper_res3.ply": SURFACE | {"betti": [1, 0, 1], "volume": 0.0558},
    "chainlink.arff": {"pieces": 2, "betti": [2, 2]},
}

#: The meshes and the samples of known shapes, which need no preparation.
CLEAN = (
    "Kl.off",
    "klein400.txt",
    "tore3D_300.off",
    "o3_1024.txt",
    "NoisyTrefoil180.txt",
    "pointsOpticalDct_k300.mat",
    "pointsOpticalDct_k15.mat",
    "rocker-arm.obj",
    "bun_zipper_res3.ply",
)

#: Files that hold several arrays, with the options that pick the points.
READING = {
    "face_1024.mat": {"array": "dataY", "transpose": True},
    "pallium_scVI_IPC.h5": {"array": "scVI"},
}


def folder() -> Path | None:
    name = os.environ.get("VARISCOPE_REFERENCE_DATA")
    return Path(name) if name else None


def measured(seed: int) -> Iterator[Case]:
    for name, truth in MEASURED.items():
        path = folder() / "measured" / name
        read = partial(variscope.read, path, **READING.get(name, {}))
        yield Case(name, read, truth | NO_STEP if name in CLEAN else truth)


def published(seed: int) -> Iterator[Case]:
    """The samples of Breiding, Kališnik, Sturmfels and Weinstein."""

    def case(name: str, projective: bool = False, **truth: Any) -> Case:
        points = np.loadtxt(folder() / f"{name}.csv", delimiter=",")
        local = np.full(len(points), float(truth["dimension"]))
        return Case(name, points, truth | NO_STEP | {"local": local}, projective)

    # This sample covers only a part of the group, so it has neither its holes nor its volume.
    yield case("so3", dimension=3, pieces=1, equations=[2] * 20, degree=8, reach=sqrt(2))
    ring = {"betti": [1, 1, 2], "smoothness": False, "equations": [1] * 6 + [2] * 16}
    yield case("cyclooctane", **SURFACE, **ring)
    segre = {"equations": [2] * 3, "degree": 3}
    shape = {"pieces": 1, "betti": [1, 2, 2, 1], "reach": pi / 4, "volume": 2 * pi**2}
    yield case("rank_one_2x3", True, dimension=3, **segre, **shape, **SMOOTH)
    yield case("rank_two_3x4", True, dimension=9, equations=[3] * 4, degree=6)
    yield case("forty_points", dimension=4, **segre)


FAMILIES = [Family("published", FILES, published), Family("measured", FILES, measured)]
