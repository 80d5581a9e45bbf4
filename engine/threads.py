"""What lets several threads use the engine at once."""

import importlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, Generic, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

#: For every thread that computes. LAPACK overflows the 512 KB that macOS gives by default.
STACK_BYTES = 16 << 20
_stack_lock = threading.Lock()


class cached_property(Generic[T]):
    """Like `functools.cached_property`, without the lock that it has on Python 3.11.

    That lock is shared by all instances, so a long computation for one sample would hold up every
    other. Here two threads may both compute the value; both then get the first one stored.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._name, self._compute(instance))


@contextmanager
def large_stacks() -> Iterator[None]:
    """Python threads that start in this context get `STACK_BYTES`."""
    with _stack_lock:
        usual = threading.stack_size(STACK_BYTES)
        try:
            yield
        finally:
            threading.stack_size(usual)


class _OneBlasThread:
    """A context in which BLAS starts no threads of its own.

    They spin between the engine's many small calls, and so take the cores from its own threads.
    The limit holds for the whole process, so the first thread to enter sets it and the last one to
    leave lifts it. threadpoolctl lets only the thread that set a limit lift it, so a third thread
    does both on their behalf.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                keeper = self._limit.enter_context(ThreadPoolExecutor(1))
                limit = keeper.submit(_blas_libraries().limit, limits=1).result()
                self._limit.callback(keeper.submit, limit.__exit__, None, None, None)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limit.close()


one_blas_thread = _OneBlasThread()


@cache
def _blas_libraries() -> ThreadpoolController:
    importlib.import_module("scipy.linalg")  # It has a BLAS of its own, which must be listed too.
    return ThreadpoolController().select(user_api="blas")


@cache
def make_imports_thread_safe() -> None:
    """Have every import wait for its package before it locks its own module.

    Python locks in the opposite order. So if one thread imports `a.b` while another imports `a`,
    which itself imports `a.b`, each holds the lock that the other wants and an import fails. The
    libraries import their own parts lazily, so no order of our own imports can rule that out.
    """
    machinery: Any = importlib._bootstrap
    load = machinery._find_and_load

    def load_after_package(name: str, *arguments: Any) -> Any:
        if package := name.rpartition(".")[0]:
            __import__(package)
        return load(name, *arguments)

    machinery._find_and_load = load_after_package
