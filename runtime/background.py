"""Tell a large, bold digit on zeros from an image whose background is lit."""

import numpy as np

from .contract import PIXELS, SIDE, Array

USUALLY_LIT = PIXELS // 2  # An image with no more nonzero pixels than this needs no check.
BORDER = np.flatnonzero(np.pad(np.zeros((SIDE - 2, SIDE - 2)), 1, constant_values=1))
# Adjacent pairs of a zero and a nonzero pixel. A digit has under 200, and clipped noise 300 to 700.
_LONGEST_OUTLINE = 240


def background_fault(image: Array) -> str | None:
    """What is wrong with a 28×28 image's background, or None if it is zeros round some ink.

    However large a digit is, it leaves part of the border at zero, is brighter inside than on the
    border, and has a short outline.
    """
    pixels = image.reshape(PIXELS)
    if (lit := np.count_nonzero(pixels)) <= USUALLY_LIT:
        return None
    border, is_lit = np.sort(pixels[BORDER]), pixels.reshape(SIDE, SIDE) > 0
    outline = sum(np.count_nonzero(np.diff(is_lit, axis=axis)) for axis in (0, 1))
    is_border_clear = border[len(border) // 4] == 0 and border.mean() < pixels.mean()
    if is_border_clear and outline <= _LONGEST_OUTLINE:
        return None
    paper = border[len(border) // 2]
    if paper > pixels.max() / 2:
        cause = "has a lit background, as if dark on light"
    elif paper > 0:
        cause = f"has a lit background: faint paper, at about {paper:.3g}"
    else:
        cause = "is mostly ink or noise"
    return f"{cause} ({lit} of {PIXELS} pixels are nonzero)"
