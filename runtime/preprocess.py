"""Turn whatever a caller holds into checked float32 images, N×1×28×28 from 0 to 1."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from .background import USUALLY_LIT, background_fault
from .contract import (
    BLANK_CAUSE,
    IMAGE_SHAPES,
    LOWEST_BYTE_PEAK,
    OLYMPIAD_PIXELS,
    PIXELS,
    ROUNDING,
    SIDE,
    Array,
    Floats,
    Levels,
)
from .errors import ImageError, InputError
from .masks import count_by_row

_GREY_LEVEL = 1 / 255
_TOP_BYTE = np.float32(255)
_AS_A_PICTURE = (
    "To have it fitted as a picture, pass it as H×W×3, or pass PIL.Image.fromarray of its bytes"
)
# For each range, the float32 bit patterns of the lowest and highest clearly valid maximum.
_SOUND_PEAKS = {
    top: np.array([top * LOWEST_BYTE_PEAK / 255, top], np.float32).view(np.uint32).tolist()
    for top in (1, 255)
}


def as_batch(images: Any) -> Array:
    """View `images` as an array with one image in each row, or raise `InputError`.

    An array is not copied.
    """
    batch = images if type(images) is np.ndarray else as_array(images)
    if batch.dtype.kind not in "buifO":
        content = "text" if batch.dtype.kind in "US" else batch.dtype
        raise InputError(f"images must hold real numbers, not {content}")
    if batch.shape[1:] in IMAGE_SHAPES:
        return batch
    if batch.shape in IMAGE_SHAPES:
        return batch[np.newaxis]
    if batch.shape == (0,):
        return batch.reshape(0, PIXELS)
    raise InputError(
        f"images have the wrong shape, {batch.shape}: "
        f"each image must be 28×28, 784, 1×28×28 or 28×28×1. {_AS_A_PICTURE}"
    )


def as_array(images: Any) -> Array:
    """A list, a tensor or a masked array as a plain array. Raises `InputError` if it is ragged."""
    if hasattr(images, "filled"):  # A masked array. Naming its class would import its module.
        return np.asarray(images.filled(0))
    if hasattr(images, "detach"):  # A tensor. numpy has no bfloat16.
        images = images.detach().float() if "bfloat" in str(images.dtype) else images.detach()
    elif isinstance(images, list | tuple) and any(getattr(item, "ndim", 0) for item in images[:1]):
        images = [as_array(image) for image in images]
    try:
        return np.asarray(images)
    except ValueError as error:
        for index, image in enumerate(images):
            if (shape := np.asarray(image, dtype=object).shape) not in IMAGE_SHAPES:
                raise ImageError(index, f"has the wrong shape, {shape}") from error
        raise InputError("the images of a batch must all have the same shape") from error
    except (TypeError, RuntimeError) as error:
        raise InputError(f"images cannot be read as an array: {error}") from error


def prepare(batch: Array, scale: int | None, first: int = 0) -> Floats:
    """Copy a batch into the graphs' form, or raise `ImageError` for its first unusable image.

    Each image's range is inferred from that image alone, unless `scale` states it. The error
    counts images from `first`.
    """
    images, faults = examine(batch, scale)
    if faults:
        row = min(faults)
        raise ImageError(first + row, faults[row])
    return images


def examine(
    batch: Array, scale: int | None, *, any_picture: bool = False
) -> tuple[Floats, dict[int, str]]:
    """A batch in the graphs' form, and the cause for each row that is unusable, and so blanked.

    With `any_picture`, blank images and lit backgrounds pass.
    """
    pixels, faults = _as_floats(batch)
    scale = 1 if batch.dtype.kind == "b" else scale
    top = _common_range(pixels, scale)
    if top is None:
        ranges, range_faults = _own_ranges(pixels, scale, any_picture)
        faults = range_faults | faults
        pixels /= ranges[:, np.newaxis]
        pixels[list(faults)] = 0
    elif top == 255:
        pixels /= _TOP_BYTE
    return pixels.reshape(-1, 1, SIDE, SIDE), faults


def _common_range(pixels: Floats, scale: int | None) -> int | None:
    """The fast path: the range of a clearly valid batch, in as few numpy calls as possible."""
    # Read as integers, floats keep their order, but negative ones and NaN come above all others.
    bits = pixels.view(np.uint32)
    peaks = np.maximum.reduce(bits, axis=1).tolist()
    if np.count_nonzero(bits) > USUALLY_LIT and count_by_row(bits != 0).max() > USUALLY_LIT:
        return None
    for top, (lowest, highest) in _SOUND_PEAKS.items():
        if peaks and scale in (None, top) and lowest <= min(peaks) and max(peaks) <= highest:
            return top
    return None


def _own_ranges(
    pixels: Floats, scale: int | None, any_picture: bool
) -> tuple[Floats, dict[int, str]]:
    """Each image's own range, and the faults. Only an unusual image is looked at closely."""
    peaks, lit = pixels.max(axis=1), count_by_row(pixels != 0)
    is_bytes = peaks > ROUNDING if scale is None else np.full(len(pixels), scale == 255)
    ranges = np.where(is_bytes, _TOP_BYTE, np.float32(1))
    brightness = peaks / ranges
    ordinary = (brightness >= LOWEST_BYTE_PEAK / 255) & (brightness <= 1) & (lit <= USUALLY_LIT)
    faults = {}
    for row in np.flatnonzero(~ordinary | (pixels.min(axis=1) < 0)).tolist():
        cause = _range_fault(pixels[row], int(ranges[row]), stated=scale is not None)
        if not cause and not any_picture:
            cause = _picture_fault(pixels[row])
        if cause:
            faults[row] = cause
    return ranges, faults


def check_scale(scale: int | None) -> None:
    """Raise `InputError` unless this is a range that images may have."""
    if scale not in (None, 1, 255):
        raise InputError(f"scale must be 1 or 255, not {scale!r}")


def to_bytes(images: Floats) -> Levels:
    """Prepared images as grey levels, N×784. Truncating would corrupt half of float16's levels."""
    return np.rint(images.reshape(-1, PIXELS) * 255).astype(np.uint8)


def to_levels(images: Array, scale: int | None) -> Levels:
    """Images of any one shape as levels, each in its own range unless `scale` states one.

    Raises:
        InputError: A value is no number. An `ImageError` if it is in neither range.
    """
    axes = tuple(range(1, images.ndim))
    if images.dtype.kind == "b":
        return np.asarray(images * np.uint8(255))
    if images.dtype == np.uint8 and scale != 1:
        is_binary = images.max(axis=axes, keepdims=True) == 1
        if scale is None and is_binary.any():
            return np.where(is_binary, images * np.uint8(255), images)
        return images
    try:
        with np.errstate(over="ignore"):
            values = images.astype(np.float32)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"holds a value that is not a number ({error})") from error
    peaks = values.max(axis=axes)
    is_bytes = peaks > ROUNDING if scale is None else np.full(len(peaks), scale == 255)
    tops = np.where(is_bytes, _TOP_BYTE, np.float32(1))
    is_outside = ~(peaks <= tops * ROUNDING) | (values.min(axis=axes) < 0)
    # One photo may be very dark. If the brightest is too, the range is not the one that it seems.
    row = int(is_outside.argmax() if is_outside.any() else peaks.argmax())
    if cause := _range_fault(values[row], int(tops[row]), stated=scale is not None):
        raise ImageError(row, cause)
    values *= np.expand_dims(_TOP_BYTE / tops, axes)
    return np.asarray(np.rint(values, out=values).astype(np.uint8))


def _as_floats(batch: Array) -> tuple[Floats, dict[int, str]]:
    try:
        with np.errstate(over="ignore") if batch.itemsize > 4 else nullcontext():
            return batch.astype(np.float32, order="C").reshape(-1, PIXELS), {}
    except (TypeError, ValueError, OverflowError) as error:
        if len(batch) == 1:
            cause = f"holds a value that is not a number ({error})"
            return np.zeros((1, PIXELS), np.float32), {0: cause}
    rows = [_as_floats(batch[row : row + 1]) for row in range(len(batch))]
    faults = {row: fault[0] for row, (_, fault) in enumerate(rows) if fault}
    return np.concatenate([pixels for pixels, _ in rows]), faults


def _range_fault(image: Floats, top: int, stated: bool) -> str | None:
    low, peak = image.min(), image.max()
    whole_numbers = np.array_equal(image, np.rint(image))
    if np.isnan(peak):
        return "holds NaN"
    if np.isinf(low) or np.isinf(peak):
        return "holds infinity"
    if low < 0:
        return f"has negative values (down to {low:.3g}), so it looks already normalised"
    if peak > top * ROUNDING:
        return f"has values that are too large (up to {peak:.6g}) for the range 0 to {top}"
    if not stated and ROUNDING < peak < LOWEST_BYTE_PEAK and not whole_numbers:
        return (
            f"peaks at {peak:.4g}, too large for 0 to 1 and too faint for 0 to 255: "
            "clip it, or state the scale"
        )
    # A small mask may show nothing but grey level 1. Only a stated scale tells that from a mistake.
    shown = image[image > 0] / top
    level_one = len(shown) <= OLYMPIAD_PIXELS and np.allclose(shown, _GREY_LEVEL, rtol=1e-3)
    if 0 < peak / top <= _GREY_LEVEL * ROUNDING and not (level_one and stated):
        if top == 255:
            return f"peaks at {peak:.3g}, so with a scale of 255 it would be divided by 255 twice"
        cause = f"peaks at {peak:.3g}, so it looks divided by 255 twice"
        if level_one:
            cause += "; if it shows only grey level 1, state the scale"
        return cause
    return None


def _picture_fault(image: Floats) -> str | None:
    if not image.any():
        return BLANK_CAUSE
    if cause := background_fault(image):
        return f"{cause}, but the digit must be light on zeros. {_AS_A_PICTURE}"
    return None
