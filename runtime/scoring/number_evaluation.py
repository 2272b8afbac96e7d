"""Tally readings of numbers against their values."""

from dataclasses import dataclass, field

import numpy as np

from ..contract import BLANK, OK
from ..reading import Reading, digits_of
from .metrics import Accuracy, Reliability

SURE = 0.9
KINDS = ("one digit", "whole numbers", "decimals and negatives", "blank")


def is_right(reading: Reading, value: str) -> bool:
    """Whether a reading gives this value, which is empty for a blank.

    A value of digits alone leaves out the marks within and after it, so `12.428-` is right for
    `12428`. In any other, a point and a comma count as the same, and `7` is right for `7.0`,
    which is how a table of floats saves it.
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
        kinds: The accuracy on each of `KINDS` that there is.
        exact: The accuracy if every point, comma and minus sign must be as in the value.
        sure: The accuracy of the readings whose confidence is over `SURE`.
        unanswered: How many numbers got no text.
    """

    kinds: dict[str, Accuracy] = field(default_factory=lambda: dict.fromkeys(KINDS, Accuracy(0, 0)))
    exact: Accuracy = field(default=Accuracy(0, 0))
    sure: Accuracy = field(default=Accuracy(0, 0))
    unanswered: int = 0
    reliability: Reliability = field(default_factory=Reliability)

    def add(self, reading: Reading, value: str) -> bool:
        """Count a reading, and give whether it is right."""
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
