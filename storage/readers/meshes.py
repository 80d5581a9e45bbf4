"""The vertices of OFF, OBJ and PLY meshes. Their colours and other properties are labels."""

import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from .delimited import parse_counted
from .lines import file_blocks, numbered_lines, opened
from .options import COORDINATE, LABEL, ReadOptions
from .table import Table, check_promise, check_size, from_columns

_OFF_KEYWORD = re.compile(r"(?P<extras>(?:ST)?[CN]{0,2})(?P<four>4?)(?P<any>n?)OFF")
_OBJ_EXTRAS = {4: "weight", 6: "red green blue", 7: "red green blue alpha"}
_PLY_TYPES = {
    name: code
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_LONGEST_HEADER = 100_000


def load_off(path: Path, options: ReadOptions, limit: int | None) -> Table:
    lines = _content(path)
    line, first = next(lines, (1, ""))
    keyword = _OFF_KEYWORD.match(first)
    extras, four, any_dimension = keyword.groups() if keyword else ("", "", "")
    counts = first[keyword.end() if keyword else 0 :].split()
    if "BINARY" in counts:
        raise InputError("Binary OFF is not supported; save the mesh as text OFF or as PLY.")
    # The counts of vertices and faces follow the dimension; that of edges may be left out.
    needed = 3 if any_dimension else 2
    while len(counts) < needed and (following := next(lines, None)):
        line, counts = following[0], counts + following[1].split()
    if len(counts) < needed:
        raise InputError("The OFF header lacks the numbers of vertices and faces.")
    numbers = [_count(word, line) for word in counts]
    peeked = list(itertools.islice(lines, 1))
    width = max((len(text.split()) for _, text in peeked), default=0)
    homogeneous = 1 if four else 0
    if any_dimension:
        dimension = numbers.pop(0) + homogeneous
    elif extras or (numbers[1] and width in (6, 7)):  # A mesh may have colours without saying so.
        dimension = 3 + homogeneous
    else:
        dimension = width  # Programs for topology write plain OFF with any number of coordinates.
    check_size(numbers[0], dimension)
    check_promise(dimension, width, "coordinates for a vertex")
    width = dimension if any_dimension and not extras else width
    table = parse_counted(itertools.chain(peeked, lines), numbers[0], width, "vertices", limit)
    table.roles = {c: COORDINATE if c < dimension else LABEL for c in range(width)}
    table.how = ["the vertices of an OFF mesh"]
    return table


def load_obj(path: Path, options: ReadOptions, limit: int | None) -> Table:
    vertices = list(itertools.islice(_obj_vertices(path), limit))
    if not vertices:
        raise InputError("It has no line that starts with v, so it holds no OBJ vertices.")
    widths = [len(text.split()) for _, text in vertices]
    width = widths[0] if min(widths) == max(widths) else 3
    if width < max(widths):  # Only some vertices have a weight or a colour.
        vertices = [(line, " ".join(text.split()[:width])) for line, text in vertices]
    table = parse_counted(iter(vertices), len(vertices), width, "vertices", None)
    table.header = [*"xyz"[:width], *_OBJ_EXTRAS.get(width, "").split()]
    table.roles = {column: COORDINATE if column < 3 else LABEL for column in range(width)}
    table.how = ["the vertices of an OBJ mesh"]
    return table


def _obj_vertices(path: Path) -> Iterator[tuple[int, str]]:
    lines, count = _content(path), 0
    for line, text in lines:
        while text.endswith("\\"):
            text = f"{text[:-1]} {next(lines, (0, ''))[1]}"
        if text[:2] in ("v ", "v\t"):
            count += 1
            check_size(count, 3)
            yield line, text[2:]


@dataclass
class _Element:
    """Each property has a name and one type or, if it is a list, those of its length and items."""

    name: str
    count: int
    properties: list[tuple[str, list[str]]] = field(default_factory=list)

    @property
    def has_lists(self) -> bool:
        return any(len(types) > 1 for _, types in self.properties)


def load_ply(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with opened(path) as (file, _):
        order, elements, header_lines = _ply_header(file)
        before = list(itertools.takewhile(lambda element: element.name != "vertex", elements))
        if len(before) == len(elements) or not elements[len(before)].properties:
            raise InputError("The PLY header declares no vertices.")
        vertices = elements[len(before)]
        if vertices.has_lists:
            raise InputError("Vertices with a list among their properties are not supported.")
        names = [name for name, _ in vertices.properties]
        check_size(vertices.count, len(names))
        if order:
            for element in before:
                _skip(file, element, order)
            table = _binary_vertices(file, vertices, order, limit)
        else:
            body = itertools.dropwhile(lambda line: line[0] <= header_lines, _content(path))
            lines = itertools.islice(body, sum(element.count for element in before), None)
            table = parse_counted(lines, vertices.count, len(names), "vertices", limit)
    axes = [name.lower() in ("x", "y", "z") for name in names]
    table.header, table.how = names, ["the vertices of a PLY mesh"]
    table.roles = {c: COORDINATE if axis or not any(axes) else LABEL for c, axis in enumerate(axes)}
    return table


def _content(path: Path) -> Iterator[tuple[int, str]]:
    for line, text in numbered_lines(file_blocks(path)):
        if content := text.partition("#")[0].strip():
            yield line, content


def _count(word: str, line: int) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", word):
        raise InputError(f"Row {line} of the header holds {word!r:.40} where a count belongs.")
    return int(word)


def _ply_header(file: BinaryIO) -> tuple[str, list[_Element], int]:
    """The byte order ("" for text), the elements, and the number of lines in the header."""
    order, elements = "", list[_Element]()
    for line in range(1, _LONGEST_HEADER):
        text = file.readline(_LONGEST_HEADER).decode("utf-8-sig", "replace")
        match text.split():
            case ["end_header"]:
                return order, elements, line
            case ["format", name, _] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, count]:
                elements.append(_Element(name, _count(count, line)))
            case ["property", "list", *types, name] | ["property", *types, name] if (
                elements and 0 < len(types) < 3 and _PLY_TYPES.keys() >= set(types)
            ):
                elements[-1].properties.append((name, [_PLY_TYPES[kind] for kind in types]))
            case ["ply" | "comment" | "obj_info", *_] | [] if text:
                pass
            case _ if text:
                raise InputError(
                    f"Row {line} does not belong in a PLY header: {text.strip()!r:.60}."
                )
            case _:
                break
    raise InputError("The PLY header has no end: the file is damaged or was cut short.")


def _skip(file: BinaryIO, element: _Element, order: str) -> None:
    sizes = [[np.dtype(kind).itemsize for kind in types] for _, types in element.properties]
    if not element.has_lists:
        file.seek(element.count * sum(size for (size,) in sizes), io.SEEK_CUR)
        return
    for done in range(element.count):
        if done % 10_000 == 0:
            work.progress(0)
        for first, *item in sizes:
            data = file.read(first)
            if len(data) < first:
                check_promise(element.count, done, f"of {element.name}")
            if item:
                length = int.from_bytes(data, "little" if order == "<" else "big")
                file.seek(length * item[0], io.SEEK_CUR)


def _binary_vertices(file: BinaryIO, vertices: _Element, order: str, limit: int | None) -> Table:
    """Memory grows only as the bytes arrive, whatever the header says."""
    record = np.dtype([("", order + kind) for _, (kind,) in vertices.properties])
    size = min(vertices.count, limit or vertices.count) * record.itemsize
    data = bytearray()
    while len(data) < size:
        work.progress(len(data) / size)
        if not (chunk := file.read(min(1 << 22, size - len(data)))):
            check_promise(vertices.count, len(data) // record.itemsize, "vertices")
        data += chunk
    records = np.frombuffer(data, record)
    return from_columns({name: records[name] for name in record.names or ()})
