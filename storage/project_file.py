"""The project file: one SQLite database, which changes only on a save, all or nothing.

Opening takes a private copy, and payloads load from that. So nothing that later happens to the
file, our own saves included, can take an unloaded payload away, and the file is open only while
it is being copied or saved.
"""

import itertools
import os
import sqlite3
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sqlite_utils import Database

from ..engine import work
from ..engine.cloud import Cloud
from ..engine.registry import KINDS
from ..engine.results import Result
from . import catalogue, schema
from .atomic import AnyPath, replacing, require_writable, write_errors
from .payloads import CHUNK_BYTES, Source
from .project import Project, ResultEntry, SampleEntry
from .schema import UnusableError, connect, explained

SUFFIX = ".variscope"
_SQLITE_MARK = b"SQLite format 3\0"
_KEEP_WORK = "Your work is still here: use Save As to keep it"


def is_project(path: AnyPath) -> bool:
    """Whether to open `path` as a project: by its suffix, or else by its first bytes."""
    if Path(path).suffix.lower() == SUFFIX:
        return True
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        header = file.read(72)
    return header.startswith(_SQLITE_MARK) and int.from_bytes(header[68:]) == schema.APPLICATION_ID


class ProjectFile:
    """A project's place on disk. A failure raises `InputError` and leaves the file as it was."""

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        self._state: list[Any] | None = None
        self._sources: list[Source] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(self) -> Project:
        """The project as last saved. Its payloads load on first use, from any thread."""
        with self._lock, explained(f"open {self.path}"):
            if not self.path.is_file():
                raise UnusableError("it is a folder" if self.path.is_dir() else "no such file")
            source = Source(connect(None), self.path.name)
            with connect(self.path) as db, db.atomic():
                schema.check(db, self.path)
                _copy(db, source.db)
            schema.migrations.apply(source.db)
            project = catalogue.read(source)
            self._state = catalogue.state(source.db)
            self._sources.append(source)
            return project

    def save(self, project: Project) -> None:
        """Write what has changed, unless another program has touched the file meanwhile."""
        with self._lock, explained(f"save {self.path}"):
            if self._state is None and not self.path.exists():
                self._state = save_as(project, self.path)._state
                return
            if not self.path.exists():
                raise UnusableError(f"it has been deleted or moved. {_KEEP_WORK}")
            require_writable(self.path)
            changed = UnusableError(f"another program has changed or replaced it. {_KEEP_WORK}")
            with connect(self.path) as db:
                if not _holds_project(db, self.path):
                    raise changed
                with schema.writing(db, self.path):
                    if catalogue.state(db) != self._state:
                        raise changed
                    catalogue.write(db, project)
                    state = catalogue.state(db)
            self._state = state

    def close(self) -> None:
        """Drop the private copy. Payloads that are still referred to are loaded first."""
        with self._lock:
            while self._sources:
                self._sources.pop().close()


def save_as(project: Project, path: AnyPath) -> ProjectFile:
    """Write a new file, which replaces whatever is at `path` only once it is whole."""
    file = ProjectFile(path)
    with replacing(path) as temporary, explained(f"save {file.path}"):
        with connect(temporary) as db:
            db.execute("PRAGMA journal_mode = MEMORY")
            with schema.writing(db, temporary):
                catalogue.write(db, project)
                file._state = catalogue.state(db)
        _settle_journal(file.path.resolve())
    return file


def add_result(path: AnyPath, cloud: Cloud, result: Result) -> None:
    """Keep `result` in the project at `path`, under the sample that has these data.

    The project and the sample are made if they are missing. Programs that call this at the same
    time take turns.
    """
    file = Path(path)
    with write_errors(path):
        require_writable(file)
        if not file.exists():
            file.touch()
    with explained(f"save to {path}"), connect(file) as db, schema.writing(db, file):
        source = Source(db, file.name)
        project = catalogue.read(source) if db.table("project").count else Project()
        sample = next(
            (sample for sample in project.samples if _holds(sample, cloud)),
            SampleEntry.of(cloud, projective=result.projective),
        )
        sample = sample.with_result(ResultEntry.of(result, _unused_name(sample, result)))
        project = replace(project.with_sample(sample), current=project.current or sample.id)
        catalogue.write(db, project)


def _copy(original: Database, copy: Database) -> None:
    def report(_: int, remaining: int, total: int) -> None:
        work.progress(1 - remaining / total)

    try:
        original.conn.backup(copy.conn, pages=CHUNK_BYTES // schema.PAGE_BYTES, progress=report)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
            raise
        raise UnusableError("the temporary folder has no room for a working copy") from error


def _holds_project(db: Database, path: Path) -> bool:
    try:
        with db.atomic():
            schema.check(db, path)
    except sqlite3.OperationalError:
        raise  # A lock or a failing disk says nothing about the contents.
    except (UnusableError, sqlite3.DatabaseError):
        return False
    return True


def _settle_journal(path: Path) -> None:
    """Finish with the journal of a killed save, which SQLite would apply to the new file."""
    journal = Path(f"{path}-journal")
    if journal.exists():
        with suppress(sqlite3.Error), connect(path) as db:
            db.table_names()  # Reading rolls the old file back.
        journal.unlink(missing_ok=True)


def _holds(sample: SampleEntry, cloud: Cloud) -> bool:
    if sample.size != len(cloud):
        return False
    held = sample.cloud.get()
    same_kind = held.is_distance_matrix == cloud.is_distance_matrix
    return same_kind and np.array_equal(held.points, cloud.points)


def _unused_name(sample: SampleEntry, result: Result) -> str:
    title = KINDS[result.kind].title + (f" ({result.method})" if result.method else "")
    taken = {entry.name for entry in sample.results}
    names = itertools.chain([title], (f"{title} {number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
