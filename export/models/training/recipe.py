"""The base classes of recipes: a model's hyperparameters, network and training examples."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

from torch import nn

from runtime.contract import Array, Digits

from ...data.inputs import check_whole_number


class Epoch(NamedTuple):
    """Rows of 784 bytes, and for each a digit or ten probabilities."""

    images: Array
    targets: Array


@dataclass(frozen=True)
class Recipe(ABC):
    """A network and how it learns. The fields and the data determine every weight."""

    kind: ClassVar[str]

    epochs: int
    seed: int
    batch: int
    rate: float
    weight_decay: float

    def __post_init__(self) -> None:
        for name, lowest in [("epochs", 1), ("seed", 0)]:
            check_whole_number(name, getattr(self, name), lowest)
            object.__setattr__(self, name, int(getattr(self, name)))  # JSON has no numpy integers.

    def describe(self) -> dict[str, Any]:
        """The settings, for the manifest."""
        return asdict(self)

    @abstractmethod
    def network(self) -> nn.Module:
        """An untrained network."""


@dataclass(frozen=True)
class GridRecipe(Recipe):
    """The recipe of a network from 28×28 images, of 0 to 1, to ten logits."""

    chunk_size: ClassVar[int]  # The most images that its graph should get at once.
    rules: ClassVar[tuple[str, ...]]  # Those of `mask_sampling.RULES` that it is scored under.
    is_mixed_precision: ClassVar[bool] = False

    @abstractmethod
    def network(self) -> nn.Sequential:
        """An untrained network, whose last layer is linear."""

    @abstractmethod
    def make_epochs(self, digits: Array, labels: Digits, epochs: range) -> Iterator[Epoch]:
        """These epochs, from rows of 784 bytes. None may depend on those before it."""
