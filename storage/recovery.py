"""Unsaved work, kept in the user's data folder so that a crash loses nothing.

Each window keeps a project file of its own there and holds SQLite's lock on it. The system lifts
the lock when the process ends, however it ends, so a file that can be read has been abandoned.
"""

import glob
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from sqlite_utils import Database

from ..engine import work
from ..engine.errors import Cancelled, InputError
from ..engine.kernel_cache import private_temporary_folder
from . import catalogue, schema
from .atomic import write_errors
from .payloads import Source
from .project import Project, new_id
from .project_file import ProjectFile, refuse
from .signature import SUFFIX, AnyPath

# A file that holds no work is left alone for this long, as its window may just have made it.
_GRACE_SECONDS = 3600


def home() -> Path:
    """The user's data folder."""
    if chosen := os.environ.get("VARISCOPE_HOME"):
        return Path(chosen).absolute()
    try:
        return platformdirs.user_data_path("variscope", appauthor=False).expanduser()
    except RuntimeError:  # The user has no home at all, as in some containers.
        return private_temporary_folder()


def folder() -> Path:
    return home() / "recovery"


class Recovery(work.Monitor):
    """The recovery file of one running window. Any thread may call its methods."""

    def __init__(self) -> None:
        self._file = folder() / f"{new_id()}{SUFFIX}"
        self._db: Database | None = None
        self._lock = threading.Lock()
        self._discarding = threading.Event()

    def record(self, project: Project, path: AnyPath | None) -> None:
        """Bring the file up to date. `path` is the project's own, or None if it is untitled."""
        action = f"keep a recovery copy in {self._file.parent}"
        with self._lock, suppress(Cancelled), work.monitored(self), schema.explained(action):
            db = self._database()
            with schema.writing(db, self._file):
                catalogue.write(db, project)
                origin = None if path is None else os.fsencode(Path(path).absolute())
                db.table("recovery").upsert(
                    {"id": 1, "path": origin}, pk="id", columns={"path": bytes}
                )

    def discard(self) -> None:
        """Delete the file, stopping a `record` under way. A later `record` starts a new one."""
        self._discarding.set()
        with self._lock:
            self._discarding.clear()
            self._disconnect()
            _delete(self._file)

    def progress(self, fraction: float, message: str) -> None:
        if self._discarding.is_set():
            raise Cancelled

    def _database(self) -> Database:
        if self._db is None or not self._file.exists():
            self._disconnect()
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.touch(0o600)
            self._db = schema.connect(self._file)
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._db.execute("PRAGMA journal_size_limit = 0")
        return self._db

    def _disconnect(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None


@dataclass(frozen=True)
class Abandoned:
    """Work left by a window that is gone. `time` is its last change, in seconds since the epoch."""

    file: Path
    path: Path | None
    time: float
    sample_names: tuple[str, ...]

    def restore(self, warn: Callable[[str], object] = refuse) -> Project:
        """The work, which stays usable after `discard`. `warn` is as in `ProjectFile.open`."""
        return ProjectFile(self.file).open(warn)

    def discard(self) -> None:
        _delete(self.file)


def abandoned() -> list[Abandoned]:
    """The work that can be offered back, newest first."""
    found = []
    for name in glob.glob(f"*{SUFFIX}", root_dir=folder()):  # It passes over any OSError.
        file = folder() / name
        # A file that is in use, unreadable or from a newer version is not ours to offer or delete.
        with suppress(InputError), schema.explained(f"inspect {file}"):
            if left := _inspect(file):
                found.append(left)
            elif time.time() - file.stat().st_mtime > _GRACE_SECONDS:
                _delete(file)
    return sorted(found, key=lambda left: -left.time)


def _inspect(file: Path) -> Abandoned | None:
    changed = file.stat().st_mtime  # Before reading, which rolls an unfinished write back.
    with schema.connect(file, wait=False) as db, db.atomic():
        if schema.is_blank(db):
            return None
        schema.check(db, file)
        source = Source(db, file.name)  # It closes the database when it goes.
        project, _ = catalogue.read(source)
        origins = [row["path"] for row in schema.rows(db, "recovery", ["path"])]
    names = tuple(sample.name for sample in project.samples)
    path = next((Path(os.fsdecode(each)) for each in origins if isinstance(each, bytes)), None)
    return Abandoned(file, path, changed, names) if names else None


def _delete(file: Path) -> None:
    with write_errors(file):
        for part in file, Path(f"{file}-journal"):
            if os.path.exists(part):
                part.unlink(missing_ok=True)
