"""Writing a file all or nothing."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..engine.errors import InputError

AnyPath = str | os.PathLike[str]

DISK_FULL = "the disk is full. Free some space, or save to another disk"
READ_ONLY = "the file or its folder is read-only. Save under another name or in another folder"
_REASONS: dict[int | None, str] = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EACCES: READ_ONLY,
    errno.EPERM: READ_ONLY,
    errno.EROFS: READ_ONLY,
    errno.ENOENT: "its folder does not exist",
    errno.EISDIR: "it is a folder",
}


@contextmanager
def write_errors(path: AnyPath) -> Iterator[None]:
    """Turn the system's errors in writing `path` into `InputError`."""
    try:
        yield
    except OSError as error:
        reason = _REASONS.get(error.errno) or error.strerror or error
        raise InputError(f"Cannot write {path}: {reason}.") from error


def require_writable(path: Path) -> None:
    """Honour a read-only mark, which neither a rename nor the superuser would."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"Cannot write {path}: {READ_ONLY}.")


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Give an empty file with the same suffix, which takes the place of `path` on success."""
    with write_errors(path):
        if os.path.isdir(path):
            raise IsADirectoryError(errno.EISDIR, "")
        if os.path.exists(path) and not os.path.isfile(path):
            yield Path(path)  # A pipe or a device is written to, never replaced.
            return
        target = Path(os.path.realpath(path))
        require_writable(target)
        temporary = target.with_name(f".partial-{uuid.uuid4().hex[:12]}{target.suffix}")
        temporary.touch(exist_ok=False)
        try:
            if target.exists():
                with suppress(PermissionError):  # Some disks keep no permissions.
                    shutil.copymode(target, temporary)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def write_bytes(path: AnyPath, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)
