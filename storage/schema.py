"""The project file's tables and versions, and connections to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database, Migrations

from ..engine.errors import InputError
from .atomic import DISK_FULL, READ_ONLY

APPLICATION_ID = int.from_bytes(b"VRSC")
VERSION = 1
PAGE_BYTES = 16384
#: How long to wait for another program's save to end.
PATIENCE_SECONDS = 30.0

DAMAGED = "it is damaged or was cut short. Use a backup, or copy it again"
_FOREIGN = "it is not a Variscope project"
_REASONS = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_IOERR: "the disk failed or is full. Check it, or use another disk",
    sqlite3.SQLITE_CANTOPEN: "it or its folder is missing, read-only or closed to you",
    sqlite3.SQLITE_BUSY: "another program is using it. Try again, or use Save As",
    sqlite3.SQLITE_NOTADB: _FOREIGN,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
}

# A released migration is never edited: a new format adds one, and raises VERSION.
migrations = Migrations("variscope")


@migrations()
def format_1(db: Database) -> None:
    db.create_table("project", {"current": str, "saved": float})
    db.create_table(
        "samples",
        {
            "id": str,
            "position": int,
            "name": str,
            "size": int,
            "projective": int,
            "parent": str,
            "view": str,
            "cloud": str,
            "rows": str,
            "marks": str,
        },
        pk="id",
    )
    db.create_table(
        "results",
        {
            "sample": str,
            "id": str,
            "position": int,
            "kind": str,
            "projective": int,
            "name": str,
            "result": str,
        },
        pk=("sample", "id"),
    )
    db.create_table(
        "payloads", {"id": str, "arrays": int, "checksum": int, "document": str}, pk="id"
    )
    db.create_table(
        "chunks",
        {"payload": str, "array": int, "position": int, "checksum": int, "data": bytes},
        pk=("payload", "array", "position"),
    )
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


class UnusableError(Exception):
    """The file cannot be used, for the reason given. `explained` adds which file it is."""


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a failure into an `InputError` that reads "Cannot `action`: the reason."."""
    try:
        yield
    except UnusableError as error:
        raise InputError(f"Cannot {action}: {error}.") from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise InputError(
            f"Cannot {action}: {_REASONS.get(code, f'{DAMAGED} ({error})')}."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot {action}: {error.strerror}.") from error


def connect(path: Path | None, create: bool = False, wait: bool = True) -> Database:
    """A connection to `path` or, for None, to a nameless file that vanishes when it is closed.

    Threads may share the connection if they take turns.
    """
    address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}" if path else ""
    connection = sqlite3.connect(
        address, PATIENCE_SECONDS * wait, uri=True, check_same_thread=False
    )
    return Database(connection, execute_plugins=False, recursive_triggers=False)


def pragma(db: Database, name: str) -> int:
    return db.execute(f"PRAGMA {name}").fetchone()[0]


def check(db: Database, path: Path) -> None:
    """Refuse anything but a whole project of a known version. Call it inside a transaction."""
    if pragma(db, "application_id") != APPLICATION_ID:
        raise UnusableError(_FOREIGN if path.stat().st_size else "the file is empty")
    if (version := pragma(db, "user_version")) > VERSION:
        raise UnusableError(
            f"it was saved by a newer version of Variscope (format {version}; this one reads up "
            f"to {VERSION}). Update Variscope"
        )
    if path.stat().st_size < pragma(db, "page_count") * pragma(db, "page_size"):
        raise UnusableError(DAMAGED)


@contextmanager
def writing(db: Database, path: Path) -> Iterator[None]:
    """One transaction, with other writers locked out, on a project of the current format.

    An empty file becomes a project.
    """
    if not pragma(db, "page_count"):
        db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        db.execute("PRAGMA auto_vacuum = FULL")  # Deleting gives the space back.
    db.execute("PRAGMA secure_delete = FAST")  # Wiping a sample would journal all of it first.
    db.execute("BEGIN IMMEDIATE")
    try:
        if db.table_names() or pragma(db, "application_id"):
            check(db, path)
        migrations.apply(db)
        yield
        db.commit()
    except sqlite3.Error:
        db.rollback()
        # After a failed write, SQLite puts the file back only when it is next read.
        with suppress(sqlite3.Error):
            db.table_names()
        raise
    finally:
        db.rollback()
