import gc
import os
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest

from variscope.engine.child import ChildPool
from variscope.storage.readers.libraries import with_plain_errors
from variscope.storage.study import forget_recent_samples


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Windows on one screen would take the focus and the clipboard from each other."""
    for item in items:
        if "launch" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("screen"))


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


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Preferences and recovery files stay out of the user's own folder."""
    monkeypatch.setenv("VARISCOPE_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def nothing_remembered():
    """No test is handed a result that another computed."""
    forget_recent_samples()


@pytest.fixture
def in_process(monkeypatch):
    """Spares the readers of scans and trajectories the start of a process for each file."""
    for module in "lidar", "trajectories":
        name = f"variscope.storage.readers.{module}.in_child"
        monkeypatch.setattr(name, with_plain_errors)


@pytest.fixture
def drawing():
    """Lets a command draw in this process. Its own application would have no screen for windows."""
    from variscope.gui import app, offscreen

    has_screen = sys.platform != "linux" or os.environ.get("DISPLAY")
    return app.application() if has_screen else offscreen.application()


class LastingPool(ChildPool):
    """Outlives its window, since a new child takes longer to start than most tests to run."""

    def close(self):
        pass


@pytest.fixture(scope="session")
def lasting_pool():
    pool = LastingPool()
    yield pool
    ChildPool.close(pool)


@pytest.fixture
def launch(request, monkeypatch, caplog, lasting_pool):
    """Opens windows. Fails on an exception in a slot or job, or a leaked thread or own child."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("needs a screen: scripts/test provides one")
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication
    from shiboken6 import isValid

    from driver import Driver

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    # Most tests have no use for the slower analyses that opening a sample starts.
    monkeypatch.setattr("variscope.gui.edits.CLOSER_LOOK", ())
    if shares_children := not request.node.get_closest_marker("own_children"):
        monkeypatch.setattr("variscope.gui.scheduler.ChildPool", lambda *_: lasting_pool)
    raised, drivers = [], []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: raised.append(error))
    threads, children = set(threading.enumerate()), set(psutil.Process().children())

    def start():
        drivers.append(Driver())
        return drivers[-1]

    yield start
    for driver in drivers:
        if isValid(driver.window):
            driver.quit()
    gc.enable()
    if raised:
        raise raised[0]
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]
    assert {t for t in threading.enumerate() if not t.name.startswith("Dummy")} <= threads
    assert shares_children or set(psutil.Process().children()) <= children


@pytest.fixture
def app(launch):
    return launch()
