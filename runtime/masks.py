"""What a mask is: the one rule that the ensemble, the audit and the readers share.

Which model reads an image better is another question, which the gate of `auto` answers.
"""

import numpy as np

from .contract import OLYMPIAD_PIXELS, SIDE, Array

BRIGHT = 0.5  # Of the image's brightest pixel.
WHOLE_CONTACT = 0.9  # For each bright pixel. Chosen by `python -m benchmarks.mask_rule`.
_SAMPLE, _USUALLY_WHOLE = 500, 0.9


def count_by_row(marks: Array) -> Array:
    """How many are true in each row of booleans. `count_nonzero` takes several times as long."""
    return np.asarray(marks.view(np.uint8).sum(axis=1, dtype=np.uint16))


def is_whole(images: Array, height: int = SIDE, width: int = SIDE) -> Array:
    """For each image, whether over ten pixels are bright and form strokes. If not, it is a mask.

    A contact is a pair of bright pixels, side by side or stacked. The last pixel of a row counts
    as beside the next row's first, where no digit has ink. The ensemble's head has this rule in
    its graph, and a test checks that the two agree.
    """
    pixels = images.reshape(-1, height * width)
    bright = pixels > BRIGHT * pixels.max(axis=1, keepdims=True).astype(np.float32)
    above_last_row = bright[:, :-width]
    beside = count_by_row(above_last_row & bright[:, 1 : 1 + above_last_row.shape[1]])
    stacked = count_by_row(above_last_row & bright[:, width:])
    count = count_by_row(bright)
    return np.asarray((count > OLYMPIAD_PIXELS) & (beside + stacked > WHOLE_CONTACT * count))


def are_whole_digits(images: Array) -> bool:
    """Whether a set is of whole digits. Even a few of MNIST's pass for masks."""
    sample = images[:: len(images) // _SAMPLE + 1]
    return bool(is_whole(sample).mean() >= _USUALLY_WHOLE)
