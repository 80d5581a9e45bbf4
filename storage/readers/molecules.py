"""XYZ: the frames of a molecule, each a point, or else a plain list of points."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...engine.errors import InputError
from . import delimited
from .cells import is_integer, is_number, is_word
from .lines import file_blocks, numbered_lines
from .options import COORDINATE, LABEL, ReadOptions
from .roles import is_whole
from .table import Table, check_promise, check_size, text_array

_ATOM_COUNT = re.compile(r"\s*0*([1-9][0-9]{0,17})\s*")


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    lines = itertools.dropwhile(lambda line: not line[1].strip(), numbered_lines(file_blocks(path)))
    head = list(itertools.islice(lines, 3))
    if len(head) == 3 and _starts_frame(*(text for _, text in head)):
        return _frames(itertools.chain(head, lines), limit)
    table = delimited.load(path, options, limit)
    if table.width == 6 and not table.header and not options.transpose and _is_scan(table.numbers):
        table.roles = dict.fromkeys((3, 4, 5), LABEL)
    return table


def _starts_frame(count: str, comment: str, atom: str) -> bool:
    cells, above = atom.split(), comment.split()
    if not _ATOM_COUNT.fullmatch(count) or len(cells) < 4:
        return False
    # With atomic numbers for symbols, only the comment tells a frame from a counted list.
    is_point = len(above) == len(cells) and all(map(is_number, above))
    return is_word(cells[0]) or (is_integer(cells[0]) and not is_point)


def _is_scan(numbers: np.ndarray) -> bool:
    """Whether x, y and z are followed by a colour or a unit normal, as scanners write them."""
    place, rest = numbers[:1000, :3], numbers[:1000, 3:]
    colours = is_whole(rest) and 0 <= rest.min() <= rest.max() <= 255 and not is_whole(place)
    return colours or np.allclose(np.linalg.norm(rest, axis=1), 1, atol=1e-3)


def _frames(lines: Iterator[tuple[int, str]], limit: int | None) -> Table:
    symbols: list[str] = []
    starts: list[int] = []
    atoms = _atoms(lines, symbols, starts)
    parts = []
    while not (limit and len(starts) > limit) and (batch := list(itertools.islice(atoms, 5000))):
        check_size(len(starts), len(symbols), 3)
        parts.append(delimited.parse_counted(iter(batch), len(batch), 3, "atoms", None))
        for column, cells in parts[-1].odd.items():
            for row, cell in cells.items():
                raise InputError(
                    f"Row {batch[row][0]}, column {column + 2} holds {cell!r:.40}, not a number."
                )
    positions = np.concatenate([part.numbers for part in parts])
    if len(starts) == 1:
        table = Table(np.column_stack([positions, np.full(len(positions), np.nan)]))
        table.header, table.words = ["x", "y", "z", "element"], {3: text_array(symbols)}
        table.how = ["one frame of a molecule, so each atom is a point"]
        return table
    width = 3 * len(symbols)
    count = positions.size // width
    return Table(
        positions.ravel()[: count * width].reshape(count, width),
        [f"{symbol}{atom} {axis}" for atom, symbol in enumerate(symbols, 1) for axis in "xyz"],
        lines=np.array(starts[:count]),
        roles=dict.fromkeys(range(width), COORDINATE),
        how=[f"frames of {len(symbols):,} atoms, each frame a point"],
    )


def _atoms(
    lines: Iterator[tuple[int, str]], symbols: list[str], starts: list[int]
) -> Iterator[tuple[int, str]]:
    """Each atom's line and x, y, z. Fills in the `symbols` of a frame and each frame's line."""
    for start, text in lines:
        if not text.strip():
            continue
        if not (match := _ATOM_COUNT.fullmatch(text)):
            raise InputError(f"Row {start} holds {text!r:.40} where a count of atoms belongs.")
        count, first = int(match[1]), not starts
        check_size(count, 3)
        if not first and count != len(symbols):
            raise InputError(
                f"The frame at row {start} has {count} atoms and the first has {len(symbols)}; "
                "frames must hold the same atoms."
            )
        starts.append(start)
        found = 0
        for found, (line, atom) in enumerate(itertools.islice(lines, 1, count + 1), 1):
            cells = atom.split()
            if len(cells) < 4:
                raise InputError(f"Row {line}, column {len(cells) + 1} is missing from an atom.")
            if first:
                symbols.append(cells[0])
            elif cells[0] != symbols[found - 1]:
                raise InputError(
                    f"Row {line} has {cells[0]:.20} where the first frame has "
                    f"{symbols[found - 1]:.20}; frames must list their atoms in one order."
                )
            yield line, " ".join(cells[1:4])
        check_promise(count, found, f"atoms at row {start}")
