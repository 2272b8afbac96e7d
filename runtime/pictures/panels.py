"""Find the sheet that a digit is on: paper on a desk, a plot in its margins, or a coloured tile."""

import numpy as np

from ..contract import Array, Floats
from .shapes import Box, border_of, bounding_box, dark_tone, largest_piece, middle_of

_SMALLEST = 0.1  # Of the picture's area.
_MOST_BORDER = 0.15  # Of the picture's. What holds more of it may be sunlight.
_NARROWEST = 0.7  # Width over height. A narrower shape may be a bold 0 or 8.
_RECTANGULAR = 0.94  # A panel that fills this much of its bounding box is no digit,
_MOSTLY_PLAIN = 0.7  # if this much of it has one tone.
_PLAIN = 0.86  # A tilted or round one must be plainer,
_WIDE = 50  # and this many of the picture's own pixels wide: small bold digits are blots too.
_BAYS = 0.01  # Of its area.
_FULLEST_ONE = 0.6  # Of its bounding box, for a slanted 1.


def find_panel(grey: Floats, scale: float) -> Box | None:
    """The largest box within the panel, if any. `scale` is the picture's size over `grey`'s."""
    dark = dark_tone(grey)
    is_dark = border_of(dark).mean() <= 0.5
    inner = dark if is_dark else ~dark
    if inner.mean() < _SMALLEST:
        return None
    panel = largest_piece(inner)
    # What is dark and comes in from outside is a shadow.
    if (
        border_of(panel).mean() > (0 if is_dark else _MOST_BORDER)
        or not middle_of(panel, 0.25).any()
    ):
        return None
    panel = panel[box := bounding_box(panel)]
    height, width = panel.shape
    if panel.sum() < _SMALLEST * grey.size or width < _NARROWEST * height:
        return None
    sheet = _between(panel) | _between(panel.T).T
    plain = inner[box][sheet].sum() / sheet.sum()
    is_rectangle = sheet.mean() > _RECTANGULAR and plain > _MOSTLY_PLAIN
    if is_rectangle or (plain > _PLAIN and width * scale > _WIDE and _is_convex(panel, sheet)):
        return _box_within(sheet, box[0].start, box[1].start)
    return None


def _between(shape: Array) -> Array:
    """The shape, and all that has some of it both above and below."""
    below, above = np.logical_or.accumulate(shape), np.logical_or.accumulate(shape[::-1])[::-1]
    return np.asarray(below & above)


def _is_convex(panel: Array, sheet: Array) -> bool:
    """Whether it has no bays, as every digit but 0 and 1 does."""
    bays = sheet & ~(_between(panel) & _between(panel.T).T)
    return bool(bays.sum() < _BAYS * sheet.sum() and sheet.mean() > _FULLEST_ONE)


def _box_within(sheet: Array, top: int, left: int) -> Box:
    """Trim the side that is most off the sheet, until all four are on it."""
    while min(sheet.shape) > 1:
        shares = [side.mean() for side in (sheet[0], sheet[-1], sheet[:, 0], sheet[:, -1])]
        if min(shares) == 1:
            break
        worst = int(np.argmin(shares))
        sheet = (sheet[1:], sheet[:-1], sheet[:, 1:], sheet[:, :-1])[worst]
        top, left = top + (worst == 0), left + (worst == 2)
    return slice(top, top + sheet.shape[0]), slice(left, left + sheet.shape[1])
