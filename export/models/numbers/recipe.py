"""The numbers model's settings."""

from dataclasses import dataclass

from runtime.manifest import NUMBERS

from ..training.recipe import Recipe
from .network import NumbersNetwork


@dataclass(frozen=True)
class NumbersRecipe(Recipe):
    """An epoch is `scenes` fresh scenes. The networks are small for the sake of speed."""

    kind = NUMBERS

    batch: int = 96
    rate: float = 4e-3
    weight_decay: float = 0.05
    scenes: int = 6144
    finder_channels: int = 48
    reader_channels: int = 160

    def network(self) -> NumbersNetwork:
        return NumbersNetwork(self.finder_channels, self.reader_channels)
