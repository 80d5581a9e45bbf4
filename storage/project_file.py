"""The project file: one SQLite database, which changes only on a save, all or nothing.

Opening takes a private copy, and payloads load from that. So nothing that later happens to the
file, our own saves included, can take an unloaded payload away, and the file is open only while
it is being copied or saved.
"""

import itertools
import os
import sqlite3
import stat
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from sqlite_utils import Database

from ..engine import registry, work
from ..engine.cloud import Cloud
from ..engine.errors import InputError
from ..engine.results import Result
from . import atomic, catalogue, schema
from .payloads import CHUNK_BYTES, Source
from .project import Project, ResultEntry, SampleEntry
from .schema import UnusableError, connect, explained
from .signature import AnyPath

_KEEP_WORK = "Your work is still here: use Save As to keep it"
_KEEP_DAMAGED = "it is damaged, and writing to it could do more harm"


def refuse(damage: str) -> NoReturn:
    """The answer to damage from a caller that has nobody to warn."""
    raise InputError(damage)


class ProjectFile:
    """A project's place on disk. A failure raises `InputError` and leaves the file as it was."""

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        self._state: schema.Listing | None = None
        self._damaged = False
        self._sources: list[Source] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(self, warn: Callable[[str], object] = refuse) -> Project:
        """The project as last saved. Its payloads load on first use, from any thread.

        If the file is damaged but can be read, at least in part, `warn` gets a message that says
        so. A damaged payload is found only when it loads.
        """
        with self._lock, explained(f"open {self.path}"):
            found = atomic.status(self.path)
            if not found:
                raise UnusableError("no such file")
            if not stat.S_ISREG(found.st_mode):
                raise UnusableError("it is a folder" if self.path.is_dir() else "it is not a file")
            source = Source(connect(None), self.path.name)
            with connect(self.path) as db, db.atomic():
                schema.check(db, self.path)
                _copy(db, source.db)
            project, damage = catalogue.read(source)
            self._state, self._damaged = catalogue.listing(source.db), bool(damage)
            self._sources.append(source)
        if damage:
            warn(f"{self.path} is damaged. {damage}. Use a backup, or Save As for a sound copy.")
        return project

    def save(self, project: Project) -> None:
        """Write what has changed, unless another program has touched the file meanwhile."""
        with self._lock, explained(f"save {self.path}"):
            if not atomic.status(self.path):
                if self._state is not None:
                    raise UnusableError(f"it has been deleted or moved. {_KEEP_WORK}")
                self._state = save_as(project, self.path)._state
                return
            if self._damaged:
                raise UnusableError(f"{_KEEP_DAMAGED}. {_KEEP_WORK}")
            atomic.check_writable(self.path)
            changed = UnusableError(f"another program has changed or replaced it. {_KEEP_WORK}")
            with connect(self.path) as db:
                if not _holds_project(db, self.path):
                    raise changed
                with schema.writing(db, self.path):
                    if catalogue.listing(db) != self._state:
                        raise changed
                    catalogue.write(db, project)
                    state = catalogue.listing(db)
            self._state = state

    def close(self) -> None:
        """Drop the private copy. Payloads that are still referred to are loaded first."""
        with self._lock:
            while self._sources:
                self._sources.pop().close()


def save_as(project: Project, path: AnyPath) -> ProjectFile:
    """Write a new file, which replaces whatever is at `path` only once it is whole."""
    file = ProjectFile(path)
    with atomic.replacing(path, as_project=True) as temporary, explained(f"save {file.path}"):
        file._state = _fill(temporary, project)
        _settle_journal(Path(os.path.realpath(path)))
    return file


def check_destination(path: AnyPath) -> None:
    """Raise `InputError` if `add_results` would plainly refuse `path`. It is cheap."""
    atomic.check_writable(path)
    with explained(f"save to {path}"):
        found = atomic.status(path)
        if found and not stat.S_ISREG(found.st_mode):
            raise UnusableError("it is not a file")
        if found:
            with connect(Path(path)) as db, db.atomic():
                if not schema.is_blank(db):
                    schema.check(db, Path(path))


def add_results(
    path: AnyPath, cloud: Cloud, projective: bool, results: Sequence[Result], recipe: Any = True
) -> None:
    """Keep `results` in the project at `path`, under the sample that has these data.

    The project and the sample are made if they are missing, and a new sample is prepared by the
    `recipe`. Programs that call this at the same time take turns.
    """

    def extended(project: Project) -> Project:
        sample = next(
            (sample for sample in project.samples if _holds(sample, cloud)),
            SampleEntry.of(cloud, projective=projective, view={"prepare": recipe}),
        )
        for result in results:
            sample = sample.with_result(ResultEntry.of(result, _unused_name(sample, result)))
        return replace(project.with_sample(sample), current=project.current or sample.id)

    check_destination(path)
    file = Path(os.path.realpath(path))
    with atomic.write_errors(path), explained(f"save to {path}"):
        if not file.exists():
            if _created(file, extended(Project())):
                return
            file.touch()
        with connect(file) as db, schema.writing(db, file):
            source = Source(db, file.name)
            project, damage = (Project(), "") if schema.is_blank(db) else catalogue.read(source)
            if damage:
                raise UnusableError(f"{_KEEP_DAMAGED}. Save to another project")
            catalogue.write(db, extended(project))


def _fill(temporary: Path, project: Project) -> schema.Listing:
    """Write to an empty file that nobody else knows of, which needs no journal on disk."""
    with connect(temporary) as db:
        db.execute("PRAGMA journal_mode = MEMORY")
        with schema.writing(db, temporary):
            catalogue.write(db, project)
            return catalogue.listing(db)


def _created(file: Path, project: Project) -> bool:
    """Make `file` appear whole or not at all.

    False if another program was first, or the disk has no hard links. False too beside the
    journal of a deleted project, which SQLite would apply to any file but an empty one.
    """
    if os.path.exists(f"{file}-journal"):
        return False
    with atomic.beside(file) as temporary:
        _fill(temporary, project)
        try:
            os.link(temporary, file)  # Unlike a rename, this never replaces a file.
        except OSError:
            return False
    atomic.sync_folder(file.parent)
    return True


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
    with schema.ignoring_damage(), db.atomic():
        schema.check(db, path)
        return True
    return False


def _settle_journal(path: Path) -> None:
    """Finish with the journal of a killed save, which SQLite would apply to the new file."""
    journal = Path(f"{path}-journal")
    if os.path.exists(journal):
        with suppress(sqlite3.Error), schema.ignoring_damage(), connect(path) as db:
            db.table_names()  # Reading rolls the old file back.
        journal.unlink(missing_ok=True)


def _holds(sample: SampleEntry, cloud: Cloud) -> bool:
    if sample.size != len(cloud):
        return False
    try:
        held = sample.cloud.get()
    except InputError:  # A damaged sample stays as it is, beside the new one.
        return False
    same_kind = held.is_distance_matrix == cloud.is_distance_matrix
    return same_kind and np.array_equal(held.points, cloud.points)


def _unused_name(sample: SampleEntry, result: Result) -> str:
    title = registry.title(result.kind) + (f" ({result.method})" if result.method else "")
    taken = {entry.name for entry in sample.results}
    names = itertools.chain([title], (f"{title} {number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
