"""Inputs for the benchmarks: the models, and fresh masks of MNIST that nothing was tuned on."""

from functools import cache
from pathlib import Path

import numpy as np

from export.data.datasets import Dataset
from export.data.mask_sampling import Masker
from runtime.bundle import SHIPPED
from runtime.contract import Digits, Floats
from runtime.manifest import NUMBERS
from runtime.readers import find_mnist

from .measuring import run_python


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


def models(scratch: Path) -> dict[str, str]:
    """Arguments for `Classifier`, by the name that a table shows."""
    fused = str(scratch / "fused")
    run_python("-m", "export", "fuse", "ensemble", "--out", fused)
    return {**{name: name for name in SHIPPED if name != NUMBERS}, "fused ensemble": fused}
