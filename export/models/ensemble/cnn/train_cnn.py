"""Train the CNN on whole digits."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from runtime.errors import log
from runtime.readers import SourceName
from runtime.scoring import Accuracy
from runtime.writing import check_outputs

from ....data.datasets import Dataset
from ....data.inputs import Data, check_whole_number, is_path
from ....data.whole_digits import load_whole_digits
from . import DEFAULT_EPOCHS
from .checkpoint import Checkpoint
from .network import Cnn

_BATCH = 128
_PEAK_RATE = 4e-3


@dataclass(frozen=True, kw_only=True)
class TrainedCnn(Checkpoint):
    """A checkpoint, with its accuracy on a test split, or else on its own training digits."""

    accuracy: Accuracy
    is_held_out: bool


def train_cnn(
    train: Data = None,
    *,
    out: str | os.PathLike[str] | None = None,
    epochs: int = DEFAULT_EPOCHS,
    seed: int = 0,
    mnist: SourceName | None = None,
    split: str | None = None,
    scale: int | None = None,
) -> TrainedCnn:
    """Train the ensemble's CNN on whole digits.

    Args:
        train: A path, or `(images, labels)`. Default: MNIST train.
        out: Where to write the state dict. Without it, nothing is written.
        epochs: How many times it sees each digit.
        seed: The same seed gives the same weights on one machine.
        mnist: A folder with MNIST's IDX files, in place of the download.
        split: The split of `train`. Default: its only one, or `train`.
        scale: 1 or 255, to state the images' range.

    Returns:
        A checkpoint for `build`, with its `accuracy`.

    Raises:
        InputError: An argument or an image cannot be used, or `train` holds masks.
    """
    check_whole_number("epochs", epochs, 1)
    check_whole_number("seed", seed, 0)
    if out is not None:
        check_outputs([Path(out)], filter(is_path, [train, mnist]))
    digits, test = load_whole_digits(train, mnist, split, scale)
    log.info("Training on %s digits for %s epochs", f"{len(digits.labels):,}", epochs)
    with torch.random.fork_rng(devices=[]):
        cnn = _fit(digits, epochs, seed)
    accuracy = _score(cnn, digits if test is None else test)
    trained = TrainedCnn(
        cnn, digits.origin, digits.seen(), accuracy=accuracy, is_held_out=test is not None
    )
    if out is not None:
        trained.save(out)
    return trained


def _fit(train: Dataset, epochs: int, seed: int) -> Cnn:
    torch.manual_seed(seed)
    layout: Any = {"memory_format": torch.channels_last}  # Pooling is far faster in this layout.
    cnn = Cnn().to(**layout)
    images, labels = torch.from_numpy(train.images), torch.from_numpy(train.labels)
    steps = epochs * math.ceil(len(labels) / _BATCH)
    optimiser = torch.optim.AdamW(cnn.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _PEAK_RATE, total_steps=steps)
    batches = (rows for _ in range(epochs) for rows in torch.randperm(len(labels)).split(_BATCH))
    for rows in tqdm(batches, "Training", total=steps, unit="step", disable=None):
        optimiser.zero_grad()
        cross_entropy(cnn(images[rows]), labels[rows]).backward()
        optimiser.step()
        schedule.step()
    plain = Cnn().eval().requires_grad_(False)
    plain.load_state_dict(cnn.state_dict())
    return plain


def _score(cnn: Cnn, dataset: Dataset) -> Accuracy:
    digits = [cnn(batch).argmax(1) for batch in torch.from_numpy(dataset.images).split(_BATCH)]
    return Accuracy.of(torch.cat(digits).numpy() == dataset.labels)
