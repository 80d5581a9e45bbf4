"""Variscope's version. Every result records it.

Raise it with any change to what an analysis returns: a saved result is reused only by the version
that made it, so that is how a fix reaches a saved project.
"""

import re

VERSION = "0.4.0"


def is_older(version: str) -> bool:
    return _numbers(version) < _numbers(VERSION)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
