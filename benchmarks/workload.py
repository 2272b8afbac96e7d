"""Inputs for the benchmarks: fresh masks of MNIST, which nothing was tuned on."""

from functools import cache

import numpy as np

from export.datasets import Dataset
from export.masking import Masker
from export.mnist import find_mnist
from runtime.preprocess import Digits, Floats


@cache
def mnist(split: str) -> Dataset:
    return Dataset.read(find_mnist(), split)


def masks(
    split: str, count: int, seed: int, pixels: int = 10, min_ink: float = 0.5
) -> tuple[Floats, Digits]:
    """No digit is used twice until all have been used."""
    rng, digits = np.random.default_rng(seed), mnist(split)
    rows = np.resize(rng.permutation(len(digits.labels)), count)
    return Masker(digits.images[rows], min_ink).draw(pixels, rng), digits.labels[rows]
