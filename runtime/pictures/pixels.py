"""Convert an array, or a PIL image of any mode, to uint8: H×W for grey, or H×W×3."""

from typing import TYPE_CHECKING

import numpy as np

from ..contract import LOWEST_BYTE_PEAK, Array, Levels
from ..errors import InputError
from .decoding import check_picture_size

if TYPE_CHECKING:
    from PIL.Image import Image

WHITE, _WHITE_16_BIT = 255, 65535
_MAX_UNDERSHOOT = 0.3  # Resampling can ring below zero, by up to this fraction of the peak.


def pixels_of_image(picture: Image) -> Levels:
    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion would clip levels over 255.
        return _to_bytes(np.asarray(picture))
    if picture.has_transparency_data:
        picture = picture.convert("LA") if picture.mode == "La" else picture
        return _without_alpha(np.asarray(picture.convert("RGBA")))
    if picture.mode not in ("L", "RGB"):
        picture = picture.convert("L" if picture.mode == "1" else "RGB")
    return np.asarray(picture)


def pixels_of_array(array: Array) -> Levels:
    """Raises `InputError` if its shape, type or values cannot be a picture's."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and array.shape[2:] not in ((2,), (3,), (4,)):
        raise InputError(f"has the wrong shape, {array.shape}: a picture is H×W, H×W×3 or H×W×4")
    if array.dtype.kind not in "buif":
        raise InputError(f"must hold real numbers, not {array.dtype}")
    check_picture_size(array.shape[1], array.shape[0])
    levels = _to_bytes(array)
    if levels.shape[2:] == (2,):  # Grey and alpha.
        levels = levels[..., [0, 0, 0, 1]]
    return _without_alpha(levels) if levels.shape[2:] == (4,) else levels


def _to_bytes(levels: Array) -> Levels:
    """Rescale to uint8 from the narrowest range that fits: 0 to 1, 255 or 65,535."""
    peak = float(levels.max())
    if levels.dtype == np.uint8 and peak != 1:
        return levels
    if levels.dtype.kind == "f" and levels.min() > -_MAX_UNDERSHOOT * peak:
        levels = levels.clip(min=0)
    if not 0 <= float(levels.min()) <= peak <= _WHITE_16_BIT:
        raise InputError("is a picture with NaN, or with values outside 0 to 65,535")
    # Resampled floats can also overshoot white a little.
    slack = LOWEST_BYTE_PEAK if levels.dtype.kind == "f" else 1
    white = next(white for white in (1, WHITE, _WHITE_16_BIT) if peak <= white * slack)
    return np.asarray(np.rint(levels * np.float32(WHITE / max(white, peak))), np.uint8)


def _without_alpha(levels: Levels) -> Levels:
    """Composite onto black or white, whichever contrasts with the opaque pixels."""
    colours, opacity = levels[..., :3], levels[..., 3:]
    if opacity.min() == WHITE:
        return colours
    weighted = colours * opacity.astype(np.uint16)
    if weighted.mean() <= opacity.mean() * WHITE / 2:
        weighted += (WHITE - opacity) * np.uint16(WHITE)
    return np.asarray((weighted + WHITE // 2) // WHITE, np.uint8)
