"""A folder of images, or one file with many frames, through the optional Pillow."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...engine import work
from ...engine.cloud import PICTURE_SHAPE
from ...engine.errors import Cancelled, InputError
from ...engine.parameters import AUTO
from ...engine.words import counted
from .known import PICTURES
from .libraries import require
from .options import COORDINATE, NeedsChoice, ReadOptions
from .table import Table, check_size, text_array

Size = tuple[int, int]
_SUFFIXES = {f".{suffix}" for each in PICTURES for suffix in each.suffixes.split()}
#: Pillow reads more, some of them by starting other programs.
_PILLOW_FORMATS = "PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP", "PPM"
_DEEP_GREY_MODES = "I", "F"
_CHANNELS = 3
#: Larger sets are shrunk: these fill 400 MB, and so many pixels still show what a picture is of.
_MOST_VALUES, _MOST_PIXELS = 50_000_000, 256 * 256
#: Shrinking stops at the size of MNIST's digits, even if the set then has more values.
_FEWEST_PIXELS = 28 * 28


class _Header(NamedTuple):
    size: Size
    is_grey: bool


def load_folder(folder: Path, options: ReadOptions, limit: int | None) -> Table:
    files, others = _files(folder)
    if not files:
        raise InputError(
            "It is a folder with no images in it (PNG, JPEG, TIFF, BMP, GIF, WebP or Netpbm). To "
            "read data files, open them one by one."
        )
    require("images", "A folder of images")
    names = {file: file.relative_to(folder).as_posix() for file in files}
    damaged: list[Path] = []

    def readable(read: Callable[[Any], Any], some: list[Path]) -> Iterator[Any]:
        for done, file in enumerate(some):
            work.progress(done / len(some))
            try:
                with _opened(file) as image:
                    value = read(image)
            except InputError as error:
                if not options.drop_bad_rows:
                    choice = "Leave out damaged images", {"drop_bad_rows": True}
                    raise NeedsChoice(f"{_text(names[file])}: {error}", [choice]) from error
                damaged.append(file)
            else:
                yield value

    with work.stage(0, 0.2):
        headers = list(readable(_header, files))
    files = [file for file in files if file not in damaged][:limit]
    with work.stage(0.2, 1):
        table = _table(headers, len(files), lambda read: readable(read, files), options)
    kept = [names[file] for file in files if file not in damaged]
    labels = {"file": text_array(map(_text, kept))}
    folders = [_text(name.rpartition("/")[0]) for name in kept]
    if len(set(folders)) > 1:
        labels = {"folder": text_array(folders), **labels}
    table.add_labels(labels)
    for count, what in (len(damaged), "damaged"), (others, "other"):
        if count:
            table.how.append(f"{counted(count, f'{what} file')} left out")
    return table


def load_stack(path: Path, options: ReadOptions, limit: int | None) -> Table:
    require("images", "An image")
    with _opened(path) as image:
        total = getattr(image, "n_frames", 1)
        if total == 1:
            raise InputError(
                f"It is a single {image.format} image, which would be one point. Open the folder "
                "that holds the whole set."
            )

        def each(read: Callable[[Any], Any], count: int) -> Iterator[Any]:
            for frame in range(count):
                work.progress(frame / count)
                image.seek(frame)
                yield read(image)

        count = min(total, limit or total)
        with work.uncounted():
            headers = list(each(_header, total))
        table = _table(headers, count, lambda read: each(read, count), options)
    table.add_labels({"frame": np.arange(count)})
    return table


def _files(folder: Path) -> tuple[list[Path], int]:
    """The images in and below the folder, with 2 before 10; and the number of other files."""
    images, others = [], 0
    for place, folders, names in os.walk(folder):
        work.progress(0)
        folders[:] = filter(_is_visible, folders)
        files = [Path(place, name) for name in filter(_is_visible, names)]
        found = [file for file in files if file.suffix.lower() in _SUFFIXES and file.is_file()]
        images += found
        others += len(files) - len(found)
    return sorted(images, key=_natural_order), others


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))


def _natural_order(file: Path) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]+)", file.as_posix().casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], str(file)


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from PIL import Image

    try:
        with Image.open(path, formats=_PILLOW_FORMATS) as image:
            yield image
    except (InputError, Cancelled, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError("It has too many pixels.") from error
    except Image.UnidentifiedImageError as error:
        raise InputError("It does not start as an image does, and may be damaged.") from error
    except Exception as error:  # Each decoder fails in a way of its own.
        raise InputError(f"It is damaged or was cut short ({str(error)[:100]}).") from error


def _header(image: Any) -> _Header:
    from PIL import ExifTags, Image

    # Finding that a PNG has no orientation would take decoding all of it.
    exif = image.getexif() if "exif" in image.info else {}
    lies_on_its_side = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    is_grey = image.mode != "P" and Image.getmodebase(image.mode) == "L"
    return _Header(image.size[::-1] if lies_on_its_side else image.size, is_grey)


def _table(
    headers: list[_Header],
    count: int,
    apply_to_each: Callable[[Callable[[Any], np.ndarray]], Iterable[np.ndarray]],
    options: ReadOptions,
) -> Table:
    """Of the first `count` pictures, in a size that suits all those of the `headers`."""
    if not headers:
        raise InputError("Every image in it is damaged.")
    channels = 1 if all(header.is_grey for header in headers) else _CHANNELS
    sizes = Counter(header.size for header in headers)
    width, height = size = _common_size(sizes, channels, options.picture_size)
    check_size(len(headers), width, height, channels)
    pictures, done = np.empty((count, height, width, channels), np.float32), 0
    for done, picture in enumerate(apply_to_each(lambda image: _pixels(image, size)), 1):
        pictures[done - 1] = picture
    pictures = pictures[:done]
    if all((picture == picture[..., :1]).all() for picture in pictures):
        pictures = pictures[..., 0]
    numbers = pictures.reshape(done, math.prod(pictures.shape[1:])).astype(float)
    table = Table(numbers, roles=dict.fromkeys(range(numbers.shape[1]), COORDINATE))
    kind = "grey" if pictures.ndim == 3 else "colour"
    table.how = [f"{kind} pictures of {width} × {height} pixels, each a point"]
    if set(sizes) != {size}:
        before = f"{len(sizes):,} sizes" if len(sizes) > 1 else "{} × {}".format(*headers[0].size)
        table.how.append(f"resized from {before}")
    table.resolved["picture_size"] = f"{width}x{height}"
    table.about_columns[PICTURE_SHAPE] = list(pictures.shape[1:])
    return table


def _common_size(sizes: Counter[Size], channels: int, wanted: str) -> Size:
    """The commonest size, scaled to the width that is wanted or to fit the limits."""
    [((width, height), _)] = sizes.most_common(1)
    if wanted == AUTO:
        room = max(_FEWEST_PIXELS, min(_MOST_PIXELS, _MOST_VALUES / (sizes.total() * channels)))
        scale = min(1, math.sqrt(room / (width * height)))
    elif "x" in wanted:
        width, height, scale = *map(int, wanted.split("x")), 1
    else:
        scale = int(wanted) / width
    return max(1, round(scale * width)), max(1, round(scale * height))


def _pixels(image: Any, size: Size) -> np.ndarray:
    """Upright and of this size, with one channel or three. What is transparent is white."""
    from PIL import Image, ImageOps

    # JPEG decodes much faster at a half, a quarter or an eighth of its size.
    image.draft(None, (2 * max(size),) * 2)
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(_DEEP_GREY_MODES):
        image = Image.fromarray(np.asarray(image, np.float32))
    else:
        mode = "L" if _header(image).is_grey else "RGB"
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        image = image.convert(mode)
    # Hamming's filter averages without the rings that would leave the range of the values.
    return np.atleast_3d(np.asarray(image.resize(size, Image.Resampling.HAMMING)))
