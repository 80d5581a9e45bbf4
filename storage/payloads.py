"""Payloads in a project's database: a JSON document, and .npy arrays cut into chunks."""

import io
import itertools
import threading
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from numpy.lib import format as npy
from sqlite_utils import Database

from ..engine import work
from ..engine.errors import InputError
from . import schema, tagged_json
from .project import Payload
from .schema import DAMAGED, UnusableError, explained

#: Far below SQLite's limit on a blob, and quick enough to copy while holding the GIL.
CHUNK_BYTES = 1 << 22
_ADD_PAYLOAD = "INSERT INTO payloads (id, arrays, checksum, document) VALUES (?, ?, ?, ?)"
_ADD_CHUNK = "INSERT INTO chunks (payload, array, position, checksum, data) VALUES (?, ?, ?, ?, ?)"

# Each finds its row by the index, and then checks the row's own key, which "+" keeps SQLite from
# taking on trust. A damaged index could lead to another row, whose checksum would pass.
_FIND_PAYLOAD = """SELECT arrays, checksum, document FROM payloads
    WHERE rowid = (SELECT rowid FROM payloads WHERE id = :id) AND +id = :id"""
_FIND_CHUNK = """SELECT checksum, data FROM chunks
    WHERE rowid = (
        SELECT rowid FROM chunks WHERE (payload, array, position) = (:id, :array, :position)
    ) AND (+payload, +array, +position) = (:id, :array, :position)"""


class Source:
    """A database that payloads load from, on any thread. It closes when the last has loaded."""

    def __init__(self, db: Database, name: str) -> None:
        self.db = db
        self._name = name
        self._lock = threading.Lock()
        self._payloads: weakref.WeakValueDictionary[str, Stored] = weakref.WeakValueDictionary()
        self._close = weakref.finalize(self, db.close)

    def payload(self, id: str) -> "Stored":
        return self._payloads.setdefault(id, Stored(self, id))

    def close(self) -> None:
        """Close now, after loading the payloads that anything still refers to."""
        with work.monitored(work.Monitor()):
            for payload in list(self._payloads.values()):
                with suppress(InputError):
                    payload.get()
        with self._lock:
            self._close()

    def require_tables(self) -> None:
        """Raise if no payload at all could be read."""
        for query in _FIND_PAYLOAD, _FIND_CHUNK:
            self.db.execute(f"{query} LIMIT 0", {"id": "", "array": 0, "position": 0})

    def load(self, id: str) -> Any:
        with explained(f"read part of {self._name}"), _decoding():
            count, document = self._verified_head(id)
            streams = (_Joined(self._chunks(id, array)) for array in range(count))
            arrays = [npy.read_array(stream, allow_pickle=False) for stream in streams]
            return tagged_json.decode(document, arrays)

    def document(self, id: str) -> str:
        """A payload's JSON, without its arrays."""
        with _decoding():
            return self._verified_head(id)[1]

    def length(self, id: str) -> int:
        """The number of rows in a payload's first array, which is not loaded."""
        with _decoding():
            stream: Any = _Joined(self._chunks(id, 0))
            npy.read_magic(stream)
            shape, *_ = npy.read_array_header_1_0(stream)
            return shape[0]

    def copy(self, id: str, target: Database) -> None:
        """Copy what can be read of a payload, so that one damaged part never stops a save."""
        if not (head := self._row(_FIND_PAYLOAD, id=id)):
            return
        target.execute(_ADD_PAYLOAD, (id, *head))
        for array in itertools.count():
            position = None
            for position, chunk in enumerate(self._chunks(id, array)):
                target.execute(_ADD_CHUNK, (id, array, position, *chunk))
            if position is None:
                return

    def _verified_head(self, id: str) -> tuple[int, str]:
        if not (head := self._row(_FIND_PAYLOAD, id=id)):
            raise UnusableError(DAMAGED)
        count, checksum, document = head
        _verify(document.encode(), checksum)
        return count, document

    def _chunks(self, id: str, array: int) -> Iterator[tuple[int, bytes]]:
        for position in itertools.count():
            work.progress(0)
            if not (chunk := self._row(_FIND_CHUNK, id=id, array=array, position=position)):
                return
            yield chunk

    def _row(self, query: str, **parameters: Any) -> Any:
        """None if the row is missing or cannot be read."""
        with self._lock, schema.ignoring_damage():
            return self.db.execute(query, parameters).fetchone()
        return None


class Stored(Payload[Any]):
    """A payload that can be copied to another file without being loaded."""

    def __init__(self, source: Source, id: str) -> None:
        super().__init__(partial(source.load, id), id)
        self._source = weakref.ref(source)

    def copy_unloaded(self, target: Database) -> bool:
        with self._lock:
            source = None if self.loaded else self._source()
            if source:
                source.copy(self.id, target)
            return source is not None


def write(db: Database, payload: Payload[Any]) -> None:
    if isinstance(payload, Stored) and payload.copy_unloaded(db):
        return
    document, arrays = tagged_json.encode(payload.get())
    db.execute(_ADD_PAYLOAD, (payload.id, len(arrays), zlib.crc32(document.encode()), document))
    for number, array in enumerate(arrays):
        npy.write_array(_Cutter(db, payload.id, number, array.nbytes), array, allow_pickle=False)


def held(db: Database) -> set[str]:
    """The ids of the payloads in the database."""
    return {row["id"] for row in schema.rows(db, "payloads", ["id"])}


def delete(db: Database, id: str) -> None:
    db.execute("DELETE FROM chunks WHERE payload = ?", (id,))
    db.execute("DELETE FROM payloads WHERE id = ?", (id,))


@contextmanager
def _decoding() -> Iterator[None]:
    """Damage that no checksum covers shows as a value of the wrong type, or an array cut short."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise UnusableError(DAMAGED) from error


def _verify(data: bytes, checksum: int) -> bytes:
    if zlib.crc32(data) != checksum:
        raise UnusableError(DAMAGED)
    return data


class _Cutter:
    """A file to write one array to, which stores what it gets as chunks."""

    def __init__(self, db: Database, payload: str, array: int, size: int) -> None:
        self._db, self._key, self._size = db, (payload, array), size
        self._position = 0

    def write(self, data: bytes) -> None:
        for start in range(0, len(data), CHUNK_BYTES):
            work.progress(min(1, self._position * CHUNK_BYTES / (self._size + 1)))
            chunk = memoryview(data)[start : start + CHUNK_BYTES]
            self._db.execute(_ADD_CHUNK, (*self._key, self._position, zlib.crc32(chunk), chunk))
            self._position += 1


class _Joined:
    """A file to read one array from, made of its chunks."""

    def __init__(self, chunks: Iterator[tuple[int, bytes]]) -> None:
        self._chunks = chunks
        self._current = io.BytesIO()

    def read(self, size: int = -1, /) -> bytes:
        if data := self._current.read(size):
            return data
        checksum, data = next(self._chunks, (0, b""))
        self._current = io.BytesIO(_verify(data, checksum))
        return self._current.read(size)
