"""Choose how each picture becomes a digit: by its grid if it has one, and else as a drawing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..contract import SIDE, Levels
from ..errors import needs_extra
from ..readers import DECODING_ERRORS, File, cause_of, decode_picture
from .grid import find_grid, is_misplaced_digit, remove_speckle
from .ink import find_ink

if TYPE_CHECKING:
    from PIL.Image import Image


def read_digits(
    pictures: Sequence["File | Image"], threads: int = 1
) -> tuple[Levels, dict[int, str]]:
    """The digit in each picture, N×28×28, and by index why each unusable one is left blank."""
    images, faults = np.zeros((len(pictures), SIDE, SIDE), np.uint8), {}
    for index, picture in enumerate(pictures):
        try:
            if isinstance(picture, File):
                images[index] = find_digit(*decode_picture(picture))
            else:
                from PIL.ImageOps import exif_transpose

                images[index] = find_digit(exif_transpose(picture), picture.format == "JPEG")
        except DECODING_ERRORS as error:
            faults[index] = cause_of(error)
    return images, faults


def find_digit(picture: "Image", lossy: bool) -> Levels:
    """Grey levels, 28×28. A clean picture of the grid, of any polarity, comes back exactly.

    Raises `InputError` for a picture that shows something else than one digit.
    """
    ink = find_ink(picture)
    grid = find_grid(ink)
    if grid is not None:
        grid = remove_speckle(grid, lossy)
    if grid is None or is_misplaced_digit(grid):
        with needs_extra("cli"):
            from .drawings import fit_drawing
        grid = fit_drawing(ink)
    return np.rint(grid * 255).astype(np.uint8)
