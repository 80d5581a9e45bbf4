"""Families of shapes, drawn at random. Each module holds one kind, and lists it in `FAMILIES`.

Every third family of a list is set aside. Add a family at the end of its list, so that none moves.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..cases import SET_ASIDE, TUNING, Case, Family
from . import (
    bounded,
    curves,
    fractals,
    higher,
    measured,
    several,
    shapeless,
    singular,
    surfaces,
)
from .observing import Difficulty, observe

#: A round takes one size and one noise from each of `STRATA` equal parts of their ranges, so that
#: every family runs from easy to hopeless.
ROUNDS, STRATA = 2, 4
#: The kinds whose functions return a `Shape`, which is then observed. The others return a `Case`.
SHAPE_KINDS = curves, surfaces, bounded, higher, singular, several, fractals, shapeless
TABLE_KINDS = (measured,)


def _cases(name: str, draw: Callable[..., Case], seed: int) -> Iterator[Case]:
    random = np.random.default_rng([seed, zlib.crc32(name.encode())])
    for first in range(0, ROUNDS * STRATA, STRATA):
        sizes = (np.arange(STRATA) + random.random(STRATA)) / STRATA
        noises = (random.permutation(STRATA) + random.random(STRATA)) / STRATA
        for place, own in enumerate(random.spawn(STRATA)):
            case = draw(own, Difficulty.at(sizes[place], noises[place]))
            yield replace(case, name=str(first + place))


def _families() -> Iterator[Family]:
    for kind in SHAPE_KINDS + TABLE_KINDS:
        for place, function in enumerate(kind.FAMILIES, start=1):
            name = function.__name__.replace("_", "-")
            draw = partial(observe, function) if kind in SHAPE_KINDS else function
            yield Family(name, TUNING if place % 3 else SET_ASIDE, partial(_cases, name, draw))


FAMILIES = sorted(_families(), key=lambda family: family.group == SET_ASIDE)
