"""Arrays and pictures of any layout as levels: N×height×width×channels, from 0 to 255."""

import math
from typing import TYPE_CHECKING

import numpy as np

from runtime.contract import LOWEST_BYTE_PEAK, ROUNDING, Array
from runtime.errors import ImageError, InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_CHANNELS = 4
_MIDDLE_GREY = 128
_SAMPLE = 100


def levels_of_array(images: Array, scale: int | None) -> Array:
    """The levels of some images, grey or RGB. Without `scale`, each one's own peak gives its range.

    Raises:
        InputError: They have no image's shape, or values in neither range.
    """
    return _without_alpha(_as_bytes(_channels_last(images), scale))


def levels_of_picture(picture: "Image") -> Array:
    """The levels of one picture, as a batch of one."""
    if picture.mode == "F":
        return levels_of_array(np.asarray(picture)[np.newaxis, ..., np.newaxis], None)
    if picture.mode.startswith("I"):  # Pillow would clip 16 bits to 8, and not scale them.
        values = np.asarray(picture).clip(0, 2**16 - 1)
        values = (values >> 8 if values.max() > 255 else values).astype(np.uint8)
    elif picture.has_transparency_data:
        values = np.asarray(picture.convert("RGBA"))
    else:
        values = np.asarray(picture if picture.mode in ("L", "RGB") else picture.convert("RGB"))
    return _without_alpha(_as_bytes(np.atleast_3d(values)[np.newaxis], None))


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


def _as_bytes(images: Array, scale: int | None) -> Array:
    if images.dtype.kind == "b":
        return images * np.uint8(255)
    if images.dtype == np.uint8 and scale != 1:
        is_binary = images.max(axis=(1, 2, 3), keepdims=True) == 1
        if scale is None and is_binary.any():
            return np.where(is_binary, images * np.uint8(255), images)
        return images
    try:
        with np.errstate(over="ignore"):
            values = images.astype(np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"holds a value that is not a number ({error})") from error
    peaks = values.max(axis=(1, 2, 3))
    _check_range(values, peaks, scale)
    is_unit = peaks <= ROUNDING if scale is None else np.full(len(peaks), scale == 1)
    values *= np.where(is_unit, np.float32(255), np.float32(1)).reshape(-1, 1, 1, 1)
    return np.asarray(np.rint(values, out=values).astype(np.uint8))


def _check_range(values: Array, peaks: Array, scale: int | None) -> None:
    """Refuse values that would not survive as levels, since their copies would pass as clean."""
    top = scale or 255
    faults = {
        "holds NaN or infinity": ~np.isfinite(peaks),
        "has negative values, so it looks already normalised": values.min(axis=(1, 2, 3)) < 0,
        f"has values that are too large for the range 0 to {top}": peaks > top * ROUNDING,
    }
    for cause, is_faulty in faults.items():
        if is_faulty.any():
            raise ImageError(int(is_faulty.argmax()), cause)

    # One image may be very dark. If all are, the range is not the one that it seems.
    peak, brightest = float(peaks.max()), int(peaks.argmax())
    if scale == 1 or peak >= LOWEST_BYTE_PEAK or np.array_equal(peaks, np.rint(peaks)):
        return
    if peak <= (scale or 1) / 255 * ROUNDING:
        raise ImageError(brightest, f"peaks at {peak:.3g}, so it looks divided by 255 twice")
    if scale is None and peak > ROUNDING:
        raise ImageError(
            brightest,
            f"peaks at {peak:.4g}, too large for 0 to 1 and too faint for 0 to 255: "
            "clip it, or state the scale",
        )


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
