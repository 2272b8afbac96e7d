"""Generated pictures of numbers, of empty cells and of other writing, with their labels."""

from .dice import Dice
from .fonts import find_fonts
from .generator import Scene, SceneGenerator

__all__ = ["Dice", "Scene", "SceneGenerator", "find_fonts"]
