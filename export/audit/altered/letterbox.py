"""Find the plain bars around a picture, such as a letterbox's."""

import numpy as np

from runtime.contract import Array

from ..images.image_set import ImageSet
from ..images.pixel_ops import grey_of, identity_transforms, in_chunks, resize

_PLAIN = 16  # A bar's values stay this close to its corner's, even with JPEG ringing.
_EDGE_DEPTH = 3  # Resizing blurs a bar's edge over this many pixels.
_EDGE_SHARE = 0.75  # Content must touch this share of a bar's edge. On plain paper, it does not.
_SMALLEST_CONTENT = 0.4  # The share of each side that must lie between the bars.


def bar_depths(images: Array) -> Array:
    """N×4, for grey images: how many pixels of padding are at the top, left, bottom and right."""
    marks = []
    for corner in (images[:, :1, :1], images[:, -1:, -1:]):
        level = corner.astype(np.promote_types(images.dtype, np.int16))
        low, high = ((level + step).clip(0, 255).astype(images.dtype) for step in (-_PLAIN, _PLAIN))
        is_shown = (images < low) | (images > high)
        marks += [is_shown, is_shown.swapaxes(1, 2)]
    marks[2:] = [each[:, ::-1] for each in marks[2:]]
    depths = np.column_stack([each.any(axis=2).argmax(axis=1) for each in marks])
    lengths = images.shape[1:] - depths[:, :2] - depths[:, 2:]
    is_bar = np.empty(depths.shape, bool)
    for side, each in enumerate(marks):
        rim = np.minimum(depths[:, [side]] + np.arange(_EDGE_DEPTH), each.shape[1] - 1)
        shown = each[np.arange(len(each))[:, np.newaxis], rim].sum(axis=2).max(axis=1)
        is_bar[:, side] = shown > _EDGE_SHARE * lengths[:, 1 - side % 2]
    has_room = (lengths >= _SMALLEST_CONTENT * np.array(images.shape[1:])).all(
        axis=1, keepdims=True
    )
    # Require a full edge on every plain side: a straight stroke has one on a single side.
    is_padded = has_room & (is_bar | (depths == 0)).all(axis=1, keepdims=True)
    return np.where(is_padded, depths, 0)


def unpadded_thumbnails(images: ImageSet, side: int) -> tuple[Array, Array]:
    """Each row's thumbnail without its bars, and the transform from that to the whole image."""
    thumbnails = images.thumbnails(side).copy()
    transforms = identity_transforms(len(images))
    for stack in images.stacks.values():
        shape = np.array(stack.levels.shape[1:3])
        places = np.flatnonzero(_has_a_plain_side(stack.levels))
        if not len(places):
            continue
        chunks = np.array_split(places, len(in_chunks(stack.levels)))
        depths = np.concatenate([bar_depths(grey_of(stack.levels[chunk])) for chunk in chunks])
        is_padded = depths.any(axis=1)
        for place, (starts, ends) in zip(
            places[is_padded], depths[is_padded].reshape(-1, 2, 2), strict=True
        ):
            row = stack.rows[place]
            content = stack.levels[place][tuple(map(slice, starts, shape - ends, strict=True))]
            thumbnails[row] = resize(grey_of(content), (side, side))
            transforms[row, [0, 1], [0, 1]] = content.shape[:2] / shape
            transforms[row, :2, 2] = (starts - ends) / shape
    return thumbnails, transforms


def _has_a_plain_side(levels: Array) -> Array:
    """A quick test on one channel, which lets most photos skip `bar_depths`."""
    values = levels[..., levels.shape[3] // 2]
    sides = values[:, 0], values[:, -1], values[:, :, 0], values[:, :, -1]
    return np.asarray(np.min([np.ptp(side, axis=1) for side in sides], axis=0) <= _PLAIN)
