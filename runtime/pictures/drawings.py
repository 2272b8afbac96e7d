"""The steps from a drawing, a scan or a photograph to its digit."""

import math

import numpy as np
from PIL import Image

from ..contract import SIDE, Floats, Levels
from .colours import flatten, to_grey
from .fitting import fit
from .page import Page
from .panels import find_panel
from .shapes import Box

_SMALLEST_SIDE, _LARGEST_SIDE = 64, 256  # Pictures are worked on at a size between these.
_ENOUGH_DETAIL = 28  # Pixels. A smaller digit in a reduced picture is looked at again, closer.


def read_drawing(picture: Image.Image) -> Levels:
    """The one digit in a picture of any size and mode, 28×28. Zeros if it is blank.

    Raises:
        InputError: It shows several digits, or a mask.
    """
    picture = flatten(picture)
    grey = _working_copy(picture)
    if panel := find_panel(grey, picture.width / grey.shape[1]):
        picture = _crop(picture, panel, grey.shape, margin=-1)
        grey = _working_copy(picture)
    page = Page(grey)
    if max(picture.size) > _LARGEST_SIDE and (mark := page.small_mark(_ENOUGH_DETAIL)):
        page.refuse_other_things()  # A closer look would lose sight of them.
        closer = _crop(picture, mark, grey.shape, margin=_ENOUGH_DETAIL)
        page = Page(_working_copy(closer))
    page.refuse_other_things()
    digit = page.digit()
    return np.zeros((SIDE, SIDE), np.uint8) if digit is None else fit(digit)


def _working_copy(picture: Image.Image) -> Floats:
    """Grey levels at a size that shows strokes well, and slightly smoothed."""
    grey = to_grey(picture.reduce(math.ceil(max(picture.size) / _LARGEST_SIDE)))
    if (factor := math.ceil(_SMALLEST_SIDE / max(grey.shape))) > 1:
        size = factor * grey.shape[1], factor * grey.shape[0]
        enlarged = Image.fromarray(grey).resize(size, Image.Resampling.BICUBIC)
        grey = np.clip(np.asarray(enlarged), grey.min(), grey.max())
    if min(grey.shape) == 1:  # A single row or column would have no edges to measure.
        grey = np.pad(grey, 1, mode="edge")
    grey = np.pad(grey, 1, mode="edge")
    grey = grey[:-2] + 2 * grey[1:-1] + grey[2:]
    return np.asarray((grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]) / 16)


def _crop(picture: Image.Image, box: Box, shape: tuple[int, ...], margin: int) -> Image.Image:
    """The part of a picture that is in this box of its working copy."""
    (top, bottom), (left, right) = (
        np.rint(np.clip([part.start - margin, part.stop + margin], 0, side) * full / side).tolist()
        for part, side, full in zip(box, shape, picture.size[::-1], strict=True)
    )
    return picture.crop((left, top, right, bottom)) if top < bottom and left < right else picture
