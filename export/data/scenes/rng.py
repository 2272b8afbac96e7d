"""Seeded random numbers and noise, on `random`, which is faster than numpy for single values."""

import math
import random
from collections.abc import Mapping

import cv2
import numpy as np

from runtime.contract import Array

_NOISE = np.random.default_rng(0).standard_normal(1 << 21, np.float32)


class Rng(random.Random):
    """Python's random number generator, with the distributions that scenes need."""

    def chance(self, probability: float) -> bool:
        """True with this probability."""
        return self.random() < probability

    def weighted_choice[Choice](self, weights: Mapping[Choice, float]) -> Choice:
        """A random key, with a probability in proportion to its weight."""
        return self.choices(list(weights), list(weights.values()))[0]

    def log_uniform(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return low * math.pow(high / low, self.random())

    def log_normal(self, deviation: float) -> float:
        """A log-normal number with a median of 1."""
        return math.exp(self.gauss(0, deviation))

    def noise(self, height: int, width: int) -> Array:
        """Standard normal pixels, as a view of a table that must not be changed."""
        start = self.randrange(len(_NOISE) - height * width)
        return _NOISE[start : start + height * width].reshape(height, width)

    def smooth_noise(self, shape: tuple[int, ...], size: float, stretch: float = 1) -> Array:
        """Smooth noise of about unit deviation, in blobs `size` high, `stretch` times as wide."""
        (height, width), size = shape, max(size, 1)
        coarse = self.noise(int(height / size) + 2, int(width / size / stretch) + 2)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
