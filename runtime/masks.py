"""The one rule for whether data is of whole digits, as MNIST's are, or of masks.

Which model reads an image the better is another question, which the switch of `auto` answers.
"""

import numpy as np

from .contract import OLYMPIAD_PIXELS, PIXELS, SIDE, Array
from .preprocess import count_by_row

BRIGHT = 0.5  # Of the image's brightest pixel.
WHOLE_CONTACT = 0.9  # For each bright pixel. Chosen by `python -m benchmarks.switch`.
_SAMPLE, _USUALLY_WHOLE = 500, 0.9


def is_whole(images: Array) -> Array:
    """For each 28×28 image, whether over ten pixels are bright and they join into strokes.

    A contact is a pair of bright pixels, side by side or stacked. The last pixel of a row counts
    as beside the next row's first, where no digit has ink. The ensemble's head has this rule in
    its graph, and a test holds the two together.
    """
    pixels = images.reshape(-1, PIXELS)
    bright = pixels > BRIGHT * pixels.max(axis=1, keepdims=True).astype(np.float32)
    above_last_row = bright[:, :-SIDE]
    beside = count_by_row(above_last_row & bright[:, 1 : 1 - SIDE])
    stacked = count_by_row(above_last_row & bright[:, SIDE:])
    count = count_by_row(bright)
    return np.asarray((count > OLYMPIAD_PIXELS) & (beside + stacked > WHOLE_CONTACT * count))


def are_whole_digits(images: Array) -> bool:
    """Whether a set is of whole digits. Even MNIST has a few too broken to count on their own."""
    sample = images[:: len(images) // _SAMPLE + 1]
    return bool(is_whole(sample).mean() >= _USUALLY_WHOLE)
