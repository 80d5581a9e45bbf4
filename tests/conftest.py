import gc
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest

from variscope.engine.child import ChildPool
from variscope.engine.lifeline import Lifeline
from variscope.storage.readers.libraries import with_plain_errors
from variscope.storage.study import forget_recent_samples

#: Windows on one screen would take the focus and the clipboard from each other.
HAS_OWN_SCREEN = all([os.getenv("PYTEST_XDIST_WORKER"), os.getenv("DISPLAY"), shutil.which("Xvfb")])
SCREEN_LIFELINE = Lifeline() if HAS_OWN_SCREEN else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "screen" in item.fixturenames and not HAS_OWN_SCREEN:
            item.add_marker(pytest.mark.xdist_group("screen"))


def pytest_configure(config):
    """Each of several workers gets a screen. It outlasts Qt, which exits if its screen goes."""
    if HAS_OWN_SCREEN:
        line = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-noreset"]
        server = SCREEN_LIFELINE.start(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"


@pytest.fixture
def screen():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("needs a screen: scripts/test provides one")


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

    @property
    def processes(self):
        """The ids of its child, and of the shell that watches over that."""
        pid = self._spare and self._spare.process.pid
        return {pid, os.getpgid(pid)} if pid and os.name == "posix" else {pid}


@pytest.fixture(scope="session")
def lasting_pool():
    pool = LastingPool()
    yield pool
    ChildPool.close(pool)


@pytest.fixture
def launch(request, monkeypatch, caplog, screen, lasting_pool):
    """Opens windows. Fails on an exception in a slot or job, or a leaked thread or process."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication
    from shiboken6 import isValid

    from driver import Driver

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    # Most tests have no use for the slower analyses that opening a sample starts.
    monkeypatch.setattr("variscope.gui.edits.CLOSER_LOOK", ())
    if opening := request.node.get_closest_marker("opening"):
        monkeypatch.setattr("variscope.gui.edits.FIRST_LOOK", opening.args)
    if not request.node.get_closest_marker("own_children"):
        monkeypatch.setattr("variscope.gui.scheduler.ChildPool", lambda *_: lasting_pool)
    raised, drivers, switch_interval = [], [], sys.getswitchinterval()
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
    sys.setswitchinterval(switch_interval)
    if raised:
        raise raised[0]
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]
    assert {t for t in threading.enumerate() if not t.name.startswith("Dummy")} <= threads
    assert {
        child.pid for child in set(psutil.Process().children()) - children
    } <= lasting_pool.processes


@pytest.fixture
def app(launch):
    return launch()
