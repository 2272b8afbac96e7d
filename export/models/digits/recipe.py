"""The digits model's settings."""

from collections.abc import Iterator
from dataclasses import dataclass

from runtime.contract import Array, Digits

from ..learning.recipe import Epoch, GridRecipe
from .network import DigitsNetwork
from .sampling import epochs_of_examples


@dataclass(frozen=True)
class DigitsRecipe(GridRecipe):
    """Chosen on the last 10,000 digits of MNIST train, held out. Speed bounds the size."""

    kind = "digits"
    chunk_size = 64
    rules = ("whole digits",)

    batch: int = 128
    rate: float = 5e-3
    weight_decay: float = 0.05
    channels: tuple[int, ...] = (24, 32, 64, 64, 128)

    def network(self) -> DigitsNetwork:
        return DigitsNetwork(self.channels)

    def make_epochs(self, digits: Array, labels: Digits, epochs: range) -> Iterator[Epoch]:
        return epochs_of_examples(digits, labels, self.seed, epochs)
