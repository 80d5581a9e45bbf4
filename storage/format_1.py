"""Checking the list of samples and results in a file of format 1, which has no checksum for it.

The rows are held against each other and against the payloads, which do have checksums. Nothing
can vouch for a name, a sample's projective switch or a plausible value in its view.
"""

import json
import re
from contextlib import suppress
from typing import Any

from . import payloads
from .schema import DAMAGED, Listing, UnusableError

Row = dict[str, Any]


def mended(listed: Listing, source: payloads.Source) -> tuple[Listing, str]:
    """The rows that can be used, put right where a payload allows it, and what was wrong."""
    samples = _unique([_sample(row, source) for row in listed["samples"]], "id")
    ids = [row["id"] for row in samples]
    results = [_result(row, source) for row in listed["results"] if row["sample"] in ids]
    results = _unique(results, "sample", "id")
    heads = [row for row in listed["project"] if row["current"] in (None, *ids)]
    found = {"project": heads[:1] or [{"current": None}], "samples": samples, "results": results}
    used = {row[part] for row in samples for part in ("cloud", "rows", "marks")}
    unlisted = payloads.held(source.db) - used - {row["result"] for row in results}
    if found == listed and not unlisted:
        return listed, ""
    if not samples:
        raise UnusableError(DAMAGED)
    if unlisted or len(results) < len(listed["results"]):
        return found, "Some of its samples or results are missing or cannot be read"
    return found, "Its list of samples and results was put right as far as it could be"


def _unique(rows: list[Row], *key: str) -> list[Row]:
    """A damaged page can list a row twice."""
    return list({tuple(row[column] for column in key): row for row in rows}.values())


def _sample(row: Row, source: payloads.Source) -> Row:
    texts = {name: _text(row[name]) or "" for name in ("id", "name", "cloud")}
    row = row | texts | {name: _text(row[name]) for name in ("parent", "rows", "marks")}
    size = row["size"] if isinstance(row["size"], int) else 0
    with suppress(UnusableError):
        size = source.length(row["cloud"])
    view = row["view"] if _is_possible_view(row["view"]) else "{}"
    return row | {"size": size, "view": view, "projective": bool(row["projective"])}


def _is_possible_view(text: Any) -> bool:
    """Whether the window of 0.1.0 could have stored this, as far as drawing depends on it."""
    try:
        view = json.loads(text)
        camera, style = view.get("camera", {}), view.get("style", {})
        colours = [*style.get("spectrum", []), style.get("missing", "#000000")]
        return (
            ":" in view.get("colour", ":")
            and set(camera) <= {"azimuth", "elevation", "zoom", "pan_x", "pan_y"}
            and camera.get("zoom", 1) > 0
            and set(view.get("embedding", {})) in (set(), {"view", "columns"})
            and all(re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in colours)
            and 0 <= style.get("clip", 0) <= 10
            and 0 <= style.get("opacity", 0) <= 1
        )
    except (ValueError, TypeError, AttributeError):
        return False


def _result(row: Row, source: payloads.Source) -> Row:
    texts = {name: _text(row[name]) or "" for name in ("id", "kind", "result")}
    row = row | texts | {"name": _text(row["name"])}
    with suppress(UnusableError):
        stored = json.loads(source.document(row["result"]))["$result"]
        return row | {"kind": stored["kind"], "projective": stored["projective"]}
    return row


def _text(value: Any) -> str | None:
    """One bit tells SQLite's text from its bytes, and its null from a number."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, str) else None
