"""The small tables of a project's database, which list its samples and results."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from sqlite_utils import Database

from ..engine import work
from ..engine.results import plain
from . import payloads
from .project import Payload, Project, ResultEntry, SampleEntry
from .schema import DAMAGED, UnusableError

_TABLES = "project", "samples", "results"


def state(db: Database) -> list[Any]:
    """A value that differs after any save."""
    return [db.execute(f"SELECT * FROM {table}").fetchall() for table in _TABLES]


def read(source: payloads.Source) -> Project:
    """The project, with no payload loaded."""
    try:
        [project] = source.db.table("project").rows
        rows = list(source.db.table("samples").rows_where(order_by="position"))
        return Project(tuple(_sample(row, source) for row in rows), project["current"])
    except (ValueError, TypeError, LookupError) as error:
        raise UnusableError(DAMAGED) from error


def _sample(row: dict[str, Any], source: payloads.Source) -> SampleEntry:
    results = source.db.table("results").rows_where("sample = ?", [row["id"]], order_by="position")
    return SampleEntry(
        name=row["name"],
        size=row["size"],
        cloud=source.payload(row["cloud"]),
        projective=bool(row["projective"]),
        parent=row["parent"],
        rows=row["rows"] and source.payload(row["rows"]),
        results=tuple(_result(result, source.payload) for result in results),
        view=json.loads(row["view"]),
        marks=row["marks"] and source.payload(row["marks"]),
        id=row["id"],
    )


def _result(row: dict[str, Any], payload: Callable[[str], Payload[Any]]) -> ResultEntry:
    return ResultEntry(
        row["kind"], bool(row["projective"]), payload(row["result"]), row["name"], row["id"]
    )


def write(db: Database, project: Project) -> None:
    """Make the database hold `project`, writing only the payloads that it lacks."""
    wanted = {payload.id: payload for payload in _payloads(project)}
    held = {id for (id,) in db.execute("SELECT id FROM payloads")}
    new = [payload for id, payload in wanted.items() if id not in held]
    for done, payload in enumerate(new):
        with work.stage(done / len(new), (done + 1) / len(new)):
            payloads.write(db, payload)
    for id in held - wanted.keys():
        payloads.delete(db, id)
    for table in _TABLES:
        db.execute(f"DELETE FROM {table}")
    db.table("project").insert({"current": project.current, "saved": time.time()})
    db.table("samples").insert_all(
        {
            "id": sample.id,
            "position": position,
            "name": _unicode(sample.name),
            "size": int(sample.size),
            "projective": bool(sample.projective),
            "parent": sample.parent,
            "view": json.dumps(plain(sample.view)),
            "cloud": sample.cloud.id,
            "rows": sample.rows and sample.rows.id,
            "marks": sample.marks and sample.marks.id,
        }
        for position, sample in enumerate(project.samples)
    )
    db.table("results").insert_all(
        {
            "sample": sample.id,
            "id": entry.id,
            "position": position,
            "kind": entry.kind,
            "projective": bool(entry.projective),
            "name": entry.name and _unicode(entry.name),
            "result": entry.result.id,
        }
        for sample in project.samples
        for position, entry in enumerate(sample.results)
    )


def _payloads(project: Project) -> Iterator[Payload[Any]]:
    for sample in project.samples:
        yield from filter(None, (sample.cloud, sample.rows, sample.marks))
        yield from (entry.result for entry in sample.results)


def _unicode(name: str) -> str:
    """A name taken from a file's may hold bytes that are no text."""
    return name.encode(errors="replace").decode()
