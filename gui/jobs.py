"""The job runner: one QThread, with a queue, progress and cancellation."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QThread, Signal

from ..engine import work
from ..engine.child import Child, ChildDied
from ..engine.errors import Cancelled, InputError

T = TypeVar("T")

_REPORT_SECONDS = 0.1
_CHILD_IMPORTS = "gudhi.sklearn.rips_persistence", "variscope.engine.topology.barcode"


def _ignore(value: Any) -> None:
    pass


@dataclass(eq=False)
class Job:
    """`function` runs on the thread, and the callbacks on the GUI thread.

    A new job replaces an earlier one with the same `key`. A job without a `title` shows no
    progress, and the Cancel button leaves it alone, as it does an `essential` one.
    """

    key: Hashable
    title: str
    function: Callable[[], Any]
    done: Callable[[Any], None] = _ignore
    failed: Callable[[Exception], None] = _ignore
    partial: Callable[[Any], None] | None = None
    interactive: bool = False
    essential: bool = False
    cancelled: bool = False
    fraction: float = 0.0
    message: str = ""


def explain(error: Exception) -> str:
    """A failure in words for the user."""
    if isinstance(error, InputError | ChildDied):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a smaller sample; nothing was lost."
    return f"This failed unexpectedly ({type(error).__name__}: {error}). Nothing was lost."


class JobRunner(QThread):
    """Interactive jobs go first, and a long job makes way for them whenever it reports progress."""

    #: A job has come, gone or made progress.
    changed = Signal()
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[Hashable, Job] = {}  # unfinished ones; the GUI thread's alone
        self._queue: list[Job] = []
        self._running: list[Job] = []
        self._wake = threading.Condition()
        self._stopping = False
        self._spare_child: Child | None = None
        #: Shown in place of a job's own message while numba compiles.
        self.compiling = False
        self._posted.connect(self._deliver)
        self.start(QThread.Priority.LowPriority)

    def submit(self, job: Job) -> None:
        self._drop(job.key)
        self._jobs[job.key] = job
        with self._wake:
            self._queue.append(job)
            self._wake.notify()
        self.changed.emit()

    def job(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    @property
    def idle(self) -> bool:
        return not self._jobs

    @property
    def titled(self) -> list[Job]:
        """The jobs that the user sees, with the running one first."""
        shown = [job for job in self._jobs.values() if job.title]
        return sorted(shown, key=lambda job: (job not in self._running, not job.interactive))

    def cancel(self, matches: Callable[[Job], bool]) -> None:
        """Takes effect at once for the window; the thread stops at its next report."""
        for job in list(self._jobs.values()):
            if matches(job):
                self._drop(job.key)
                job.failed(Cancelled())
        self.changed.emit()

    def stop(self, milliseconds: int) -> bool:
        """Cancel everything and end the thread. False if it has not ended in that time."""
        for key in list(self._jobs):
            self._drop(key)
        with self._wake:
            self._stopping = True
            self._wake.notify()
        return self.wait(milliseconds)

    def _drop(self, key: Hashable) -> None:
        if job := self._jobs.pop(key, None):
            job.cancelled = True

    def _deliver(self, call: Callable[[], None]) -> None:
        call()
        self.changed.emit()

    def _finish(self, job: Job, callback: Callable[[Any], None], value: Any) -> None:
        if not job.cancelled:
            del self._jobs[job.key]
            callback(value)

    # All that follows runs on the thread.

    def run(self) -> None:
        if sys.platform == "linux":
            # Linux ignores Qt's priority, and takes this for the calling thread and its offspring.
            os.nice(4)
        while not self._stopping:
            with self._wake:
                self._wake.wait_for(lambda: self._queue or self._stopping)
            self._run_next(interactive_only=False)
        if self._spare_child:
            self._spare_child.close()

    def _run_next(self, interactive_only: bool) -> bool:
        with self._wake:
            urgent = [job for job in self._queue if job.interactive]
            candidates = urgent if interactive_only else urgent or self._queue
            if not candidates:
                return False
            job = candidates[0]
            self._queue.remove(job)
        self._running.append(job)
        try:
            with work.monitored(_JobMonitor(self, job)):
                outcome = job.done, job.function()
        except Exception as error:
            if not isinstance(error, InputError | Cancelled | ChildDied | MemoryError):
                logging.exception("%s failed", job.title or job.key)
            # The traceback would keep the job's arrays alive.
            outcome = job.failed, error.with_traceback(None)
        finally:
            self._running.pop()
        self.post(partial(self._finish, job, *outcome))
        return True

    def post(self, call: Callable[[], None] = lambda: None) -> None:
        """Have the GUI thread make a call, and then look at the jobs again."""
        self._posted.emit(call)

    def make_way(self, job: Job) -> None:
        while not job.interactive and self._run_next(interactive_only=True):
            pass

    def warm_child(self) -> Child:
        if not (self._spare_child and self._spare_child.alive):
            self._spare_child = Child(*_CHILD_IMPORTS)
        return self._spare_child

    def call_in_child(self, function: Callable[..., T], arguments: tuple, poll: Callable) -> T:
        # While this child is busy, a job that cuts in gets one of its own.
        child, self._spare_child = self.warm_child(), None
        try:
            return child.call(function, arguments, poll)
        finally:
            if child.alive and self._spare_child is None:
                self._spare_child = child
            else:
                child.close()


class _JobMonitor(work.Monitor):
    def __init__(self, runner: JobRunner, job: Job) -> None:
        self._runner, self._job = runner, job
        self._reported = 0.0
        self.shows_partial = job.partial is not None

    def progress(self, fraction: float, message: str) -> None:
        job = self._job
        job.fraction, job.message = max(fraction, job.fraction), message
        self._runner.make_way(job)
        if job.cancelled:
            raise Cancelled
        if job.title and time.monotonic() > self._reported + _REPORT_SECONDS:
            self._reported = time.monotonic()
            self._runner.post()

    def publish(self, partial: Any) -> None:
        job = self._job
        self._runner.post(
            lambda: job.partial(partial) if job.partial and not job.cancelled else None
        )

    def isolated(self, function: Callable[..., T], *arguments: Any) -> T:
        job = self._job
        return self._runner.call_in_child(
            function, arguments, lambda: self.progress(job.fraction, job.message)
        )


def warm_up(runner: JobRunner) -> None:
    """Start the child and load the compiler, so that the first analysis does not wait for them."""
    runner.warm_child()
    from numba.core import event

    class CompileWatcher(event.Listener):
        depth = 0

        def on_start(self, _: Any) -> None:
            self.count(1)

        def on_end(self, _: Any) -> None:
            self.count(-1)

        def count(self, step: int) -> None:
            self.depth += step
            runner.compiling = self.depth > 0
            runner.post()

    watcher = CompileWatcher()
    event.register("numba:compile", watcher)
    runner.finished.connect(lambda: event.unregister("numba:compile", watcher))
