"""The points model's settings."""

from collections.abc import Iterator
from dataclasses import dataclass

from runtime.contract import Array, Digits

from ...data.mask_sampling import RULES
from ..training.recipe import Epoch, GridRecipe
from .network import PointsNetwork
from .sampling import epochs_of_masks


@dataclass(frozen=True)
class PointsRecipe(GridRecipe):
    """Chosen on the last 10,000 digits of MNIST train, held out. Speed bounds the size."""

    kind = "points"
    chunk_size = 256
    rules = tuple(RULES)

    batch: int = 3000
    rate: float = 6e-3
    weight_decay: float = 0.03
    width: int = 128
    hidden: int = 112
    blocks: int = 4

    def network(self) -> PointsNetwork:
        return PointsNetwork(self.width, self.hidden, self.blocks)

    def make_epochs(self, digits: Array, labels: Digits, epochs: range) -> Iterator[Epoch]:
        for masks in epochs_of_masks(digits, self.seed, epochs):
            yield Epoch(masks, labels)
