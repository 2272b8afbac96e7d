"""Seven-segment typefaces of random proportions, as meters and instruments have."""

import cv2
import numpy as np

from runtime.contract import Array

from .dice import Dice
from .fonts import BASELINE, GLYPH_HEIGHT, HEIGHT, Typeface, crop_sides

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
# The segments that each character lights, in the ways that displays differ.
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
_FINE = 16  # OpenCV takes sub-pixel places as multiples of this.


def random_display(dice: Dice) -> Typeface:
    """Bars with pointed ends. On some displays the unlit ones show faintly."""
    thickness, spacing = dice.uniform(2.5, 9), dice.uniform(0, 2.8)
    is_outline = dice.chance(0.12)  # As drawn with a ruler.
    size = np.array(
        [dice.uniform(0.3, 0.7 if is_outline else 0.58) * HEIGHT, (HEIGHT - thickness) / 2]
    )
    origin = np.array([HEIGHT / 4, BASELINE - HEIGHT + thickness / 2])
    unlit = dice.uniform(8, 45) if dice.chance(0.25) else 0
    point = dice.choice([0.5, 0.5, 0.15])

    def draw(lit: str) -> Array:
        page = np.zeros((GLYPH_HEIGHT, 2 * HEIGHT), np.uint8)
        # Without its middle bar, an outline is a box or a corner, so that keeps its gaps.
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
            cv2.fillConvexPoly(page, (corners * _FINE).astype(np.int32), level, cv2.LINE_AA, 4)
        return crop_sides(page)

    glyphs = {character: draw(dice.choice(ways)) for character, ways in _LIT.items()}
    dot = np.zeros((GLYPH_HEIGHT, round(thickness) + 1), np.uint8)
    dot[BASELINE - dot.shape[1] : BASELINE] = 255
    glyphs["."] = dot
    glyphs[","] = dot | np.roll(dot * (np.arange(dot.shape[1]) > thickness / 2), 6, axis=0)
    return Typeface("display", glyphs, round(glyphs["8"].shape[1] + dice.uniform(4, 14)))
