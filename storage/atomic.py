"""Writing a file all or nothing. Every export goes through `replacing`."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..engine.errors import InputError
from .signature import SUFFIX, AnyPath, is_project

DISK_FULL = "the disk is full. Free some space, or save to another disk"
READ_ONLY = "the file or its folder is read-only. Save under another name or in another folder"
_LONGEST_NAME = 255
_REASONS: dict[int | None, str] = {
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EACCES: READ_ONLY,
    errno.EPERM: READ_ONLY,
    errno.EROFS: READ_ONLY,
    errno.ENOENT: "its folder does not exist",
    errno.EISDIR: "it is a folder",
    errno.ELOOP: "its symbolic links go round in a loop",
    errno.ENAMETOOLONG: "its name is too long",
}


@contextmanager
def write_errors(path: AnyPath) -> Iterator[None]:
    """Turn the system's errors in writing `path` into `InputError`."""
    try:
        yield
    except OSError as error:
        reason = _REASONS.get(error.errno) or error.strerror or error
        raise InputError(f"Cannot write {path}: {reason}.") from error


def status(path: AnyPath) -> os.stat_result | None:
    """None if there is no such file. Unlike `exists`, it raises for an impossible name."""
    try:
        return os.stat(path)
    except FileNotFoundError as error:
        if len(Path(path).name) > _LONGEST_NAME:  # Windows may merely say that it is missing.
            raise OSError(errno.ENAMETOOLONG, _REASONS[errno.ENAMETOOLONG]) from error
        return None
    except ValueError as error:
        raise OSError(errno.EINVAL, "its name holds a character that is not allowed") from error


def check_writable(path: AnyPath) -> None:
    """Raise `InputError` if a file plainly cannot be written at `path`. It changes nothing."""
    with write_errors(path):
        found = status(path)
        if found and stat.S_ISDIR(found.st_mode):
            raise IsADirectoryError(errno.EISDIR, "")
        if found and not stat.S_ISREG(found.st_mode):
            return
        folder = Path(os.path.realpath(path)).parent
        folder.stat()
        # Neither a rename nor the superuser would honour a read-only mark.
        marked = found and not (os.access(path, os.W_OK) and found.st_mode & 0o222)
        if marked or not os.access(folder, os.W_OK):
            raise PermissionError(errno.EACCES, "")


def check_output(path: AnyPath) -> None:
    """Raise `InputError` if an export to `path` would be refused. It is cheap."""
    check_writable(path)
    if is_project(path) or is_project(os.path.realpath(path)):
        raise InputError(
            f"Cannot write {path}: an export never replaces a Variscope project or takes the "
            f"suffix {SUFFIX}. Choose another name."
        )


@contextmanager
def replacing(path: AnyPath, as_project: bool = False) -> Iterator[Path]:
    """Give an empty file with the same suffix, which takes the place of `path` on success.

    Only a project may take the place of a project.
    """
    check = check_writable if as_project else check_output
    check(path)
    with write_errors(path):
        if os.path.exists(path) and not os.path.isfile(path):
            yield Path(path)  # A pipe or a device is written to, never replaced.
            return
        target = Path(os.path.realpath(path))
        with beside(target) as temporary:
            if target.exists():
                with suppress(PermissionError):  # Some disks keep no permissions.
                    shutil.copymode(target, temporary)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            check(path)  # Writing may have taken minutes.
            temporary.replace(target)
        sync_folder(target.parent)


@contextmanager
def beside(target: Path) -> Iterator[Path]:
    """Give an empty, hidden file in the folder of `target`, and delete it afterwards."""
    temporary = target.with_name(f".partial-{uuid.uuid4().hex[:12]}{target.suffix}")
    temporary.touch(exist_ok=False)
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make a new name outlast a power cut. Windows and some disks cannot be asked to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_bytes(path: AnyPath, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)
