"""Whether memory beyond the input and the result grows with the batch."""

from pathlib import Path

import numpy as np

from runtime.preprocess import to_bytes

from .measuring import heading, row, run_python
from .workload import masks

_PROGRAM = "import sys, numpy, runtime; runtime.Classifier().predict(numpy.load(sys.argv[1]))"


def run(scratch: Path) -> None:
    heading("A process that loads bytes and predicts")
    for count in (10_000, 100_000):
        images = to_bytes(masks("train", count, seed=102)[0])
        np.save(scratch / "masks.npy", images)
        cost = run_python("-c", _PROGRAM, scratch / "masks.npy")
        beyond = (cost.peak_bytes or 0) - images.nbytes - 8 * count
        row(f"{count:,} images", cost, f"{beyond / 1e6:.0f} MB beyond the input and the result")
