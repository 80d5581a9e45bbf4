"""Rows that are pictures, and how to lay each one out.

In a picture, a pixel is like the one beside it and like the one a whole line later. So the
likeness of columns, by how far apart they stand, peaks at 1 and again at the length of a line.
"""

from dataclasses import dataclass

import numpy as np

from ..cloud import Cloud
from ..space.subsample import some_rows

#: The smallest pictures in common use have 8 lines, and few are longer than a strip of 4 to 1.
_FEWEST_LINES, _MOST_ASPECT = 8, 4
#: These fix a correlation to a few hundredths, in a moment.
_ROWS_READ, _VALUES_READ = 300, 1_000_000
#: The least correlation of neighbouring pixels, and the least rise to the peak at one line. Tables
#: of other kinds have about 0 for one or the other; even digits of 8 × 8 pixels pass both.
_ALIKE, _PEAK = 0.2, 0.05


@dataclass(frozen=True)
class Pictures:
    """`columns[y, x]`, or `columns[y, x, channel]`, is the column that holds each pixel."""

    columns: np.ndarray
    black: float
    white: float

    def of(self, row: np.ndarray) -> np.ndarray:
        """As `[y, x, channel]`, with red, green and blue from 0 to 255."""
        shades = ((row[self.columns] - self.black) / (self.white - self.black or 1)).clip(0, 1)
        pixels = np.broadcast_to(np.atleast_3d(shades), (*shades.shape[:2], 3))
        return np.ascontiguousarray(np.rint(255 * pixels), np.uint8)


def pictures_in(cloud: Cloud) -> Pictures | None:
    """By the shape that the file gave, or else by the columns' likeness. None for other tables."""
    width, shape = len(cloud.columns), cloud.reading.get("picture_shape")
    if cloud.is_distance_matrix:
        return None
    table = cloud.points[some_rows(len(cloud), min(_ROWS_READ, max(20, _VALUES_READ // width)))]
    if shape and np.prod(shape) == width:
        columns = np.arange(width).reshape(shape)
    elif (found := _layout(table)) is not None:
        # MATLAB lists a picture column by column.
        is_matlab = str(cloud.reading.get("path")).lower().endswith(".mat")
        columns = found.swapaxes(0, 1) if is_matlab else found
    else:
        return None
    pixels = table[:, columns]
    return Pictures(columns, float(pixels.min()), float(pixels.max()))


def _layout(table: np.ndarray) -> np.ndarray | None:
    """A class in the first or the last column may have been left among the pixels."""
    every = np.arange(table.shape[1])
    if len(every) < _FEWEST_LINES**2:
        return None
    table = table - table.mean(axis=0)
    table /= np.abs(table).max() or 1
    # What lifts a whole row, such as its brightness, makes all columns alike.
    table -= table.mean(axis=1, keepdims=True)
    total = np.vdot(table, table) or 1

    def likeness(lag: int) -> float:
        return float(np.einsum("ij,ij", table[:, :-lag], table[:, lag:]) / total)

    def peak(line: int) -> float:
        around = np.mean([likeness(line - line // 4), likeness(line + line // 4)])
        is_top = likeness(line) > max(likeness(line - 1), likeness(line + 1), _ALIKE)
        return likeness(line) if is_top and likeness(line) > around + _PEAK else 0

    if likeness(1) < _ALIKE:
        return None
    # Of the two ends, the one that is less like the column beside it is the class.
    ends = np.linalg.norm(table[:, [0, -1]] - table[:, [1, -2]], axis=0)
    for columns in every, every[1:] if ends[0] > ends[1] else every[:-1]:
        lines = [line for line in range(_FEWEST_LINES, len(columns)) if _fits(len(columns), line)]
        if lines and peak(line := max(lines, key=peak)):
            return _with_channels(columns.reshape(-1, line), likeness(3) > likeness(2))
    return None


def _fits(size: int, line: int) -> bool:
    lines, rest = divmod(size, line)
    return not rest and _FEWEST_LINES <= lines <= _MOST_ASPECT * line <= _MOST_ASPECT**2 * lines


def _with_channels(grid: np.ndarray, repeats_in_threes: bool) -> np.ndarray:
    """Colours stand side by side in each line, or as three whole pictures in turn."""
    height, width = grid.shape
    if height == 3 * width:
        return grid.reshape(3, width, width).transpose(1, 2, 0)
    if width == 3 * height or (width % 3 == 0 and repeats_in_threes):
        return grid.reshape(height, -1, 3)
    return grid
