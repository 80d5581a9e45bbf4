"""Progress, cancellation and threads for long work.

Whoever starts the work installs a `Monitor` with `monitored`. Code at any depth then calls
`progress`, which is also the moment at which a cancelled job stops. Each thread has its own
monitor.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .errors import Cancelled
from .threads import large_stacks, one_blas_thread

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_POOL_THREAD = "variscope-chunks"
_POLL_SECONDS = 0.03


class Monitor:
    """Watches work. This one is silent and never cancels."""

    #: Whether anyone looks at partial results, so that making one is worth the time.
    shows_partial = False

    def progress(self, fraction: float, message: str) -> None:
        """Take a report; raise `Cancelled` to stop the work."""

    def publish(self, partial: Any) -> None:
        """Take a partial result."""

    def isolated(self, function: Callable[..., T], *arguments: Any) -> T:
        return function(*arguments)


@dataclass(frozen=True)
class _Stage:
    monitor: Monitor
    start: float = 0.0
    width: float = 1.0
    message: str = ""


_IDLE = _Stage(Monitor())
_current: ContextVar[_Stage] = ContextVar("stage", default=_IDLE)


@contextmanager
def _entered(new: _Stage) -> Iterator[None]:
    token = _current.set(new)
    try:
        progress(0)
        yield
    finally:
        _current.reset(token)


def monitored(watcher: Monitor) -> Any:
    """A context in which all work reports to `watcher`."""
    return _entered(_Stage(watcher))


def stage(start: float, end: float, message: str = "") -> Any:
    """A context whose own progress from 0 to 1 fills `start` to `end` of the enclosing one."""
    outer = _current.get()
    return _entered(
        replace(
            outer,
            start=outer.start + start * outer.width,
            width=(end - start) * outer.width,
            message=message or outer.message,
        )
    )


def current_stage() -> object:
    """Equal in two places only if no stage was entered between them."""
    return _current.get()


def monitor() -> Monitor:
    return _current.get().monitor


def uncounted() -> Any:
    """A context for a short step that can be cancelled, but does not advance the progress."""
    return stage(0, 0)


def progress(fraction: float, message: str = "") -> None:
    """Report the share done of the current stage. Raises `Cancelled` if the user has stopped."""
    now = _current.get()
    now.monitor.progress(now.start + fraction * now.width, message or now.message)


class Turns:
    """Lets one thread at a time work on each job, so that the next can find it done."""

    def __init__(self) -> None:
        self._running: list[object] = []
        self._changed = threading.Condition()

    @contextmanager
    def at(self, job: object) -> Iterator[None]:
        """Waits while another thread is at an equal job. The wait can be cancelled."""
        while True:
            with self._changed:
                if job not in self._running:
                    self._running.append(job)
                    break
                self._changed.wait(_POLL_SECONDS)
            progress(0)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(job)
                self._changed.notify_all()


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Make a call that holds the GIL or cannot be interrupted.

    Under the window it runs in a child process, so `function` must be a module's own function
    and its arguments must pickle.
    """
    return monitor().isolated(function, *arguments)


class _Aside(Monitor):
    def __init__(self, outer: Monitor) -> None:
        self._outer, self.is_stopped = outer, False

    def progress(self, fraction: float, message: str) -> None:
        if self.is_stopped:
            raise Cancelled

    def isolated(self, function: Callable[..., T], *arguments: Any) -> T:
        return self._outer.isolated(function, *arguments)


@contextmanager
def meanwhile(job: Callable[[], object]) -> Iterator[None]:
    """A context in which `job` gets a head start on another core, and at whose end it is stopped.

    Its value and its errors are dropped. So it must remember its result, and be asked again.
    """
    aside = _Aside(monitor())

    def run() -> None:
        with monitored(aside):
            job()

    with ThreadPoolExecutor(1) as helper:
        try:
            if CORES > 1:
                with large_stacks():
                    helper.submit(run)
            yield
        finally:
            aside.is_stopped = True


def map_chunks(function: Callable[[slice], T], total: int, size: int) -> list[T]:
    """Call `function` on consecutive slices of `range(total)` on every core, with progress.

    `function` should release the GIL. A chunk should take about 0.1 s or less, since cancelling
    waits for the running ones.
    """
    size = max(1, size)
    chunks = [slice(start, min(start + size, total)) for start in range(0, total, size)]
    if len(chunks) <= 1 or threading.current_thread().name.startswith(_POOL_THREAD):
        return [function(chunk) for chunk in chunks]
    results: list[T] = []
    with one_blas_thread, ThreadPoolExecutor(CORES, _POOL_THREAD) as pool:
        try:
            with large_stacks():
                outcomes = pool.map(function, chunks)
            for outcome in outcomes:
                results.append(outcome)
                progress(len(results) / len(chunks))
        finally:
            pool.shutdown(cancel_futures=True)
    return results
