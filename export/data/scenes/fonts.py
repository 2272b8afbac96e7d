"""Typefaces as bitmaps, and lines set in them."""

import string
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from runtime.contract import Array

from .dice import Dice
from .texts import GAP, LETTERS, SIGNS

HEIGHT = 48  # Of a digit, in pixels, as all writing is first drawn.
GLYPH_HEIGHT, BASELINE = 88, 66
_CHARACTERS = sorted({*string.digits, *".,-=", *LETTERS, *SIGNS})


class Typeface(NamedTuple):
    """Glyphs `GLYPH_HEIGHT` high and cropped at their sides, and the pitch of its digits."""

    family: str
    glyphs: dict[str, Array]
    pitch: int

    def set(self, text: str, dice: Dice, spacing: float = 0) -> Array:
        """A line of ink, in bytes. `spacing` is added between characters, in digit heights."""
        is_tabular = dice.chance(0.7)
        bearing = max(self.pitch - self.glyphs["0"].shape[1], 3)
        tracking = round(HEIGHT * (spacing + dice.choice([0, 0, dice.uniform(-0.1, 0.25)])))
        line = np.zeros((GLYPH_HEIGHT, (3 * HEIGHT + max(tracking, 0)) * (len(text) + 1)), np.uint8)
        left = HEIGHT // 2
        for character in text:
            if character == GAP:
                left += self.pitch // 2
                continue
            glyph = self.glyphs.get(character, self.glyphs["0"][:, :0])
            width = glyph.shape[1]
            advance = self.pitch if is_tabular and character.isdigit() else width + bearing
            place = line[:, (start := max(left + (advance - width) // 2, 0)) : start + width]
            np.maximum(place, glyph, out=place)
            left += advance + tracking
        return line[:, : left + HEIGHT]


def load_typefaces(files: Sequence[Path]) -> Iterator[Typeface]:
    """Those of the fonts that have every digit, a point and a minus."""
    for file in files:
        with suppress(KeyError):
            yield _render(file)


def _render(file: Path) -> Typeface:
    font = ImageFont.truetype(str(file), 100, layout_engine=ImageFont.Layout.BASIC)
    _, top, _, bottom = font.getbbox("8", anchor="ls")
    font = font.font_variant(size=round(100 * HEIGHT / (bottom - top)))

    def draw(character: str) -> Array:
        page = Image.new("L", (2 * HEIGHT, GLYPH_HEIGHT))
        ImageDraw.Draw(page).text((HEIGHT // 4, BASELINE), character, 255, font, anchor="ls")
        return crop_sides(np.asarray(page))

    missing = draw("\uffff")
    drawn = {character: draw(character) for character in _CHARACTERS}
    glyphs = {
        c: glyph for c, glyph in drawn.items() if glyph.any() and not np.array_equal(glyph, missing)
    }
    pitch = max(round(font.getlength("0")), glyphs["0"].shape[1])
    if not glyphs.keys() >= set(string.digits + ".-"):
        raise KeyError(file)
    return Typeface(str(font.getname()[0]), glyphs, pitch)


def crop_sides(glyph: Array) -> Array:
    left, _, width, _ = cv2.boundingRect(glyph)
    return glyph[:, left : left + width].copy()
