"""Name the data set behind a file, so that a bundle can say what it learned from."""

import numpy as np

from runtime.preprocess import Floats, to_bytes

MNIST_TRAIN, MNIST_TEST, MNIST = "mnist-train", "mnist-test", "mnist"
USER = "user"  # Whole digits that are none of the above, such as Kaggle's train.csv.
UNKNOWN = "unknown"  # A checkpoint or masks that another program made.

# Images, the sum of their grey levels and their nonzero pixels: the same in any order or format.
_SIGNATURES = {
    (60_000, 1_567_298_545, 8_994_156): MNIST_TRAIN,
    (10_000, 264_923_200, 1_511_219): MNIST_TEST,
    (70_000, 1_832_221_745, 10_505_375): MNIST,
}


def recognise(whole_digits: Floats) -> str:
    """A part of MNIST cannot be told from the user's own data: Kaggle's train.csv is one."""
    levels = to_bytes(whole_digits)
    signature = len(levels), int(levels.sum(dtype=np.int64)), int(np.count_nonzero(levels))
    return _SIGNATURES.get(signature, USER)
