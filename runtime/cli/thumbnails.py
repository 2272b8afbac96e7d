"""Thumbnails for plots. They are made during the run, since a zip is closed by the end of it."""

from typing import NamedTuple

import numpy as np

from ..contract import Levels
from ..files import DECODING_ERRORS, File
from ..pictures import load

_LONGEST_SIDE = 400
_NO_PICTURE = np.full((1, 2), 235, np.uint8)


class Thumbnail(NamedTuple):
    """Downscaled pixels, and the width and height of the original picture."""

    pixels: Levels
    width: float
    height: float

    @classmethod
    def of(cls, file: File) -> Thumbnail:
        """Plain grey if the file does not open."""
        from PIL import Image

        try:
            picture = load(file)
        except DECODING_ERRORS:
            return cls(_NO_PICTURE, 2, 1)
        image = Image.fromarray(picture.pixels)
        width, height = (side * picture.reduction for side in image.size)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        return cls(np.asarray(image), width, height)
