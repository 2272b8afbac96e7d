"""Printed digits and symbols, in the fonts that come with matplotlib."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import center_of_mass

from runtime.contract import DIGITS, PIXELS, SIDE, Array, Digits

_DEJAVU = [
    *(f"DejaVuSans{face}" for face in ("", "-Bold", "-Oblique", "-BoldOblique")),
    *(f"DejaVuSansMono{face}" for face in ("", "-Bold", "-Oblique", "-BoldOblique")),
    *(f"DejaVuSerif{face}" for face in ("", "-Bold", "-Italic", "-BoldItalic")),
]
_STIX = [f"STIXGeneral{face}" for face in ("", "Bol", "Italic", "BolIta")]
_COMPUTER_MODERN = ["cmb10", "cmmi10", "cmr10", "cmss10", "cmti10", "cmtt10"]
# Each font, and the code of its zero. Unicode's mathematical digits are further typefaces.
_TYPEFACES = [
    *((font, ord("0")) for font in _DEJAVU + _STIX + _COMPUTER_MODERN),
    ("STIXGeneral", ord("\N{MATHEMATICAL SANS-SERIF DIGIT ZERO}")),
    ("STIXGeneral", ord("\N{MATHEMATICAL MONOSPACE DIGIT ZERO}")),
    ("STIXGeneralBol", ord("\N{MATHEMATICAL SANS-SERIF BOLD DIGIT ZERO}")),
]
# None is as like a digit as B, D, I, O, S, Z, b, g, l and q are.
_LETTERS = "ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy#%&*+=?@<>~^-$"
_SIGNS = "£€¥§¶±÷←→↑↓↔✓✗★☆♥♠♣●■▲△□◇☺∞≈≠√∑ΓΔΛΞΠΨΩαλμπψωЖДИЛФЦШЩЮЯ"
_LETTER_FONTS, _SIGN_FONTS = _DEJAVU[::2] + _STIX, ["DejaVuSans", "DejaVuSans-Bold"]

_FONT_SIZE, _BOX = 64, 20
_OUTLINES = (0, 1, 3)  # Pixels added around a glyph, at the font's size.


def printed_digits() -> tuple[Array, Digits]:
    """Every digit in every typeface and weight, as rows of 784 bytes, and their labels."""
    glyphs = [
        _render(font, "".join(chr(zero + digit) for digit in range(DIGITS)), outline)
        for font, zero in _TYPEFACES
        for outline in _OUTLINES
    ]
    return np.concatenate(glyphs), np.tile(np.arange(DIGITS), len(glyphs))


def printed_symbols() -> Array:
    """Letters and signs that are unlike a digit, as rows of 784 bytes."""
    letters = [_render(font, _LETTERS) for font in _LETTER_FONTS]
    return np.concatenate(letters + [_render(font, _SIGNS) for font in _SIGN_FONTS])


def _render(font_name: str, characters: str, outline: int = 0) -> Array:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font_name}.ttf")
    font = ImageFont.truetype(str(path), _FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)
    glyphs = []
    for character in characters:
        page = Image.new("L", (2 * _FONT_SIZE, 2 * _FONT_SIZE))
        corner = _FONT_SIZE // 4, _FONT_SIZE // 4
        ImageDraw.Draw(page).text(corner, character, 255, font, stroke_width=outline)
        glyphs.append(_fit(page.crop(page.getbbox())))
    return np.stack(glyphs)


def _fit(glyph: Image.Image) -> Array:
    """Sized and centred as MNIST's digits were."""
    width, height = (max(round(side * _BOX / max(glyph.size)), 1) for side in glyph.size)
    small = glyph.resize((width, height), Image.Resampling.BOX)
    row, column = center_of_mass(np.asarray(small))
    grid = Image.new("L", (SIDE, SIDE))
    grid.paste(small, (round(SIDE / 2 - column), round(SIDE / 2 - row)))
    return np.asarray(grid).reshape(PIXELS)
