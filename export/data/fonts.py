"""Find font files that have legible digits, and print their characters on MNIST's grid."""

import os
import string
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import center_of_mass

from runtime import Classifier, InputError
from runtime.contract import DIGITS, PIXELS, SIDE, Array

MATPLOTLIB_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_FEWEST_LEGIBLE = 8  # Of a font's ten digits. Symbol fonts have other things in their place.
_FONT_SIZE, _MNIST_BOX = 64, 20
_NO_CHARACTER = "\uffff"  # Every font draws this as its placeholder for a missing glyph.


def find_fonts(folder: str | os.PathLike[str] | None) -> list[Path]:
    """The fonts with legible digits, at any depth in a folder. Default: matplotlib's."""
    folder = MATPLOTLIB_FONTS if folder is None else Path(folder)
    judge = Classifier("digits")
    files = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".ttf", ".otf") and _has_legible_digits(path, judge)
    ]
    if not files:
        raise InputError(f"{folder}: holds no TrueType or OpenType font with ten legible digits")
    return sorted(files, key=lambda path: path.name)


def family_of(file: Path) -> str:
    """The font's family name, such as DejaVu Sans."""
    return str(_open(file).getname()[0])


def print_on_grid(file: Path, characters: str, outline: int = 0) -> Array:
    """A row of 784 bytes for each character that the font has. An `outline` makes them bolder."""
    font = _open(file)

    def draw(character: str) -> Image.Image:
        page = Image.new("L", (2 * _FONT_SIZE, 2 * _FONT_SIZE))
        corner = _FONT_SIZE // 4, _FONT_SIZE // 4
        ImageDraw.Draw(page).text(corner, character, 255, font, stroke_width=outline)
        return page

    placeholder = draw(_NO_CHARACTER)
    pages = [page for page in map(draw, characters) if page != placeholder and page.getbbox()]
    glyphs = [_centre_on_grid(page.crop(page.getbbox())) for page in pages]
    return np.array(glyphs, np.uint8).reshape(-1, PIXELS)


def _open(file: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(file), _FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)


def _has_legible_digits(file: Path, judge: Classifier) -> bool:
    try:
        digits = print_on_grid(file, string.digits)
    except OSError:  # It is no font.
        return False
    if len(digits) < DIGITS:
        return False
    answers = judge.classify(digits, strict=False).digits
    return bool(np.sum(answers == range(DIGITS)) >= _FEWEST_LEGIBLE)


def _centre_on_grid(glyph: Image.Image) -> Array:
    """Sized and centred as MNIST's digits were."""
    width, height = (max(round(side * _MNIST_BOX / max(glyph.size)), 1) for side in glyph.size)
    small = glyph.resize((width, height), Image.Resampling.BOX)
    row, column = center_of_mass(np.asarray(small) + 1e-9)  # A hairline may vanish when shrunk.
    grid = Image.new("L", (SIDE, SIDE))
    grid.paste(small, (round(SIDE / 2 - column), round(SIDE / 2 - row)))
    return np.asarray(grid)
