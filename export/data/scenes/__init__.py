"""Synthetic pictures (scenes) of numbers, empty cells and other writing, with their labels."""

from .generator import Scene, SceneGenerator
from .rng import Rng

__all__ = ["Rng", "Scene", "SceneGenerator"]
