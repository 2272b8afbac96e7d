"""Seven-segment typefaces of random proportions, as meters and instruments have."""

import cv2
import numpy as np

from runtime.contract import Array

from .fonts import BASELINE, GLYPH_HEIGHT, HEIGHT, Typeface, crop_sides
from .rng import Rng

# Each segment's two ends, in widths and half heights.
_ENDS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 1)),
    "c": ((1, 1), (1, 2)),
    "d": ((0, 2), (1, 2)),
    "e": ((0, 1), (0, 2)),
    "f": ((0, 0), (0, 1)),
    "g": ((0, 1), (1, 1)),
}
# The segments that each character lights. Displays differ on some, and a repeat adds weight.
_LIT = {
    "0": ["abcdef"],
    "1": ["bc"],
    "2": ["abged"],
    "3": ["abgcd"],
    "4": ["fgbc"],
    "5": ["afgcd"],
    "6": ["afgecd"] * 4 + ["fgecd"],
    "7": ["abc", "abc", "fabc"],
    "8": ["abcdefg"],
    "9": ["abcdfg"] * 4 + ["abcfg"],
    "-": ["g"],
    "=": ["gd"],
}
_SUBPIXELS = 16  # OpenCV's fixed-point coordinates, with a shift of 4 bits.


def random_display(rng: Rng) -> Typeface:
    """Bars with pointed ends. On some displays the unlit ones show faintly."""
    thickness, spacing = rng.uniform(2.5, 9), rng.uniform(0, 2.8)
    is_outline = rng.chance(0.12)  # As drawn with a ruler.
    size = np.array(
        [rng.uniform(0.3, 0.7 if is_outline else 0.58) * HEIGHT, (HEIGHT - thickness) / 2]
    )
    origin = np.array([HEIGHT / 4, BASELINE - HEIGHT + thickness / 2])
    unlit = rng.uniform(8, 45) if rng.chance(0.25) else 0
    point = rng.choice([0.5, 0.5, 0.15])

    def draw(lit: str) -> Array:
        page = np.zeros((GLYPH_HEIGHT, 2 * HEIGHT), np.uint8)
        # An outline with no middle bar would look like a cell's border, so it keeps its gaps.
        width, gap = (1.2, -0.6) if is_outline and "g" in lit else (thickness, spacing)
        for segment in sorted(_ENDS, key=lit.__contains__):
            along = np.diff(_ENDS[segment], axis=0)[0]
            across = along[::-1] * width / 2
            start, end = origin + size * _ENDS[segment] + [gap * along, -gap * along]
            near, far = start + point * width * along, end - point * width * along
            corners = np.array(
                [start, near + across, far + across, end, far - across, near - across]
            )
            level = 255 if segment in lit else unlit
            cv2.fillConvexPoly(page, (corners * _SUBPIXELS).astype(np.int32), level, cv2.LINE_AA, 4)
        return crop_sides(page)

    glyphs = {character: draw(rng.choice(ways)) for character, ways in _LIT.items()}
    dot = np.zeros((GLYPH_HEIGHT, round(thickness) + 1), np.uint8)
    dot[BASELINE - dot.shape[1] : BASELINE] = 255
    glyphs["."] = dot
    glyphs[","] = dot | np.roll(dot * (np.arange(dot.shape[1]) > thickness / 2), 6, axis=0)
    return Typeface("display", glyphs, round(glyphs["8"].shape[1] + rng.uniform(4, 14)))
