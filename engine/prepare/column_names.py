"""What a column's name says of it, and what the user said of it on reading."""

import re
from typing import Any

import numpy as np

from ..cloud import Cloud

_LABEL_WORDS = re.compile(
    r"\b(class|label|target|id|cluster|category|group|type|species|digit|component)(e?s)?"
    r"([ .](\d+|no|number|name|index))?$"
)
_PLACEHOLDER = re.compile(r"(x|v|c|f|col|column|var|feature|unnamed)?[ _.:]*\d+", re.I)
AXES = frozenset("xyz")


def spaced(name: str) -> str:
    """In lower case, with spaces for underscores and between the words of camelCase."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def words(name: str) -> list[str]:
    """Its runs of letters, in lower case."""
    return re.findall(r"[^\W\d]+", spaced(name))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def is_label_name(name: str) -> bool:
    return _LABEL_WORDS.search(spaced(name)) is not None


def is_placeholder(name: str) -> bool:
    """Whether it only numbers the column, as x1 or V2 does."""
    return _PLACEHOLDER.fullmatch(name) is not None


def named_columns(cloud: Cloud) -> dict[str, np.ndarray]:
    """The coordinates whose names may say something."""
    return {n: cloud.points[:, p] for p, n in enumerate(cloud.columns) if not is_placeholder(n)}


def is_axis(name: str) -> bool:
    """Whether it names a direction in space, as x, pos_y or Z (m) does."""
    is_spatial = AXES.union(("easting", "northing")).intersection(words(name))
    return bool(is_spatial) and not is_placeholder(name)


def reading_option(cloud: Cloud, option: str) -> Any:
    """What the user chose for this option of reading, or None."""
    return cloud.reading.get("options", {}).get(option)
