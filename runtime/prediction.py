"""Everything that a classifier says about a batch."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

import numpy as np

from .contract import BLANK, BLANK_CAUSE, DIGITS, OK, UNUSABLE, Array, Digits, Floats


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """The results of `Classifier.classify`, with one row for each image.

    Indexing picks images as it does in numpy: `prediction[0].digits` is one digit, and a slice
    or an array of rows keeps the first axis.

    Attributes:
        digits: (N,). A blank or unusable image has -1, and zeros in all that follows.
        probabilities: (N, 10), calibrated.
        scores: (N, 10). The largest is the digit.
        shares: Each member's part of the scores, (N, 10), by name.
        causes: (N,). Why each blank or unusable image is so, and None for the others.
    """

    digits: Digits
    probabilities: Floats
    scores: Floats
    shares: dict[str, Floats]
    causes: Array = field(default_factory=lambda: np.empty(0, object))

    def __post_init__(self) -> None:
        if np.size(self.causes) != len(self):  # None were given.
            object.__setattr__(self, "causes", np.empty(len(self), object))

    @property
    def confidence(self) -> Floats:
        """The probability of each image's digit, (N,)."""
        confidence: Floats = self.probabilities.max(axis=-1)
        return confidence

    @property
    def statuses(self) -> Array:
        """`"ok"`, `"blank"` or `"unusable"` for each image, (N,), as a `Reading` has."""
        unanswered = np.where(np.asarray(self.causes, object) == BLANK_CAUSE, BLANK, UNUSABLE)
        statuses: Array = np.where(self.digits >= 0, OK, unanswered)[()]
        return statuses

    def to_dict(self) -> dict[str, Any]:
        """For JSON or a DataFrame: `digit`, `confidence`, `p0` to `p9`, `status`, `cause`."""
        probabilities = self.probabilities.reshape(-1, DIGITS)
        return {
            "digit": np.ravel(self.digits).tolist(),
            "confidence": np.ravel(self.confidence).tolist(),
            **{f"p{digit}": probabilities[:, digit].tolist() for digit in range(DIGITS)},
            "status": np.ravel(self.statuses).tolist(),
            "cause": np.ravel(self.causes).tolist(),
        }

    def __len__(self) -> int:
        return int(np.size(self.digits))

    def __iter__(self) -> Iterator[Prediction]:
        if np.ndim(self.digits) == 0:
            raise TypeError("one image's prediction has no rows")
        return (self[row] for row in range(len(self)))

    def __getitem__(self, rows: SupportsIndex | slice | Array | list[int]) -> Prediction:
        index: Any = rows
        shares = {member: share[index] for member, share in self.shares.items()}
        return Prediction(
            self.digits[index],
            self.probabilities[index],
            self.scores[index],
            shares,
            self.causes[index],
        )

    def __repr__(self) -> str:
        most = 6
        answers = [
            status if digit < 0 else f"{digit} ({confidence:.0%})"
            for digit, confidence, status in zip(
                self.digits.flat[:most],
                self.confidence.flat[:most],
                np.ravel(self.statuses)[:most],
                strict=True,
            )
        ]
        if len(self) > most:
            answers.append("...")
        count = "1 image" if len(self) == 1 else f"{len(self):,} images"
        return f"<Prediction of {count}: {', '.join(answers) or 'none'}>"
