"""`python -m benchmarks.mask_rule`: the whole-digit switch at each setting, on MNIST train."""

import sys
from argparse import Namespace

import numpy as np
import torch

from export.models.ensemble.networks import count_contacts
from runtime import cli

from .stock import default_plain
from .workload import masks

_THRESHOLDS = np.array([0.5, 0.7, 0.8, 0.9, 1.0, 1.1, 1.3])
_PIXEL_COUNTS = (20, 40, 60, 80, 100, 784)


def run(options: Namespace) -> int:
    plain = default_plain()
    print("| Pixels | Blend | CNN |", *(f"Over {threshold} |" for threshold in _THRESHOLDS))
    print("|--:" * (3 + len(_THRESHOLDS)) + "|")
    for pixels in _PIXEL_COUNTS:
        images, labels = masks("train", 3000, seed=pixels, pixels=pixels)
        blend = plain.predict(images) == labels
        cnn = plain.run_cnn(images)[1].argmax(axis=1) == labels
        bright, contacts = count_contacts(torch.from_numpy(images).flatten(1))
        switched = np.where(_THRESHOLDS[:, None] < (contacts / bright).numpy().T, cnn, blend)
        print(f"| {pixels} |", *(f"{100 * hits.mean():.1f} |" for hits in (blend, cnn, *switched)))
    return cli.SUCCESS


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.mask_rule")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
