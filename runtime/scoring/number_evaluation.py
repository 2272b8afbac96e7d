"""Accumulate readings of numbers against their true values."""

from dataclasses import dataclass, field

import numpy as np

from ..contract import BLANK, OK
from ..reading import Reading, digits_of
from .metrics import Accuracy, Reliability

SURE = 0.9
KINDS = ("one digit", "whole numbers", "decimals and negatives", "blank")


def is_right(reading: Reading, value: str) -> bool:
    """Whether a reading matches the true value, which is empty for a blank.

    If the value is only digits, separators and trailing marks in the reading are ignored, so
    `12.428-` matches `12428`. Otherwise a point and a comma are equivalent, and `7` matches `7.0`,
    which is how a column of floats saves it.
    """
    if not value:
        return reading.status == BLANK
    if value.isdecimal():
        return digits_of(reading.text) == value and reading.text[0].isdecimal()
    value = value.replace(",", ".")
    return reading.text.replace(",", ".") in (value, value.removesuffix(".0"))


def kind_of(value: str) -> str:
    """Which of `KINDS` a value is."""
    one_digit, whole, decimal, blank = KINDS
    if value.isdecimal():
        return one_digit if len(value) == 1 else whole
    return decimal if value else blank


@dataclass
class NumberEvaluation:
    """Running totals. A number that is refused, or called blank, is a miss.

    Attributes:
        kinds: The accuracy on each of `KINDS`.
        exact: Exact-match accuracy, where every point, comma and minus sign counts.
        sure: The accuracy of the readings whose confidence is over `SURE`.
        unanswered: How many numbers got no text.
    """

    kinds: dict[str, Accuracy] = field(default_factory=lambda: dict.fromkeys(KINDS, Accuracy(0, 0)))
    exact: Accuracy = field(default=Accuracy(0, 0))
    sure: Accuracy = field(default=Accuracy(0, 0))
    unanswered: int = 0
    reliability: Reliability = field(default_factory=Reliability)

    def add(self, reading: Reading, value: str) -> bool:
        """Count a reading, and return whether it is right."""
        hit = is_right(reading, value)
        self.kinds[kind_of(value)] += Accuracy(int(hit), 1)
        self.exact += Accuracy(int(hit and reading.text == value), 1)
        self.unanswered += bool(value) and reading.status != OK
        if reading.confidence > SURE:
            self.sure += Accuracy(int(hit), 1)
        self.reliability.add(np.array([reading.confidence]), np.array([hit]))
        return hit

    @property
    def accuracy(self) -> Accuracy:
        """On all the pictures."""
        return sum(self.kinds.values(), Accuracy(0, 0))
