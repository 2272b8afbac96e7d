"""Boxes in a picture, and the windows around them that are cropped for the networks."""

from typing import NamedTuple

from .contract import LINE_HEIGHT, VIEW_SIDE, Array

LINE_MARGINS = 0.36, 0.14  # Horizontal and vertical, as fractions of the writing's height.
NARROWEST_LINE, WIDEST_LINE = 24, 640  # The reader's input, in pixels.
COLUMNS_PER_STEP = 4  # The reader's horizontal stride.
# The finder's input is a square, and gains another each time the aspect ratio grows by this much.
ASPECT_PER_SQUARE, MOST_SQUARES = 4, 4


class Box(NamedTuple):
    """In a picture's pixels, from its top left corner. It may reach outside the picture."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, pixels: Array) -> Box:
        """A whole picture."""
        return cls(0, 0, pixels.shape[1], pixels.shape[0])

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, across: float, down: float) -> Box:
        """With these margins on both sides."""
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def within(self, other: Box) -> Box:
        """The part that is in the other box."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Box(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def part(self, left: float, top: float, right: float, bottom: float) -> Box:
        """The box whose edges lie at these fractions of this one's width and height."""
        x, y, width, height = self.left, self.top, self.width, self.height
        return Box(x + left * width, y + top * height, x + right * width, y + bottom * height)


def line_window(writing: Box) -> Box:
    """The reader's crop. Its margins give enough context to tell a 1 from a cell's border."""
    return writing.grown(LINE_MARGINS[0] * writing.height, LINE_MARGINS[1] * writing.height)


def line_width(window: Box) -> int:
    """The width of the reader's input, which keeps the window's aspect ratio."""
    steps = round(LINE_HEIGHT * window.width / window.height / COLUMNS_PER_STEP)
    return min(max(steps * COLUMNS_PER_STEP, NARROWEST_LINE), WIDEST_LINE)


def view_width(window: Box) -> int:
    """The width of the finder's input: a square, or several for a long strip."""
    squares = 1 + int(window.width / window.height / ASPECT_PER_SQUARE)
    return VIEW_SIDE * min(squares, MOST_SQUARES)
