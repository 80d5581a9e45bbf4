import os
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def reference_folder():
    folder = os.environ.get("VARISCOPE_REFERENCE_DATA")
    if not folder:
        pytest.skip("set VARISCOPE_REFERENCE_DATA to the folder of published samples")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def published(reference_folder):
    """`published("so3")` is that published sample's points."""
    return lambda name: np.loadtxt(reference_folder / f"{name}.csv", delimiter=",")
