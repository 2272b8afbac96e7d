"""Tell a picture's ink from its paper."""

from typing import TYPE_CHECKING

import numpy as np

from ..contract import Array, Floats
from ..errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

SPECKLE = 0.25  # Of the brightest ink.
FAINTEST_INK = 0.1


def find_ink(picture: "Image") -> Floats:
    """How far each pixel is from the paper's colour, from 0 to 1. The border shows the paper."""
    channels = _channels(picture)
    ink = np.zeros(channels.shape[1:], np.float32)
    for channel in channels:
        border = np.concatenate([channel[0], channel[-1], channel[:, 0], channel[:, -1]])
        paper = np.float32(np.sort(border)[len(border) // 2])
        np.maximum(ink, np.abs(channel - paper) / max(paper, 255 - paper), out=ink)
    return ink


def _channels(picture: "Image") -> Array:
    """Channels × height × width, from 0 to 255, with no transparency left."""
    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these.
        deep = np.asarray(picture, np.float32)[np.newaxis]
        if not 0 <= deep.min() <= deep.max() <= 65535:
            raise InputError("is a picture with values outside 0 to 65,535")
        return deep * next(255 / top for top in (1, 255, 65535) if deep.max() <= top)
    if not picture.has_transparency_data:
        plain = picture if picture.mode == "L" else picture.convert("RGB")
        return np.atleast_3d(np.asarray(plain)).transpose(2, 0, 1)
    layers = np.asarray(picture.convert("RGBA")).transpose(2, 0, 1)
    colours, opacity = layers[:3], layers[3] / np.float32(255)
    # Back the picture with whichever of black and white its ink shows against.
    is_light = (colours * opacity).sum() > 127.5 * 3 * opacity.sum()
    return np.asarray(colours * opacity + (0 if is_light else 255) * (1 - opacity))
