"""Telling a project from any other file."""

import os
from pathlib import Path

AnyPath = str | os.PathLike[str]

SUFFIX = ".variscope"
APPLICATION_ID = int.from_bytes(b"VRSC")
_SQLITE_MARK = b"SQLite format 3\0"


def is_project(path: AnyPath) -> bool:
    """Whether `path` is a project: by its suffix, or else by its first bytes."""
    if Path(path).suffix.lower() == SUFFIX:
        return True
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            header = file.read(72)
    except OSError:
        return False
    return header.startswith(_SQLITE_MARK) and int.from_bytes(header[68:]) == APPLICATION_ID
