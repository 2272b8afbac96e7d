"""Tally a classifier's answers on labelled examples, a chunk at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .bundle import Bundle
from .classifier import Prediction
from .console import note
from .metrics import Accuracy, Reliability
from .preprocess import DIGITS, OLYMPIAD_PIXELS, PIXELS, Array, Digits

KEPT_MISTAKES = 8


@dataclass(frozen=True)
class Mistake:
    row: int
    image: Array
    label: int
    answer: int
    confidence: float


class Evaluation:
    """Running totals, whose size does not grow with the examples."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.confusion = np.zeros((DIGITS, DIGITS), np.int64)  # Rows are the true digits.
        self.reliability = Reliability()
        self.members = dict.fromkeys(bundle.members, Accuracy(0, 0))
        self.mistakes: list[Mistake] = []  # The most confident, in that order.
        self._images_by_pixel_count = np.zeros(PIXELS + 1, np.int64)

    def add(self, images: Array, labels: Digits, prediction: Prediction) -> None:
        answers, confidence = prediction.digits, prediction.probabilities.max(axis=1)
        wrong = np.flatnonzero(answers != labels)
        first_row = self.accuracy.total
        self.mistakes += [
            Mistake(first_row + row, images[row].copy(), labels[row], answers[row], confidence[row])
            for row in wrong[np.argsort(-confidence[wrong], kind="stable")[:KEPT_MISTAKES]]
        ]
        self.mistakes = sorted(self.mistakes, key=lambda kept: -kept.confidence)[:KEPT_MISTAKES]
        np.add.at(self.confusion, (labels, answers), 1)
        self.reliability.add(confidence, answers == labels)
        visible = np.count_nonzero(images.reshape(-1, PIXELS), axis=1)
        self._images_by_pixel_count += np.bincount(visible, minlength=PIXELS + 1)
        for name, share in prediction.shares.items():
            # A member is judged only where it has a say: whole digits are the CNN's alone.
            new = Accuracy.of((share.argmax(axis=1) == labels)[share.any(axis=1)])
            old = self.members[name]
            self.members[name] = Accuracy(old.correct + new.correct, old.total + new.total)

    @property
    def accuracy(self) -> Accuracy:
        return Accuracy(int(self.confusion.trace()), int(self.confusion.sum()))

    @property
    def digits(self) -> list[Accuracy]:
        """Accuracy for each true digit."""
        return [
            Accuracy(int(row[digit]), int(row.sum())) for digit, row in enumerate(self.confusion)
        ]

    @property
    def visible_pixels(self) -> dict[int, int]:
        """How many images have each count of visible pixels."""
        counts = self._images_by_pixel_count
        return {int(pixels): int(counts[pixels]) for pixels in np.flatnonzero(counts)}

    @property
    def olympiad_points(self) -> int | None:
        """Only for an ensemble, where no image shows over ten pixels and most show ten."""
        counts = self.visible_pixels
        ten_pixels = max(counts) == OLYMPIAD_PIXELS == max(counts, key=counts.__getitem__)
        applies = ten_pixels and self.bundle.manifest["kind"] == "ensemble"
        return self.accuracy.olympiad_points if applies else None

    def member_lines(self) -> list[str]:
        """Each member's accuracy, with its own count of images where that is not the total."""
        lines = []
        for name, accuracy in self.members.items():
            partial = accuracy.total < self.accuracy.total
            count = f"  has a share in {accuracy.total:,} images" if partial else ""
            lines.append(f"  {name:<12}{accuracy}{count}")
        return lines

    def summary(self) -> dict[str, Any]:
        """The headline figures, as a manifest records them."""
        return {
            "images": self.accuracy.total,
            "accuracy": self.accuracy.value,
            "interval": [round(bound, 6) for bound in self.accuracy.interval],
            "olympiad_points": self.olympiad_points,
            "calibration_error": round(self.reliability.error, 4),
            "members": {
                name: accuracy.value if accuracy.total else None
                for name, accuracy in self.members.items()
            },
        }


def note_if_not_held_out(bundle: Bundle, origin: str | None) -> None:
    if origin and origin.startswith("mnist") and {origin, "mnist"} & bundle.origins:
        note(f"This is no held-out score: the model learned from {origin}, and these are its masks")
