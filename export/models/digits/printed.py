"""Printed digits to learn, and printed symbols to learn to doubt."""

import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from runtime.contract import DIGITS, Array, Digits

from ...data.fonts import MATPLOTLIB_FONTS, print_on_grid

# None is as like a digit as B, D, I, O, S, Z, b, g, l and q are. An ampersand is nearly an 8, so
# it is shown more often.
_LETTERS = "ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy#%&&&&*+=?@<>~^-$£€"
_SIGNS = "¥§¶±÷←→↑↓↔✓✗★☆♥♠♣●■▲△□◇☺∞≈≠√∑ΓΔΛΞΠΨΩαλμπψωЖДИЛФЦШЩЮЯ"
_SIGN_FONTS = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf"
_LETTERS_PER_SIGN = 5
_OUTLINES = (0, 2)  # Pixels added around a glyph of size 64.


def printed_digits(fonts: Sequence[Path]) -> tuple[Array, Digits]:
    """Every digit in every font, plain and bolder, as rows of 784 bytes, and their labels."""
    sets = [print_on_grid(font, string.digits, outline) for font in fonts for outline in _OUTLINES]
    return np.concatenate(sets), np.tile(np.arange(DIGITS), len(sets))


def printed_symbols(fonts: Sequence[Path]) -> Array:
    """Letters and signs that are unlike a digit, as rows of 784 bytes."""
    letters = np.concatenate([print_on_grid(font, _LETTERS) for font in fonts])
    signs = np.concatenate([print_on_grid(MATPLOTLIB_FONTS / font, _SIGNS) for font in _SIGN_FONTS])
    repeats = max(len(letters) // (_LETTERS_PER_SIGN * len(signs)), 1)
    return np.concatenate([letters, np.tile(signs, (repeats, 1))])
