"""Train the points network, saving enough on the way to resume exactly."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from runtime.cli import replacing
from runtime.contract import SIDE, Array, Digits
from runtime.errors import InputError, log
from runtime.preprocess import to_bytes

from ...data.datasets import Dataset
from .muon import Muon
from .network import PointsNetwork
from .sampling import epochs_of_masks

_SECONDS_BETWEEN_SAVES = 10
_WARM_UP = 0.02  # Of the run. The rate then falls in a line to zero.


@dataclass(frozen=True)
class PointsRecipe:
    """Chosen on the last 10,000 digits of MNIST train, held out. Speed bounds the size."""

    epochs: int
    seed: int
    width: int = 128
    blocks: int = 4
    batch: int = 2048
    rate: float = 6e-3
    weight_decay: float = 0.03


class _Trainer:
    def __init__(self, recipe: PointsRecipe) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.epoch = recipe, 0
        self.network = PointsNetwork(recipe.width, recipe.blocks)
        # Muon suits hidden matrices, and not the last, which gives the logits.
        *hidden, _ = (weight for weight in self.network.parameters() if weight.ndim == 2)
        others = [weight for weight in self.network.parameters() if weight not in set(hidden)]
        settings: dict[str, Any] = {"lr": recipe.rate, "weight_decay": recipe.weight_decay}
        self.optimisers = [
            Muon(hidden, **settings),
            torch.optim.AdamW(others, betas=(0.9, 0.99), fused=True, **settings),
        ]

    def run_epoch(self, masks: Array, labels: Digits) -> float:
        """The mean loss."""
        order = np.random.default_rng([self.recipe.seed, 2, self.epoch]).permutation(len(labels))
        batches = np.array_split(order, math.ceil(len(order) / self.recipe.batch))
        total = 0.0
        for step, rows in enumerate(batches):
            done = (self.epoch + (step + 0.5) / len(batches)) / self.recipe.epochs
            images = torch.from_numpy(masks[rows]).reshape(-1, 1, SIDE, SIDE).float().div_(255)
            loss = cross_entropy(self.network(images), torch.from_numpy(labels[rows]))
            self.network.zero_grad()
            loss.backward()
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = self.recipe.rate * min(done / _WARM_UP, 1 - done)
                optimiser.step()
            total += loss.item()
        self.epoch += 1
        return total / len(batches)

    def save(self, path: Path) -> None:
        states = [part.state_dict() for part in self._parts()]
        with replacing(path) as file:
            torch.save([self.epoch, states], file)

    def restore(self, path: Path) -> None:
        try:
            self.epoch, states = torch.load(path, weights_only=True)
            for part, state in zip(self._parts(), states, strict=True):
                part.load_state_dict(state)
        except Exception as error:  # A damaged file can fail in any way.
            raise InputError(f"{path}: is damaged; delete it to train from the start") from error

    def _parts(self) -> list[Any]:
        return [self.network, *self.optimisers]


def train_network(train: Dataset, recipe: PointsRecipe, progress_file: Path) -> PointsNetwork:
    """Carries on from `progress_file` if it is there, and keeps it up to date."""
    trainer = _Trainer(recipe)
    if progress_file.exists():
        trainer.restore(progress_file)
        log.info(f"Resuming after epoch {trainer.epoch:,} of {recipe.epochs:,}")
    trainer.save(progress_file)  # An unwritable place should fail now, not in an hour.
    saved = time.monotonic()
    epochs = epochs_of_masks(
        to_bytes(train.images), recipe.seed, range(trainer.epoch, recipe.epochs)
    )
    with tqdm(
        epochs, "Training", recipe.epochs, initial=trainer.epoch, unit="epoch", disable=None
    ) as bar:
        for masks in bar:
            loss = trainer.run_epoch(masks, train.labels)
            bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
            if bar.disable and trainer.epoch % math.ceil(recipe.epochs / 20) == 0:
                log.info(f"Epoch {trainer.epoch:,} of {recipe.epochs:,}: loss {loss:.3f}")
            if time.monotonic() - saved >= _SECONDS_BETWEEN_SAVES or trainer.epoch == recipe.epochs:
                trainer.save(progress_file)
                saved = time.monotonic()
    return trainer.network.eval().requires_grad_(False)
