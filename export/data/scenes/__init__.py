"""Synthetic pictures (scenes) of numbers, empty cells and other writing, with their labels."""

from .fonts import find_fonts
from .generator import Scene, SceneGenerator
from .rng import Rng

__all__ = ["Rng", "Scene", "SceneGenerator", "find_fonts"]
