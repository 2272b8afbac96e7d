"""Measures of small pictures, and of shapes that are given as boolean arrays."""

import numpy as np
from scipy import ndimage

from ..contract import Array

Box = tuple[slice, slice]
_NEIGHBOURS = np.ones((3, 3), bool)


def label(inked: Array) -> tuple[Array, int]:
    """Each connected piece numbered from 1, and how many there are."""
    labels, count = ndimage.label(inked, _NEIGHBOURS)
    return labels, count


def largest_piece(inked: Array) -> Array:
    labels, _ = label(inked)
    return np.asarray(labels == np.bincount(labels.ravel(), minlength=2)[1:].argmax() + 1)


def bounding_box(inked: Array) -> Box:
    """Of a shape that is not empty."""
    rows, columns = np.flatnonzero(inked.any(axis=1)), np.flatnonzero(inked.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def border_of(levels: Array) -> Array:
    return np.concatenate([levels[0], levels[-1], levels[:, 0], levels[:, -1]])


def middle_of(levels: Array, margin: float) -> Array:
    """What is left without this share of each side."""
    rows, columns = (round(side * margin) for side in levels.shape)
    return levels[rows : len(levels) - rows, columns : levels.shape[1] - columns]


def quantile(levels: Array, share: float) -> float:
    """The level that this share of them is under. numpy's own takes several times as long."""
    return float(np.sort(levels, axis=None)[int(share * levels.size)])


def dark_tone(grey: Array) -> Array:
    """Where a picture is nearer to its darkest level than to its lightest."""
    return np.asarray(grey < (grey.min() + grey.max()) / 2)


def grow(inked: Array, reach: int = 1) -> Array:
    """The shape, and every pixel within `reach` rows and columns of it."""
    grown = inked.copy()
    for view in (grown, grown.T):
        for _ in range(reach):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return grown


def holds_square(shape: Array, share: float) -> bool:
    """Whether a square fits in the shape, whose side is this share of the picture's longer one."""
    side = round(share * max(shape.shape))
    return bool(ndimage.minimum_filter(shape, side, mode="constant").any())


def outline_length(inked: Array) -> float:
    """In pixels. The steps of a curved outline are 4/π times as long as it is."""
    inner = np.count_nonzero(inked[1:] & inked[:-1]) + np.count_nonzero(
        inked[:, 1:] & inked[:, :-1]
    )
    return float((4 * np.count_nonzero(inked) - 2 * inner) * np.pi / 4)


def stroke_width(inked: Array) -> float:
    """Twice the area over the outline's length, for a shape that is not empty."""
    return float(2 * np.count_nonzero(inked) / outline_length(inked))
