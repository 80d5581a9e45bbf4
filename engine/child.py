"""Child processes for calls that cannot be interrupted: the child is killed instead."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from .lifeline import Lifeline

T = TypeVar("T")

_POLL_SECONDS = 0.03


class ChildDied(RuntimeError):
    """The child process ended in the middle of a call."""


class Child:
    """Starts at once, and imports `modules` while the parent gets on with other work."""

    def __init__(self, *modules: str) -> None:
        self._lifeline = Lifeline()
        self.process = self._lifeline.start(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def call(self, function: Callable[..., T], arguments: tuple, poll: Callable[[], None]) -> T:
        """`poll` runs while waiting. If it raises, the child is killed."""
        with ThreadPoolExecutor(1) as messenger:
            reply = messenger.submit(self._exchange, (function, arguments))
            try:
                while not wait([reply], _POLL_SECONDS).done:
                    poll()
            except BaseException:
                self.process.kill()
                self.process.wait()
                raise
        try:
            succeeded, value = reply.result()
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.close()
            raise ChildDied(
                "The worker process died, most likely for lack of memory. Nothing was lost. "
                "Try again with fewer points or a lower degree."
            ) from error
        if not succeeded:
            raise value
        return value

    def _exchange(self, request: tuple) -> tuple[bool, Any]:
        assert self.process.stdin and self.process.stdout
        pickle.dump(request, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def close(self) -> None:
        self.process.kill()
        # Leaving the block closes the pipes and reaps the process.
        with suppress(OSError), self.process:
            pass
        self.process.wait()
        self._lifeline.close()


class ChildPool:
    """Gives each call a child to itself, and keeps one ready for the next. Threads may share it."""

    def __init__(self, *modules: str) -> None:
        self._modules = modules
        self._spare: Child | None = None
        self._closed = False
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._put_back(self._take())

    def call(self, function: Callable[..., T], arguments: tuple, poll: Callable[[], None]) -> T:
        child = self._take()
        try:
            return child.call(function, arguments, poll)
        finally:
            self._put_back(child)

    def close(self) -> None:
        with self._lock:
            self._closed, spare, self._spare = True, self._spare, None
        if spare:
            spare.close()

    def _take(self) -> Child:
        with self._lock:
            spare, self._spare = self._spare, None
        if spare and spare.alive:
            return spare
        if spare:
            spare.close()
        return Child(*self._modules)

    def _put_back(self, child: Child) -> None:
        with self._lock:
            if child.alive and self._spare is None and not self._closed:
                self._spare = child
                return
        child.close()


def serve() -> None:
    """The child's loop. It ends when the parent closes the pipe."""
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must stay out of the replies.
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        for module in sys.argv[1:]:
            import_module(module)
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                reply = True, function(*arguments)
            except Exception as error:
                reply = False, error
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
