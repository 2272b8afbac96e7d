"""Accumulate digit predictions against their labels, a chunk at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..bundle import Bundle
from ..contract import DIGITS, OLYMPIAD_PIXELS, PIXELS, Array, Digits
from ..manifest import ENSEMBLE, Origin
from ..masks import count_by_row
from ..prediction import Prediction
from .metrics import Accuracy, Reliability
from .overlap import Novelty

KEPT_MISTAKES = 8


@dataclass(frozen=True)
class Mistake:
    """A wrong answer. `confidence` is None for answers that came without one."""

    row: int
    image: Array
    label: int
    answer: int
    confidence: float | None


class Evaluation:
    """Running totals for a model or a file of answers, in constant memory.

    Attributes:
        confusion: The confusion matrix. Rows are true digits, and columns are predictions.
        unanswered: For each true digit, how many pictures were refused or called blank.
        reliability: Calibration bins. Empty if the answers have no confidences.
        members: Each member's own accuracy, on the images that it contributed to.
        unseen: The accuracy on images that are not known to be in the training data.
        novelty: The result of an `Overlap` check, if the caller ran one.
        mistakes: The most confident mistakes, most confident first.
    """

    def __init__(self, bundle: Bundle | None = None) -> None:
        self.bundle = bundle
        self.confusion = np.zeros((DIGITS, DIGITS), np.int64)
        self.unanswered = np.zeros(DIGITS, np.int64)
        self.reliability = Reliability()
        self.members = dict.fromkeys(bundle.manifest.members if bundle else (), Accuracy(0, 0))
        self.unseen = Accuracy(0, 0)
        self.novelty = Novelty.UNCHECKED
        self.mistakes: list[Mistake] = []
        self._images_by_pixel_count = np.zeros(PIXELS + 1, np.int64)

    def add(
        self,
        images: Array,
        labels: Digits,
        prediction: Prediction,
        *,
        seen: Array | None = None,
        rows: Array | None = None,
    ) -> None:
        """Count a classifier's results. `seen` and `rows` are as for `add_answers`."""
        self.add_answers(
            images, labels, prediction.digits, prediction.confidence, seen=seen, rows=rows
        )
        for name, share in prediction.shares.items():
            has_a_share = share.any(axis=1)
            hits = Accuracy.of((share.argmax(axis=1) == labels)[has_a_share])
            self.members[name] = self.members.get(name, Accuracy(0, 0)) + hits

    def add_unanswered(self, labels: Digits) -> None:
        """Count pictures that got no answer, as misses."""
        np.add.at(self.unanswered, labels, 1)
        self.unseen += Accuracy(0, len(labels))

    def add_answers(
        self,
        images: Array,
        labels: Digits,
        answers: Digits,
        confidence: Array | None,
        *,
        seen: Array | None = None,
        rows: Array | None = None,
    ) -> None:
        """Count answers.

        Args:
            images: The images that the answers are for.
            labels: The true digits.
            answers: The digits given.
            confidence: The probability given to each answer, if any was.
            seen: Which images are in the training data. Default: none.
            rows: Their rows in the source. Default: they follow on from those added before.
        """
        hits = answers == labels
        if rows is None:
            rows = self.accuracy.total + np.arange(len(hits))
        wrong = np.flatnonzero(~hits)
        if confidence is not None:
            wrong = wrong[np.argsort(-confidence[wrong], kind="stable")]
            self.reliability.add(confidence, hits)
        for at in wrong[:KEPT_MISTAKES]:
            sure = None if confidence is None else float(confidence[at])
            self.mistakes.append(
                Mistake(int(rows[at]), images[at].copy(), labels[at], answers[at], sure)
            )
        self.mistakes.sort(key=lambda mistake: mistake.confidence or 0, reverse=True)
        del self.mistakes[KEPT_MISTAKES:]

        np.add.at(self.confusion, (labels, answers), 1)
        self.unseen += Accuracy.of(hits if seen is None else hits[~seen])
        visible = count_by_row(images.reshape(-1, PIXELS) != 0)
        self._images_by_pixel_count += np.bincount(visible, minlength=PIXELS + 1)

    @property
    def accuracy(self) -> Accuracy:
        """On all the images."""
        return Accuracy(
            int(self.confusion.trace()), int(self.confusion.sum() + self.unanswered.sum())
        )

    @property
    def seen(self) -> int:
        """How many of the images are in the model's training data."""
        return self.accuracy.total - self.unseen.total

    @property
    def is_held_out(self) -> bool | None:
        """Whether the images are new to the model. None if that could not be checked."""
        return None if self.novelty == Novelty.UNCHECKED else self.novelty == Novelty.NEW

    @property
    def digits(self) -> list[Accuracy]:
        """Accuracy for each true digit."""
        return [
            Accuracy(int(row[digit]), int(row.sum() + self.unanswered[digit]))
            for digit, row in enumerate(self.confusion)
        ]

    @property
    def visible_pixels(self) -> dict[int, int]:
        """How many images have each count of visible pixels."""
        counts = self._images_by_pixel_count
        return {int(pixels): int(counts[pixels]) for pixels in np.flatnonzero(counts)}

    @property
    def olympiad_points(self) -> int | None:
        """The olympiad's score. None unless the model and the data follow its rules.

        The images must be held-out masks of ten pixels. The model must be an ensemble, or be
        trained on synthetic pen digits alone.
        """
        counts = self.visible_pixels
        most, commonest = max(counts, default=0), max(counts, key=counts.__getitem__, default=0)
        if most != OLYMPIAD_PIXELS or commonest != OLYMPIAD_PIXELS:
            return None
        if self.seen or self.novelty > Novelty.UNCHECKED:
            return None
        manifest = self.bundle.manifest if self.bundle else None
        if manifest and manifest.kind != ENSEMBLE and manifest.origins != {Origin.PEN}:
            return None
        return self.accuracy.olympiad_points

    def summary(self) -> dict[str, Any]:
        """The main metrics as JSON values, in the form that a manifest records."""
        error = round(self.reliability.error, 4) if self.reliability.counts.any() else None
        return {
            "images": self.accuracy.total,
            "accuracy": self.accuracy.value,
            "interval": [round(bound, 6) for bound in self.accuracy.interval],
            "olympiad_points": self.olympiad_points,
            "calibration_error": error,
            "members": {
                name: accuracy.value if accuracy.total else None
                for name, accuracy in self.members.items()
            },
        }
