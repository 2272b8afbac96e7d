"""Tell a large, bold digit on zeros from an image whose background is lit."""

import numpy as np

from .contract import PIXELS, SIDE, Array
from .masks import BRIGHT, is_whole

USUALLY_LIT = PIXELS // 2  # An image with no more nonzero pixels than this needs no check.
BORDER = np.flatnonzero(np.pad(np.zeros((SIDE - 2, SIDE - 2)), 1, constant_values=1))
_INVISIBLE = 0.03  # Of the brightest pixel. Blurring and resampling leave fainter values than this.
_MOST_BRIGHT = 0.55  # Of the grid. The boldest print covers less, and light paper more.
# Adjacent pairs of an inked and an empty pixel. A digit has under 200, and noise 300 to 700.
_LONGEST_OUTLINE = 240


def background_fault(image: Array) -> str | None:
    """What is wrong with a 28×28 image's background, or None if it is ink on black.

    However large a digit is, it is made of strokes with a short outline, and leaves part of the
    border, and nearly half of the grid, dark.
    """
    pixels = image.reshape(PIXELS)
    if (lit := np.count_nonzero(pixels)) <= USUALLY_LIT:
        return None
    border, peak = np.sort(pixels[BORDER]), float(pixels.max())
    is_ink = pixels.reshape(SIDE, SIDE) > _INVISIBLE * peak
    outline = sum(np.count_nonzero(np.diff(is_ink, axis=axis)) for axis in (0, 1))
    is_mostly_bright = np.mean(pixels > BRIGHT * peak) > _MOST_BRIGHT
    is_border_dark = border[len(border) // 4] <= _INVISIBLE * peak and border.mean() < pixels.mean()
    has_strokes = outline <= _LONGEST_OUTLINE and is_whole(pixels)[0]
    if is_border_dark and has_strokes and not is_mostly_bright:
        return None
    paper = border[len(border) // 2]
    if is_mostly_bright or paper > BRIGHT * peak:
        cause = "has a lit background, as if dark on light"
    elif paper > 0:
        cause = f"has a lit background: faint paper, at about {paper:.3g}"
    else:
        cause = "is mostly ink or noise"
    return f"{cause} ({lit} of {PIXELS} pixels are nonzero)"
