"""Boxes in a picture, and the windows round them that the networks are shown."""

from typing import NamedTuple

from .contract import LINE_HEIGHT, VIEW_SIDE, Array

_LINE_MARGINS = 0.36, 0.14  # Beside and above the writing, in its height.
_NARROWEST_LINE, _WIDEST_LINE, _COLUMNS_PER_STEP = 24, 640, 4
_WIDEST_VIEW = 4  # In squares.
_ASPECT_PER_SQUARE = 4  # A picture this much wider than high is still squashed into one.


class Box(NamedTuple):
    """In a picture's pixels, from its top left corner. It may reach outside the picture."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, pixels: Array) -> "Box":
        """A whole picture."""
        return cls(0, 0, pixels.shape[1], pixels.shape[0])

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, across: float, down: float) -> "Box":
        """With these margins on both sides."""
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def within(self, other: "Box") -> "Box":
        """The part that is in the other box."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def part(self, left: float, top: float, right: float, bottom: float) -> "Box":
        """The box whose edges lie at these shares of this one's width and height."""
        x, y, width, height = self.left, self.top, self.width, self.height
        return Box(x + left * width, y + top * height, x + right * width, y + bottom * height)


def line_window(writing: Box) -> Box:
    """What the reader is shown: enough round the writing to tell a 1 from a cell's edge."""
    return writing.grown(_LINE_MARGINS[0] * writing.height, _LINE_MARGINS[1] * writing.height)


def line_width(window: Box) -> int:
    """The window's width at the reader's height."""
    steps = round(LINE_HEIGHT * window.width / window.height / _COLUMNS_PER_STEP)
    return min(max(steps * _COLUMNS_PER_STEP, _NARROWEST_LINE), _WIDEST_LINE)


def view_width(window: Box) -> int:
    """The finder sees a square, or a wider view of a long strip."""
    squares = 1 + int(window.width / window.height / _ASPECT_PER_SQUARE)
    return VIEW_SIDE * min(squares, _WIDEST_VIEW)
