"""The small tables of a project's database, which list its samples and results.

They are kept twice, as tables and as a spare document, each with a checksum. So damage to one is
both noticed and made good.
"""

import json
import time
import zlib
from typing import Any

from sqlite_utils import Database

from ..engine import work
from ..engine.results import plain
from . import format_1, payloads, schema
from .project import Project, ResultEntry, SampleEntry
from .schema import DAMAGED, Listing, UnusableError

_COLUMNS = {
    "project": "current saved",
    "samples": "id position name size projective parent view cloud rows marks",
    "results": "sample id position kind projective name result",
}


def listing(db: Database) -> Listing:
    """The rows of each table, as far as they can be read. They differ after any save."""
    return {table: schema.rows(db, table, names.split()) for table, names in _COLUMNS.items()}


def read(source: payloads.Source) -> tuple[Project, str]:
    """The project, with no payload loaded, and what is known of any damage to the file."""
    db = source.db
    source.require_tables()
    listed = listing(db)
    if schema.version(db) == 1:
        listed, damage = format_1.mended(listed, source)
    else:
        listed, damage = _verified(db, listed)
    if not damage and not schema.is_sound(db):
        damage = "Its list of samples and results is whole; any that cannot be read will say so"
    samples = tuple(_sample(row, listed["results"], source) for row in listed["samples"])
    return Project(samples, listed["project"][0]["current"]), damage


def _verified(db: Database, listed: Listing) -> tuple[Listing, str]:
    """Whichever of the tables and the spare document passes its checksum."""
    tables = _text(listed)
    stated = schema.rows(db, "project", ["checksum"])
    copies = [{"document": tables, **row} for row in stated]
    copies += schema.rows(db, "spare", ["document", "checksum"])
    good = [c["document"] for c in copies if _checksum(str(c["document"])) == c["checksum"]]
    if not good:
        raise UnusableError(DAMAGED)
    if good == [tables, tables]:
        return listed, ""
    return json.loads(good[0]), "Its list of samples and results was made good from a second copy"


def _text(listed: Listing) -> str:
    # Damage can turn a text into bytes, which JSON lacks.
    return json.dumps(listed, sort_keys=True, separators=(",", ":"), default=repr)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _sample(
    row: dict[str, Any], results: list[dict[str, Any]], source: payloads.Source
) -> SampleEntry:
    return SampleEntry(
        name=row["name"],
        size=row["size"],
        cloud=source.payload(row["cloud"]),
        projective=bool(row["projective"]),
        parent=row["parent"],
        rows=row["rows"] and source.payload(row["rows"]),
        results=tuple(_result(each, source) for each in results if each["sample"] == row["id"]),
        view=json.loads(row["view"]),
        marks=row["marks"] and source.payload(row["marks"]),
        id=row["id"],
    )


def _result(row: dict[str, Any], source: payloads.Source) -> ResultEntry:
    result = source.payload(row["result"])
    return ResultEntry(row["kind"], bool(row["projective"]), result, row["name"], row["id"])


def write(db: Database, project: Project) -> None:
    """Make the database hold `project` in the current format, writing only what it lacks."""
    schema.migrate(db)
    wanted = {payload.id: payload for sample in project.samples for payload in sample.payloads()}
    held = payloads.held(db)
    new = [payload for id, payload in wanted.items() if id not in held]
    for done, payload in enumerate(new):
        with work.stage(done / len(new), (done + 1) / len(new)):
            payloads.write(db, payload)
    for id in held - wanted.keys():
        payloads.delete(db, id)
    listed = _listing_of(project)
    document = _text(listed)
    checksum = _checksum(document)
    for table, rows in (listed | {"spare": [{"checksum": checksum, "document": document}]}).items():
        db.execute(f"DELETE FROM {table}")
        db.table(table).insert_all(rows)
    db.execute("UPDATE project SET checksum = ?", (checksum,))


def _listing_of(project: Project) -> Listing:
    samples = [
        {
            "id": sample.id,
            "position": position,
            "name": _unicode(sample.name),
            "size": int(sample.size),
            "projective": int(sample.projective),
            "parent": sample.parent,
            "view": json.dumps(plain(sample.view)),
            "cloud": sample.cloud.id,
            "rows": sample.rows and sample.rows.id,
            "marks": sample.marks and sample.marks.id,
        }
        for position, sample in enumerate(project.samples)
    ]
    results = [
        {
            "sample": sample.id,
            "id": entry.id,
            "position": position,
            "kind": entry.kind,
            "projective": int(entry.projective),
            "name": entry.name and _unicode(entry.name),
            "result": entry.result.id,
        }
        for sample in project.samples
        for position, entry in enumerate(sample.results)
    ]
    head = {"current": project.current, "saved": time.time()}
    return {"project": [head], "samples": samples, "results": results}


def _unicode(name: str) -> str:
    """A name taken from a file's may hold bytes that are no text."""
    return name.encode(errors="replace").decode()
