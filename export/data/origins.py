"""Recognise MNIST's splits by content, so that a bundle can say what it learned from."""

import numpy as np

from runtime.contract import Array, Levels
from runtime.manifest import Origin

_SIGNATURES = {
    (60_000, 1_567_298_545, 8_994_156): Origin.MNIST_TRAIN,
    (10_000, 264_923_200, 1_511_219): Origin.MNIST_TEST,
    (70_000, 1_832_221_745, 10_505_375): Origin.MNIST,
}


def signature_of(levels: Levels) -> Array:
    """Counts of images, ink and nonzero pixels: the same in any order, and summed over chunks."""
    return np.array([len(levels), levels.sum(dtype=np.int64), np.count_nonzero(levels)])


def recognise(signature: Array) -> Origin:
    """A part of MNIST cannot be told from the user's own data: Kaggle's train.csv is one."""
    return _SIGNATURES.get(tuple(signature.tolist()), Origin.USER)
