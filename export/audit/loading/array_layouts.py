"""Convert arrays and pictures of any layout to *levels*: N×height×width×channels bytes."""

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
    """Convert a batch to grey or RGB bytes. Without `scale`, each image's range is inferred.

    Raises:
        InputError: The shape is not that of images, or the values are not in 0–1 or 0–255.
    """
    return _without_alpha(to_levels(_channels_last(images), scale))


def levels_of_picture(file: File) -> Array:
    """The levels of one picture, as a batch of one. Raises any of `DECODING_ERRORS`."""
    return np.atleast_3d(load(file, whole=True).pixels)[np.newaxis]


def _channels_last(images: Array) -> Array:
    shape = images.shape[1:]
    if len(shape) == 1:  # A flat vector must be a square image, grey or RGB.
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
        "channels before or after, or a flattened square"
    )


def _unflatten_colours(rows: Array, side: int) -> Array:
    """Flat RGB may be planar, as in CIFAR's files, or interleaved. Take the smoother reading."""
    layouts = rows.reshape(-1, 3, side, side).transpose(0, 2, 3, 1), rows.reshape(-1, side, side, 3)

    def roughness(images: Array) -> float:
        sample = images[:_SAMPLE].astype(np.float32)
        return float(sum(np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 2)))

    return min(layouts, key=roughness)


def _without_alpha(levels: Array) -> Array:
    """Composite dark images on white and light ones on black, so that their content shows."""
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
