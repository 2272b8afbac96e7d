"""Fit a drawing as MNIST's digits were: into 20×20, with its centre of mass in the middle."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from ..contract import SIDE, Array, Floats
from ..errors import InputError
from .ink import FAINTEST_INK, SPECKLE

_BOX = 20
_CENTRE = 14
_STROKE = 0.11  # MNIST's usual stroke width, as a share of the digit's size.
_WORKING_SIDE = 400
_SPECK = 0.03  # Of all the ink: a smaller mark is dirt.
_MOST_STROKES = 4
_NOT_STROKES = (
    "shows scattered marks, not one digit's strokes. Crop away any margin, frame or axes; for its "
    "grid to be recovered, a mask must be 28×28, or enlarged by a whole factor with no smoothing"
)


def fit_drawing(ink: Floats) -> Floats:
    """28×28, from ink of any size. Scattered dots are refused, since moving them changes a mask."""
    ink = _remove_rules(_remove_rules(_remove_shadows(_shrink(ink))).T).T
    if ink.max() < FAINTEST_INK:
        return np.zeros((SIDE, SIDE), np.float32)
    digit = _thicken(_isolate(ink / ink.max()))
    height, width = (max(round(side * _BOX / max(digit.shape)), 1) for side in digit.shape)
    small = np.asarray(Image.fromarray(digit).resize((width, height), Image.Resampling.HAMMING))
    top, left = (
        min(max(round(_CENTRE - centre), 0), SIDE - side)
        for centre, side in zip(ndimage.center_of_mass(small), small.shape, strict=True)
    )
    grid = np.zeros((SIDE, SIDE), np.float32)
    grid[top : top + height, left : left + width] = (small / small.max()).clip(0, 1)
    return grid


def _shrink(ink: Floats) -> Floats:
    factor = max(max(ink.shape) // _WORKING_SIDE, 1)
    small = np.asarray(Image.fromarray(ink).reduce(factor))
    # Averaging fades a fine pen, though by no more than the factor.
    return np.asarray(small * min(ink.max() / max(small.max(), 1e-6), factor), np.float32)


def _remove_shadows(ink: Floats) -> Floats:
    """Whatever is as wide as half the picture is lighting, not a stroke."""
    reach = max(ink.shape) // 4
    padded = np.pad(ink, reach, mode="edge")
    light = ndimage.grey_opening(padded, size=2 * reach + 1)
    return np.asarray(ink - light[reach : reach + ink.shape[0], reach : reach + ink.shape[1]])


def _remove_rules(ink: Floats) -> Floats:
    """Ruled paper: several thin lines that run from edge to edge."""
    across = np.quantile(ink, 0.1, axis=1, keepdims=True).astype(np.float32)
    ruled = across[:, 0] > SPECKLE * ink.max() / 2
    _, lines = ndimage.label(ruled)
    return (
        np.asarray((ink - across).clip(min=0)) if lines > 1 and ruled.mean() < 0.04 * lines else ink
    )


def _isolate(ink: Floats) -> Floats:
    """The strokes alone, cropped."""
    marks, _ = ndimage.label(ink > SPECKLE, np.ones((3, 3)))
    shares = np.bincount(marks.ravel())[1:] / np.count_nonzero(marks)
    kept = np.flatnonzero(shares > _SPECK)
    strokes = np.isin(marks, kept + 1)
    if len(kept) > _MOST_STROKES or shares[kept].sum() < 0.8:
        raise InputError(_NOT_STROKES)
    if clutter := _find_clutter(strokes[box := _bounding_box(strokes)]):
        raise InputError(f"shows {clutter}: crop the picture to one digit on plain paper")
    if _is_scattered(strokes):
        raise InputError(_NOT_STROKES)
    return np.where(strokes, ink, np.float32(0))[box]


def _find_clutter(strokes: Array) -> str | None:
    """What else than one digit these cropped strokes seem to be."""
    height, width = strokes.shape
    sizes = [
        (rows.stop - rows.start, columns.stop - columns.start)
        for rows, columns in ndimage.find_objects(ndimage.label(strokes, np.ones((3, 3)))[0])
    ]
    # A frame has four thin, straight sides, with little but paper just inside them.
    long_rows, long_columns = strokes.mean(axis=1) > 0.85, strokes.mean(axis=0) > 0.85
    boxed = all(
        ndimage.label(lines)[1] > 1 and lines.mean() < 0.12 for lines in (long_rows, long_columns)
    )
    if boxed or (strokes.mean() > 0.72 and min(height, width) > 0.7 * max(height, width)):
        return "a frame or a solid block"
    others = max((wide for tall, wide in sizes if wide < 8 * tall), default=0)
    if any(wide >= 8 * tall and wide > 1.2 * others for tall, wide in sizes):
        return "a line beside the digit"
    side_by_side = (
        sum(tall > 0.6 * height for tall, _ in sizes) > 1 and not strokes.any(axis=0).all()
    )
    return (
        "more than one digit, or marks beside it" if side_by_side or width > 1.7 * height else None
    )


def _is_scattered(strokes: Array) -> bool:
    """A digit has ink in nearly every row that it spans, and is several strokes long."""
    cropped = strokes[_bounding_box(strokes)]
    return bool(
        cropped.any(axis=1).mean() < 0.9 or max(cropped.shape) < 3.5 * _stroke_width(cropped)
    )


def _bounding_box(inked: Array) -> tuple[slice, ...]:
    return tuple(ndimage.find_objects(inked.astype(np.uint8))[0])


def _stroke_width(inked: Array) -> float:
    """Twice the area over the outline's length."""
    outline = sum(np.count_nonzero(np.diff(np.pad(inked, 1), axis=axis)) for axis in (0, 1))
    return float(2 * np.count_nonzero(inked) / (outline * math.pi / 4))


def _thicken(digit: Floats) -> Floats:
    """A fine pen would fade to nothing at 20×20."""
    reach = int((_STROKE * max(digit.shape) - _stroke_width(digit > SPECKLE)) / 2)
    if reach < 1:
        return digit
    paper = np.pad(digit <= SPECKLE, reach, constant_values=True)
    return np.asarray(ndimage.distance_transform_edt(paper) <= reach, np.float32)
