"""Reject pairs whose colours differ. The rest of the search sees only grey."""

import numpy as np

from runtime.contract import Array

from ..registration import blur, eroded, warp

_STRONG_COLOUR = 20  # The least distance of an image's mean colour from grey, for it to have a hue.
_SAME_HUE = 0.5  # The least cosine between two mean colours.
_OTHER_COLOUR = 50  # The least local chroma residual. JPEG's chroma subsampling leaves less.
_TIMES_TYPICAL = 15
_SMALLEST_SIDE = 8


def differ_in_colour(one: Array, other: Array, transform: Array, is_inverted: bool) -> bool:
    """Whether two images differ in hue, overall or in one spot."""
    if one.shape[2] == 1 or other.shape[2] == 1:
        return False
    return _differ_in_hue(one, other, is_inverted) or _differ_locally(one, other, transform)


def _differ_in_hue(one: Array, other: Array, is_inverted: bool) -> bool:
    ours, theirs = (image.mean(axis=(0, 1)) - image.mean() for image in (one, other))
    strengths = np.linalg.norm(ours), np.linalg.norm(theirs)
    if min(strengths) <= _STRONG_COLOUR:
        return False
    cosine = ours @ theirs / np.prod(strengths)
    return bool((-cosine if is_inverted else cosine) < _SAME_HUE)


def _differ_locally(one: Array, other: Array, transform: Array) -> bool:
    """Whether one spot differs, like a red and a green lamp, after a linear colour fit."""
    if min(*one.shape[:2], *other.shape[:2]) < _SMALLEST_SIDE:
        return False
    ours, theirs = (
        np.array(np.moveaxis(each, 2, 0), np.float32, order="C") for each in (one, other)
    )
    theirs, is_inside = warp(theirs, np.stack([transform] * 3), one.shape[:2])
    is_inside = eroded(eroded(is_inside[:1]))[0]
    ours, theirs = (blur(each, 1)[:, is_inside].T for each in (ours, theirs))
    for target, levels in ((ours, theirs), (theirs, ours)) if len(ours) else ():
        chroma = target - target.mean(axis=1, keepdims=True)
        source = np.column_stack([levels, np.ones(len(levels))])
        left = np.linalg.norm(
            chroma - source @ np.linalg.lstsq(source, chroma, rcond=None)[0], axis=1
        )
        if left.max() > max(_OTHER_COLOUR, _TIMES_TYPICAL * np.median(left)):
            return True
    return False
