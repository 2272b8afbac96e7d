"""Generated pictures of numbers, of empty cells and of other writing, with their labels."""

from .dice import Dice
from .generator import Scene, SceneGenerator

__all__ = ["Dice", "Scene", "SceneGenerator"]
