"""Tell printed lines (boxes, cell edges, underlines, ruled paper) from the digit's strokes."""

from dataclasses import dataclass

import numpy as np

from ..contract import Array, Floats
from .lines import Line, erase, find_lines
from .shapes import border_of, bounding_box, grow, label, middle_of, outline_length

# Shares of the picture's side.
_SPANNING = 0.92
_OUTER = 0.25
_VERY_EDGE = 0.1
_LONE_ONE = 0.18  # A lone upright line that is nearer to the side is a cell's edge.
_LONG = 0.55
_SMALLEST_DIGIT = 0.12
_CORNER = 0.07  # How near two ends are when they meet.

_WIDE_CANVAS = 1.4  # Its longer side over its shorter.
_LIFTED_PEN = 0.15  # Of the digit's height: the gap between a top bar and the rest.
_BOX_SIDES = 3  # A 7 or a 4 has two straight strokes that meet.
_ALIKE = 1.35  # The ratio of the weights of lines that were printed together, at most.
_OTHER_PEN = 1.7  # A line that is this much lighter or heavier than the digit is not part of it.
_LONGEST_FOOT = 1.1  # Of the digit's height.
_VERY_END, _END, _OVERHANG = 0.03, 0.2, 0.06  # Of a line's length.


@dataclass(frozen=True, eq=False)
class _Placed:
    """A line, and how it lies in a picture of this shape."""

    line: Line
    is_upright: bool
    shape: tuple[int, ...]

    def facing(self, picture: Array) -> Array:
        """A view of the picture in which this line runs across."""
        return picture.T if self.is_upright else picture

    @property
    def length(self) -> float:
        """As a share of the side that it runs along."""
        return len(self.line.columns) / self.shape[not self.is_upright]

    @property
    def place(self) -> float:
        """Where it crosses the picture, from -0.5 to 0.5."""
        return float(self.line.rows.mean() + 0.5) / self.shape[self.is_upright] - 0.5

    @property
    def depth(self) -> float:
        """How far it is from the nearer side that it runs along, from 0 to 0.5."""
        return 0.5 - abs(self.place)

    @property
    def ends(self) -> Array:
        """The row and column of each."""
        ends = np.column_stack([self.line.rows[[0, -1]], self.line.columns[[0, -1]]])
        return ends[:, ::-1] if self.is_upright else ends

    def corners(self, lines: list["_Placed"]) -> int:
        """How many of its ends meet the end of a line at right angles."""
        others = [other.ends for other in lines if other.is_upright != self.is_upright]
        if not others:
            return 0
        gaps = np.abs(self.ends[:, np.newaxis] - np.concatenate(others)).max(axis=2)
        return int((gaps.min(axis=1) <= _CORNER * max(self.shape)).sum())

    def is_inside(self, lines: list["_Placed"]) -> bool:
        """Whether a parallel line lies between it and the nearer side."""
        return any(
            other.is_upright == self.is_upright
            and other.place * self.place > 0
            and other.depth < self.depth
            for other in lines
        )

    def is_ruling(self, lines: list["_Placed"]) -> bool:
        """Whether it is one of several parallel lines, about as heavy, that span the picture."""
        twins = [
            other
            for other in lines
            if other.is_upright == self.is_upright
            and other.length >= _SPANNING
            and abs(other.line.rows.mean() - self.line.rows.mean()) > 2 * self.line.thickness
            and self.line.weight < _ALIKE * other.line.weight
        ]
        if self.length >= _SPANNING:
            return bool(twins)
        # A worn line is known by company in the middle, which a 1 in its box does not have.
        return len(twins) > 1 and any(twin.depth > _OUTER for twin in twins)


def find_printed_lines(ink: Floats, inked: Array) -> Array:
    """The pixels of every line that is no part of the digit.

    A line is suspected for where it lies, and cleared if the rest of the ink needs it as a stroke.
    """
    shifts = _towards_the_middle(inked)
    if not any(shifts):
        return _find_by_place(ink, inked)
    printed = _find_by_place(np.roll(ink, shifts, (0, 1)), np.roll(inked, shifts, (0, 1)))
    return np.roll(printed, np.negative(shifts), (0, 1))


def _towards_the_middle(inked: Array) -> list[int]:
    """How to move ink that is all in one place, as a digit on a canvas is and a form is not."""
    if not inked.any() or border_of(inked).any():
        return [0, 0]
    shifts = []
    for axis, span in enumerate(bounding_box(inked)):
        side, has_ink = inked.shape[axis], np.asarray(inked.any(axis=1 - axis))
        extent = (span.stop - span.start) / side
        may_be_an_edge = extent < _SMALLEST_DIGIT and side < _WIDE_CANVAS * min(inked.shape)
        is_compact = extent < _LONG and has_ink[span].all() and not may_be_an_edge
        shifts.append(int(side - span.start - span.stop) // 2 if is_compact else 0)
    return shifts


def _find_by_place(ink: Floats, inked: Array) -> Array:
    lines = [_Placed(line, False, ink.shape) for line in find_lines(ink, inked)]
    lines += [_Placed(line, True, ink.shape) for line in find_lines(ink.T, inked.T)]
    suspects = [line for line in lines if _is_suspect(line, lines)]
    while suspects:
        rest = _without(suspects, inked)
        digit = _large_central_pieces(rest)
        if not digit.any():
            printed = [line for line in suspects if not _is_lone_one(line, suspects)]
            return np.asarray(inked & ~_without(printed, inked))
        pen = 2 * float(ink[digit].sum()) / outline_length(digit)
        printed = [line for line in suspects if not _is_stroke(line, suspects, digit, pen)]
        if len(printed) == len(suspects):
            return np.asarray(inked & ~rest)
        suspects = printed  # A line that was cleared may clear another.
    return np.zeros_like(inked)


def _is_suspect(line: _Placed, lines: list[_Placed]) -> bool:
    """An upright line in the middle is a 1 or a stem, unless it belongs with other lines."""
    is_at_side = line.depth < _OUTER and line.length > _LONG
    return not line.is_upright or is_at_side or line.corners(lines) == 2 or line.is_ruling(lines)


def _is_lone_one(line: _Placed, suspects: list[_Placed]) -> bool:
    """Whether this line is a 1, in a picture that has nothing but lines."""
    others = [other for other in suspects if other is not line]
    if line.depth > _OUTER and line.corners(others) == 0:  # It may touch its box at both ends.
        return line.is_upright and all(other.depth < _LONE_ONE for other in others)
    return line.is_upright and not others and line.depth > _LONE_ONE and line.length < _SPANNING


def _is_stroke(line: _Placed, suspects: list[_Placed], digit: Array, pen: float) -> bool:
    """Whether a line is part of this digit, whose strokes have the weight `pen`."""
    corners = 0 if line.is_inside(suspects) else line.corners(suspects)
    is_boxed = corners and sum(other.corners(suspects) > 0 for other in suspects) >= _BOX_SIDES
    if is_boxed or line.is_ruling(suspects):
        return False
    columns, reach = line.line.columns, line.line.thickness + 2
    digit_rows, digit_columns = np.nonzero(line.facing(digit))
    nearest = (digit_columns - columns[0]).clip(0, len(columns) - 1)
    gaps = np.hypot(digit_rows - line.line.rows[nearest], digit_columns - columns[nearest])
    touches = nearest[gaps <= reach] / len(columns)
    from_end = np.minimum(touches, 1 - touches).min(initial=1)
    if from_end < _VERY_END + line.line.thickness / len(columns):
        return True
    if corners or not 1 / _OTHER_PEN < line.line.weight / pen < _OTHER_PEN:
        return False
    if line.is_upright:  # The stem of a 4 or a 9.
        return len(touches) > 0

    # A bar or a foot joins the digit at an end, or is about as wide as it. An underline runs past.
    if from_end < _END:
        return True
    close = nearest[gaps <= reach + _LIFTED_PEN * np.ptp(digit_rows)] / len(columns)
    if line.place < 0 and np.minimum(close, 1 - close).min(initial=1) < _VERY_END:
        return line.length < _SPANNING
    if line.length >= _SPANNING or line.depth <= _VERY_EDGE:
        return False
    overhang = min(digit_columns.min() - columns[0], columns[-1] - digit_columns.max())
    is_foot = len(touches) and len(columns) < _LONGEST_FOOT * np.ptp(digit_rows)
    return bool(is_foot or overhang < _OVERHANG * len(columns))


def _without(lines: list[_Placed], inked: Array) -> Array:
    rest = inked.copy()
    for line in 2 * lines:  # Where two lines cross, each shields the other the first time.
        erase(line.line, line.facing(rest))
    return rest


def _large_central_pieces(inked: Array) -> Array:
    labels, _ = label(grow(inked))
    pieces = np.zeros_like(inked)
    areas = np.bincount(labels.ravel())
    smallest = _SMALLEST_DIGIT * min(inked.shape)
    for number in np.unique(middle_of(labels, _LONE_ONE)):
        if number and areas[number] > smallest:
            piece = (labels == number) & inked
            if max(piece[bounding_box(piece)].shape) > smallest:
                pieces |= piece
    return pieces
