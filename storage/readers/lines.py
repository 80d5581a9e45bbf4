"""A text file, compressed or not, as blocks of whole lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from ...engine import work
from ...engine.errors import InputError
from ...engine.threads import cached_property

#: A block takes a few milliseconds to parse, which is how long it holds the GIL.
BLOCK_BYTES = 1 << 18
LONGEST_LINE = 1 << 26
# A block grows by at most this much to close a quoted cell that runs over several lines.
_LONGEST_QUOTE = 1 << 20
PACKED_SUFFIXES = ".gz", ".bz2", ".xz"
_UNPACKERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


@dataclass
class Block:
    """Lines joined by newlines. `start` is the number of the first, counting from 1."""

    start: int
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def with_text(self, text: str) -> "Block":
        return self if text is self.text else Block(self.start, text)


def file_blocks(path: Path) -> Iterator[Block]:
    return _blocks(_decoded(_chunks(path)))


def text_blocks(text: str) -> Iterator[Block]:
    def pieces() -> Iterator[str]:
        for start in range(0, len(text), BLOCK_BYTES):
            work.progress(start / len(text))
            yield text[start : start + BLOCK_BYTES]

    return _blocks(pieces())


def numbered_lines(blocks: Iterable[Block]) -> Iterator[tuple[int, str]]:
    for block in blocks:
        yield from enumerate(block.lines, block.start)


@contextmanager
def opened(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file's contents, unpacked if need be, and the file as it is on disk."""
    with path.open("rb") as raw:
        start = raw.peek(10)
        unpack = next((way for mark, way in _UNPACKERS.items() if re.match(mark, start)), None)
        yield unpack(raw) if unpack else raw, raw


def _chunks(path: Path) -> Iterator[bytes]:
    size = max(1, path.stat().st_size)
    with opened(path) as (file, raw):
        while chunk := file.read(BLOCK_BYTES):
            work.progress(min(1, raw.tell() / size) if raw.seekable() else 0)
            # A chunk that ends inside a character would be taken for another encoding.
            for _ in range(256):
                if chunk[-1] < 0x80:
                    break
                chunk += file.read(2)
            yield chunk


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    """The encoding is that of the first chunk that is not plain ASCII."""
    decoder = None
    for chunk in chunks:
        if decoder is None and (b"\0" in chunk or not chunk.isascii()):
            decoder = codecs.getincrementaldecoder(_encoding(chunk))("replace")
        text = decoder.decode(chunk) if decoder else chunk.decode()
        if "\0" in text:
            raise _not_text()
        yield text


def _encoding(chunk: bytes) -> str:
    from charset_normalizer import from_bytes

    wide = 8 * chunk.count(0) > len(chunk)
    allowed = ["utf_16", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
    # Tables look like noise to the library, so it is told to accept any text that decodes.
    matches = from_bytes(chunk, cp_isolation=allowed, threshold=100)
    if not matches:
        raise _not_text()
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding


def _not_text() -> InputError:
    return InputError(
        "It holds zero bytes or others that are not text in UTF-8, UTF-16 or Windows-1252, and "
        "its name and first bytes match no other known format."
    )


def _blocks(pieces: Iterable[str]) -> Iterator[Block]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    start, pending, size = 1, list[str](), 0
    for piece in pieces:
        whole, newline, rest = newlines.decode(piece.replace("\ufeff", "")).rpartition("\n")
        if newline:
            text = "".join([*pending, whole])
            if '"' in text and text.count('"') % 2 and len(text) < _LONGEST_QUOTE:
                rest = f"{text}\n{rest}"
            else:
                yield (block := Block(start, text))
                start += len(block.lines)
            pending, size = [], 0
        pending.append(rest)
        size += len(rest)
        if size > LONGEST_LINE:
            raise InputError(f"Row {start} is longer than {LONGEST_LINE:,} characters, the limit.")
    if text := "".join(pending).rstrip("\x1a"):
        yield Block(start, text)
