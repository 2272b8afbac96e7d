"""Train a network on fresh examples, saving enough on the way to resume exactly."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim.swa_utils import update_bn
from tqdm import tqdm

from runtime.contract import DIGITS, SIDE, Array, Digits
from runtime.errors import InputError, log
from runtime.writing import replacing

from .muon import Muon
from .precision import mixed_precision
from .recipe import Epoch, GridRecipe, Recipe

_SECONDS_BETWEEN_SAVES = 10
_WARM_UP = 0.02  # Of the run. The learning rate then decays linearly to zero.
_SETTLING_BATCHES = 200
_LOG_LINES = 20  # In a whole run, where there is no terminal to show a bar.


class Trainer:
    """A network and its optimisers, after some number of epochs."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.epoch = recipe, 0
        with torch.random.fork_rng(devices=[]):  # The caller's own seed stays as it is.
            torch.manual_seed(recipe.seed)
            self.network = recipe.network()
        weights = list(self.network.parameters())
        hidden = [weight for weight in weights if _is_hidden_matrix(weight)]
        others = [weight for weight in weights if not _is_hidden_matrix(weight)]
        settings: dict[str, Any] = {"lr": recipe.rate, "weight_decay": recipe.weight_decay}
        self.optimisers = [
            Muon(hidden, **settings),
            torch.optim.AdamW(others, betas=(0.9, 0.99), fused=True, **settings),
        ]

    def learn(self, loss: Tensor, epoch_share: float) -> None:
        """Take one optimiser step. `epoch_share` is how far through the current epoch it is."""
        done = (self.epoch + epoch_share) / self.recipe.epochs
        self.network.zero_grad()
        loss.backward()
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.recipe.rate * min(done / _WARM_UP, 1 - done)
            optimiser.step()

    def run[Examples](
        self,
        make_epochs: Callable[[range], Iterator[Examples]],
        run_epoch: Callable[[Examples], float],
        progress_file: Path | None,
    ) -> None:
        """Run the epochs that are left after those in `progress_file`, and keep that current.

        Args:
            make_epochs: Gives the examples of each of these epochs.
            run_epoch: Learns from one epoch's examples, and gives the mean loss.
        """
        total = self.recipe.epochs
        if progress_file and progress_file.exists():
            self.restore(progress_file)
            log.info(f"Resuming after epoch {self.epoch:,} of {total:,}")
        if progress_file:
            self.save(progress_file)  # An unwritable place should fail now, not in an hour.
        saved, epochs = time.monotonic(), make_epochs(range(self.epoch, total))
        with tqdm(epochs, "Training", total, initial=self.epoch, unit="epoch", disable=None) as bar:
            for examples in bar:
                with torch.enable_grad():  # Even if the caller has turned it off.
                    loss = run_epoch(examples)
                self.epoch += 1
                bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                if bar.disable and self.epoch % math.ceil(total / _LOG_LINES) == 0:
                    log.info(f"Epoch {self.epoch:,} of {total:,}: loss {loss:.3f}")
                is_due = time.monotonic() - saved >= _SECONDS_BETWEEN_SAVES
                if progress_file and (is_due or self.epoch == total):
                    self.save(progress_file)
                    saved = time.monotonic()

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


def _is_hidden_matrix(weight: Tensor) -> bool:
    """Muon is for hidden weight matrices, not for biases, vectors or the output layer."""
    return weight.ndim > 1 and min(weight.flatten(1).shape) > DIGITS


def _batches(recipe: Recipe, epoch: int, examples: Epoch) -> Iterator[tuple[Tensor, Tensor]]:
    """The examples in random order, as the network's input and its targets."""
    order = np.random.default_rng([recipe.seed, 2, epoch]).permutation(len(examples.images))
    for rows in np.array_split(order, math.ceil(len(order) / recipe.batch)):
        levels = torch.from_numpy(examples.images[rows]).reshape(-1, 1, SIDE, SIDE)
        yield levels.float().div_(255), torch.from_numpy(examples.targets[rows])


def _last_batches(
    recipe: GridRecipe, digits: Array, labels: Digits
) -> Iterator[tuple[Tensor, Tensor]]:
    last = recipe.epochs - 1
    [examples] = recipe.make_epochs(digits, labels, range(last, recipe.epochs))
    yield from islice(_batches(recipe, last, examples), _SETTLING_BATCHES)


def train_network(
    recipe: GridRecipe, digits: Array, labels: Digits, progress_file: Path | None = None
) -> nn.Sequential:
    """The trained network. Carries on from `progress_file` if it is there, and keeps it current."""
    trainer = Trainer(recipe)

    def run_epoch(examples: Epoch) -> float:
        steps, total = math.ceil(len(examples.images) / recipe.batch), 0.0
        for step, (images, targets) in enumerate(_batches(recipe, trainer.epoch, examples)):
            with mixed_precision(recipe.is_mixed_precision):
                loss = cross_entropy(trainer.network(images).float(), targets)
                trainer.learn(loss, (step + 0.5) / steps)
            total += loss.item()
        return total / steps

    trainer.run(partial(recipe.make_epochs, digits, labels), run_epoch, progress_file)
    # Batch norm's running averages trail the weights, and far behind them after a short run.
    update_bn(_last_batches(recipe, digits, labels), trainer.network)
    return cast(nn.Sequential, trainer.network.eval().requires_grad_(False))
