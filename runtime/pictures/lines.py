"""Find long, thin, straight lines that run across a picture."""

from dataclasses import dataclass

import numpy as np

from ..contract import Array, Floats
from .shapes import quantile

_STEEPEST = np.tan(np.radians(6))
_SHORTEST = 0.4  # Of the picture's shorter side.
_SLENDER = 11  # A line is at least this many times as long as it is thick.
_THICKEST = 0.2  # Of the picture. A narrow one may be filled by a 1.
_BLUR = 3  # Pixels that smoothing adds to a line's thickness.
_CLEAR = 0.35  # The share of its length where nothing else touches it, at least.
_FEWEST_VOTES = 0.5  # For each pixel of the shortest line.
_WOBBLE = 1.6  # Pixels that its middle may stray from straight.
_LONGEST_GAP = 0.04  # Of the picture's width: a line may be dashed or worn.
_WORN = 0.75  # Of the same. With this much ink on a path, no gap breaks it.
_MOST_LINES = 60


@dataclass(frozen=True)
class Line:
    """A line across a picture.

    Attributes:
        columns: Those that it runs through, in order.
        rows: Its middle in each of them.
        thickness: In pixels, with its blurred edges.
        weight: The ink in its cross-section.
    """

    columns: Array
    rows: Array
    thickness: float
    weight: float


def find_lines(ink: Floats, inked: Array) -> list[Line]:
    """Each short vertical run of ink votes for the lines through its middle (a Hough transform)."""
    height, width = inked.shape
    shortest = _SHORTEST * min(height, width)
    columns, tops, bottoms = _vertical_runs(inked)
    thin = bottoms - tops <= min(width / _SLENDER + _BLUR, height * _THICKEST)
    columns, tops, bottoms = columns[thin], tops[thin], bottoms[thin]
    middles = (tops + bottoms - 1) / 2

    reach = int(_STEEPEST * width) + 1
    slopes = np.arange(-reach, reach + 1) / width
    offsets = np.rint(middles - np.outer(slopes, columns - width / 2)).astype(np.intp) + reach
    span = height + 2 * reach
    cells = offsets + span * np.arange(len(slopes))[:, np.newaxis]
    votes = np.bincount(cells.ravel(), minlength=span * len(slopes))

    lines, unused = [], np.ones(len(columns), bool)
    for _ in range(_MOST_LINES):
        support = votes[:-2] + 1.1 * votes[1:-1] + votes[2:]
        if support.max() < _FEWEST_VOTES * shortest:
            break
        slope, offset = divmod(int(support.argmax()) + 1, span)
        path = offset - reach + slopes[slope] * (np.arange(width) - width / 2)
        on_path = unused & (np.abs(middles - path[columns]) <= _WOBBLE)
        votes -= np.bincount(cells[:, on_path].ravel(), minlength=len(votes))
        unused &= ~on_path
        line = _trace(ink, inked, path, columns[on_path], tops[on_path], bottoms[on_path])
        if line and len(line.columns) >= shortest:
            lines.append(line)
    return lines


def erase(line: Line, inked: Array) -> None:
    """Take the line out of `inked`, but for where a stroke crosses or touches it."""
    reach = int(line.thickness) + _BLUR
    steps = np.arange(-reach, reach + 1)[:, np.newaxis]
    rows = np.rint(line.rows).astype(np.intp) + steps
    inside = (rows >= 0) & (rows < len(inked))
    strip = inked[rows.clip(0, len(inked) - 1), line.columns] & inside
    # The run of ink through the line's middle, or through a pixel beside it.
    seeded = strip | (np.abs(steps) <= 1)
    upward = np.logical_and.accumulate(seeded[reach::-1])[::-1]
    run = np.concatenate([upward[:-1], np.logical_and.accumulate(seeded[reach:])]) & strip
    run &= run.sum(axis=0) <= 1.25 * line.thickness + 1
    inked[rows[run], np.broadcast_to(line.columns, rows.shape)[run]] = False


def _vertical_runs(inked: Array) -> tuple[Array, Array, Array]:
    """The column, first row and end row of each run, by column."""
    changes = np.diff(inked.T, axis=1, prepend=False, append=False)
    columns, rows = np.nonzero(changes)
    return columns[::2], rows[::2], rows[1::2]


def _trace(
    ink: Floats, inked: Array, path: Array, columns: Array, tops: Array, bottoms: Array
) -> Line | None:
    """The stretch of the path that these runs are on, if it is mostly clear and slender."""
    height, width = inked.shape
    if len(columns) < 2:
        return None
    on_ink = inked[np.rint(path).astype(np.intp).clip(0, height - 1), np.arange(width)]
    on_ink[columns] = True
    filled = np.flatnonzero(on_ink)
    stretches = np.split(filled, np.flatnonzero(np.diff(filled) > _LONGEST_GAP * width + 1) + 1)
    is_one_line = min(len(filled), np.ptp(columns)) > _WORN * width
    stretch = filled if is_one_line else max(stretches, key=len)
    along = np.arange(stretch[0], stretch[-1] + 1)
    clear = (columns >= along[0]) & (columns <= along[-1])
    if clear.sum() < _CLEAR * len(along):
        return None
    columns, tops, bottoms = columns[clear], tops[clear], bottoms[clear]
    thickness = quantile(bottoms - tops, 0.5)
    rows = tops + np.arange(int(thickness) + 1)[:, np.newaxis]
    section = ink[np.minimum(rows, height - 1), columns] * (rows < bottoms)
    weight, darkness = quantile(section.sum(axis=0), 0.5), quantile(section.max(axis=0), 0.5)
    if len(along) < _SLENDER * weight / darkness:
        return None
    return Line(along, path[along], thickness, weight)
