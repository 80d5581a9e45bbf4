"""A folder for numba's compiled code, wherever Variscope is installed.

numba keeps that code beside the source, and a kernel with `cache=True` raises when it finds no
folder to write to. This module does not import numba where it can help it, as that is slow.
"""

import os
import stat
import sys
import tempfile
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_SETTING = "NUMBA_CACHE_DIR"


def prepare() -> None:
    """Call this before any kernel is defined. Child processes inherit the choice."""
    chosen = os.environ.get(_SETTING)
    if (chosen and _is_writable(Path(chosen))) or _is_writable(
        Path(__file__).parent / "__pycache__"
    ):
        return
    places: list[Callable[[], Path]] = [_user_cache, private_temporary_folder]
    for place in places:
        # RuntimeError stands for a user who has no home at all.
        with suppress(OSError, RuntimeError):
            if _is_writable(folder := place()):
                os.environ[_SETTING] = str(folder)
                if numba := sys.modules.get("numba"):
                    numba.config.reload_config()
                return
    _compile_without_cache()


def _is_writable(folder: Path) -> bool:
    """By trying, since `os.access` knows nothing of Windows's permissions."""
    probe = folder / uuid.uuid4().hex
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True


def _user_cache() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("variscope", appauthor=False).expanduser()


def private_temporary_folder() -> Path:
    """One that outlasts the run. The cache is code, so nobody else may be able to write to it."""
    if sys.platform == "win32":  # Each user has a temporary folder of their own.
        return Path(tempfile.gettempdir(), "variscope")
    folder = Path(tempfile.gettempdir(), f"variscope-{os.getuid()}")
    folder.mkdir(stat.S_IRWXU, exist_ok=True)
    found = folder.lstat()
    is_link = stat.S_ISLNK(found.st_mode)
    if is_link or found.st_uid != os.getuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(f"{folder} is not private")
    return folder


def _compile_without_cache() -> None:
    """The last resort: numba has no setting that overrules `cache=True`."""
    import numba

    njit = numba.njit
    numba.njit = lambda *arguments, **options: njit(*arguments, **options | {"cache": False})
