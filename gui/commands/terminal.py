"""What a command says to a person: progress, notes, results and the reasons for failures."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from ...engine import work
from ...engine.errors import InputError
from ...storage import atomic

_NO_MEMORY = "There is not enough memory for this. Try a smaller sample."


class Terminal(work.Monitor):
    """Shows progress on standard error, if a person is watching it."""

    def progress(self, fraction: float, message: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{100 * fraction:3.0f} % {message:<60.60}\r", end="", file=sys.stderr)


def tell(*lines: str) -> None:
    """Notes go to standard error, over any line of progress."""
    wipe = f"\r{'':66}\r" if sys.stderr.isatty() else ""
    with suppress(OSError):  # There is nowhere left to report that.
        sys.stderr.write(wipe + "".join(f"{line}\n" for line in lines if line))
        sys.stderr.flush()


def print_lines(lines: Iterable[str]) -> None:
    """Results go to standard output. A reader that has left, such as `head`, is no error."""
    text = "".join(f"{line}\n" for line in lines)
    with atomic.write_errors("the standard output"), suppress(BrokenPipeError):
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except OSError:
            # Python would try again to flush what is left as it exits, and fail aloud.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def reason_for(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return _NO_MEMORY
    return f"Variscope failed on this file ({type(error).__name__}: {error})."


@contextmanager
def qt_errors(instead: str = "") -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        cure = "The README lists the system libraries that it needs."
        raise InputError(f"Qt cannot start ({error}). {cure} {instead}") from error
