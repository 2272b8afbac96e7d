"""The digits model's settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runtime.contract import Array, Digits

from ...data.fonts import family_of
from ..training.recipe import Epoch, GridRecipe
from .network import DigitsNetwork
from .sampling import epochs_of_examples


@dataclass(frozen=True)
class DigitsRecipe(GridRecipe):
    """Chosen on the last 10,000 digits of MNIST train, held out. Speed bounds the size."""

    kind = "digits"
    chunk_size = 64
    rules = ("whole digits",)
    is_mixed_precision = True

    batch: int = 256
    rate: float = 6e-3
    weight_decay: float = 0.08
    channels: tuple[int, ...] = (32, 48, 96, 96, 192)
    fonts: tuple[Path, ...] = ()

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"fonts": sorted(set(map(family_of, self.fonts)))}

    def network(self) -> DigitsNetwork:
        return DigitsNetwork(self.channels)

    def make_epochs(self, digits: Array, labels: Digits, epochs: range) -> Iterator[Epoch]:
        return epochs_of_examples(digits, labels, self.fonts, self.seed, epochs)
