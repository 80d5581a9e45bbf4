"""The engine under several threads, and its child processes."""

import ctypes
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info

import variscope
from variscope.engine import threads, work
from variscope.engine.space.spaces import space_of


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


def test_the_blas_limit_lasts_until_the_last_thread_has_left():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        work.map_chunks(lambda _: (first_in.set(), second_in.wait(20)), 2, 1)
        first_out.set()

    def second(_):
        second_in.set()
        first_out.wait(20)
        return blas_threads()

    threads._blas_libraries.cache_clear()  # Other tests may have loaded more of them.
    usual = blas_threads()
    with ThreadPoolExecutor(1) as lane:
        lane.submit(first)
        first_in.wait(20)
        assert work.map_chunks(second, 2, 1) == [{1}, {1}]
        assert blas_threads() == usual


def test_a_long_property_of_one_space_does_not_hold_up_another():
    points = np.random.default_rng(0).random((700, 2))
    slow, other = (space_of(variscope.Cloud(points), False) for _ in range(2))
    found = []

    class Interrupter(work.Monitor):
        def progress(self, fraction, message):
            if fraction and not found:
                found.append(lane.submit(lambda: other.diameter).result(20))

    with ThreadPoolExecutor(1) as lane, work.monitored(Interrupter()):
        assert [slow.diameter] == found


def stack_bytes(*_):
    libc, attributes, size = ctypes.CDLL(None), ctypes.create_string_buffer(256), ctypes.c_size_t()
    libc.pthread_getattr_np(ctypes.c_ulong(threading.get_ident()), attributes)
    libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
    libc.pthread_attr_destroy(attributes)
    return size.value


@pytest.mark.skipif(sys.platform != "linux", reason="asks Linux for the size")
def test_every_thread_that_computes_has_a_large_stack(app):
    from variscope.gui.jobs import Lane

    sizes = work.map_chunks(stack_bytes, 2, 1)
    for lane in Lane:
        app.workspace.project_jobs.start("Measuring", stack_bytes, sizes.append, lane=lane)
    app.settle()
    assert len(sizes) == 2 + len(Lane) and min(sizes) >= 16 << 20


# As numba and pyqtgraph do with colorama: one thread imports a package, and another its module.
RACE = """
import threading, time
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import SourceFileLoader
from variscope.engine.threads import make_imports_thread_safe

def create_slowly(loader, spec):
    if spec.name == "package":
        begun.set()
        time.sleep(0.1)

make_imports_thread_safe()
begun, SourceFileLoader.create_module = threading.Event(), create_slowly
with ThreadPoolExecutor(1) as lane:
    whole = lane.submit(__import__, "package")
    begun.wait()
    from package.part import VALUE
    assert whole.result().VALUE == VALUE
"""


def test_a_module_waits_for_its_package_on_another_thread(tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "__init__.py").write_text("from .part import VALUE")
    (tmp_path / "package" / "part.py").write_text("VALUE = 1")
    subprocess.run([sys.executable, "-c", RACE], cwd=tmp_path, check=True)


# The sum runs in C, with the GIL held, for years.
PARENT = """
from variscope.engine.child import Child

busy = "import sys; print('busy', file=sys.stderr, flush=True); sum(range(10**18))"
Child().call(exec, (busy,), lambda: None)
"""


def test_a_killed_parent_leaves_no_child_computing():
    command = [sys.executable, "-c", PARENT]
    with subprocess.Popen(command, stderr=subprocess.PIPE, cwd=Path(__file__).parent) as parent:
        assert parent.stderr.readline().strip() == b"busy"
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        try:
            # The pipe ends only when every process that holds it has.
            parent.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            pytest.fail("the child outlived its parent")


def test_work_that_runs_meanwhile_ends_with_its_context(monkeypatch):
    monkeypatch.setattr(work, "CORES", 2)
    before, has_started = set(threading.enumerate()), threading.Event()

    def endless():
        while True:
            has_started.set()
            work.progress(0)

    with pytest.raises(KeyError), work.meanwhile(endless):
        assert has_started.wait(20)
        raise KeyError
    assert set(threading.enumerate()) <= before
