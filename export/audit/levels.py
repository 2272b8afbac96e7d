"""Arrays and pictures of any layout as levels: N×height×width×channels, from 0 to 255."""

import math

import numpy as np

from runtime.contract import Array
from runtime.errors import InputError
from runtime.files import File
from runtime.pictures import load
from runtime.preprocess import to_levels

_MOST_CHANNELS = 4
_MIDDLE_GREY = 128
_SAMPLE = 100


def levels_of_array(images: Array, scale: int | None) -> Array:
    """The levels of some images, grey or RGB. Without `scale`, each one's own peak gives its range.

    Raises:
        InputError: They have no image's shape, or values in neither range.
    """
    return _without_alpha(to_levels(_channels_last(images), scale))


def levels_of_picture(file: File) -> Array:
    """The levels of one picture, as a batch of one. Raises any of `DECODING_ERRORS`."""
    return np.atleast_3d(load(file, whole=True).pixels)[np.newaxis]


def _channels_last(images: Array) -> Array:
    shape = images.shape[1:]
    if len(shape) == 1:  # A flat row is a square, grey or in colour.
        if (side := math.isqrt(shape[0])) and side * side == shape[0]:
            return images.reshape(-1, side, side, 1)
        if (side := math.isqrt(shape[0] // 3)) and 3 * side * side == shape[0]:
            return _unflatten_colours(images, side)
    elif len(shape) == 2 and min(shape) >= _MOST_CHANNELS:
        return images[..., np.newaxis]
    elif len(shape) == 3 and min(shape) > 0:
        if shape[2] <= _MOST_CHANNELS:
            return images
        if shape[0] <= _MOST_CHANNELS:
            return images.transpose(0, 2, 3, 1)
    size = "×".join(map(str, shape)) or "one number"
    raise InputError(
        f"the images have the wrong shape, {size}: each must be height×width, with up to four "
        "channels before or after, or a square in one row"
    )


def _unflatten_colours(rows: Array, side: int) -> Array:
    """CIFAR's own files hold three planes, and numpy flattens pixel by pixel. Photos are smooth."""
    layouts = rows.reshape(-1, 3, side, side).transpose(0, 2, 3, 1), rows.reshape(-1, side, side, 3)

    def roughness(images: Array) -> float:
        sample = images[:_SAMPLE].astype(np.float32)
        return float(sum(np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 2)))

    return min(layouts, key=roughness)


def _without_alpha(levels: Array) -> Array:
    """Lay a transparent image on white if it is dark, and else on black, so that it shows."""
    if levels.shape[3] in (1, 3):
        return levels
    colours, alpha = levels[..., :-1], levels[..., -1:]
    if alpha.min() == 255:
        return colours
    opacity = alpha / np.float32(255)
    shown = colours * opacity
    brightness, cover = (each.mean(axis=(1, 2, 3), keepdims=True) for each in (shown, opacity))
    background = np.where(brightness < _MIDDLE_GREY * cover, np.float32(255), np.float32(0))
    return np.asarray(np.rint(shown + background * (1 - opacity)).astype(np.uint8))
