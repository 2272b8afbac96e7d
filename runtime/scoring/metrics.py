"""Accuracy with its confidence interval, and expected calibration error."""

import math
from dataclasses import dataclass

import numpy as np

from ..contract import Array

_BINS = 15
_Z_95 = 1.959964


@dataclass(frozen=True)
class Accuracy:
    """How many answers were correct, out of how many."""

    correct: int
    total: int

    @classmethod
    def of(cls, hits: Array) -> Accuracy:
        """From a boolean array that marks the correct answers."""
        return cls(int(np.count_nonzero(hits)), len(hits))

    @property
    def value(self) -> float:
        """From 0 to 1."""
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% score interval."""
        weight = self.total + _Z_95**2
        centre = (self.correct + _Z_95**2 / 2) / weight
        reach = _Z_95 * math.sqrt(self.correct * (1 - self.value) + _Z_95**2 / 4) / weight
        return max(centre - reach, 0.0), min(centre + reach, 1.0)

    @property
    def olympiad_points(self) -> int:
        """0 below 35%, 100 above 60%, linear between, rounded half up."""
        rounded = (800 * self.correct + self.total) // (2 * self.total)  # 400 × accuracy, exactly.
        return min(max(rounded - 4 * 35, 0), 100)

    def __add__(self, other: Accuracy) -> Accuracy:
        return Accuracy(self.correct + other.correct, self.total + other.total)


class Reliability:
    """The data of a reliability diagram: accuracy and confidence in 15 equal-width bins."""

    def __init__(self) -> None:
        self.counts, self.hits, self.confidence = np.zeros((3, _BINS))

    def add(self, confidence: Array, hits: Array) -> None:
        """Count answers, by their confidence and whether each is right."""
        bins = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
        self.counts += np.bincount(bins, minlength=_BINS)
        self.hits += np.bincount(bins, hits, minlength=_BINS)
        self.confidence += np.bincount(bins, confidence, minlength=_BINS)

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.abs(self.hits - self.confidence).sum() / self.counts.sum())
