"""Bring a picture of any mode to plain grey or RGB, and colours to the one channel that matters."""

from typing import TYPE_CHECKING

import numpy as np

from ..contract import Floats
from ..errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

WHITE = 255
_DEEP_WHITES = (1, WHITE, 65535)


def flatten(picture: "Image") -> "Image":
    """The picture in mode L or RGB. Transparency is backed by what the ink shows against."""
    if picture.mode in ("L", "RGB") and "transparency" not in picture.info:
        return picture
    if picture.mode.startswith(("I", "F")):
        return _to_bytes(picture)
    if not picture.has_transparency_data:
        return picture.convert("L" if picture.mode == "1" else "RGB")
    from PIL import Image

    if picture.mode != "RGBA":
        picture = (picture.convert("LA") if picture.mode == "La" else picture).convert("RGBA")
    opacity = picture.getchannel("A")
    if opacity.getextrema() == (WHITE, WHITE):
        return picture.convert("RGB")
    counts = np.array(picture.convert("L").histogram(opacity))
    is_light = counts @ np.arange(WHITE + 1) > counts.sum() * WHITE / 2
    backing = Image.new("RGB", picture.size, (0, 0, 0) if is_light else (WHITE, WHITE, WHITE))
    backing.paste(picture, mask=opacity)
    return backing


def _to_bytes(picture: "Image") -> "Image":
    """Pillow's own conversion would clip levels over 255."""
    from PIL import Image

    levels = np.asarray(picture, np.float32)
    if not 0 <= levels.min() <= levels.max() <= _DEEP_WHITES[-1]:
        raise InputError("is a picture with values outside 0 to 65,535")
    white = next(white for white in _DEEP_WHITES if levels.max() <= white)
    return Image.fromarray(np.rint(levels * (WHITE / white)).astype(np.uint8))


def to_grey(picture: "Image") -> Floats:
    """Levels from 0 to 255, of a flat picture: the mix of its channels with the sharpest edges.

    Plain brightness would lose yellow on white, or red on green.
    """
    levels = np.asarray(picture, np.float32)
    if levels.ndim == 2:
        return levels
    steps = (levels[2::2, 2::2] - levels[:-2:2, :-2:2]).reshape(-1, 3)
    weights = np.linalg.eigh(steps.T @ steps).eigenvectors[:, -1]
    weights /= np.copysign(np.abs(weights).sum(), weights.sum())
    return np.asarray(levels @ weights - WHITE * weights.clip(max=0).sum(), np.float32)
