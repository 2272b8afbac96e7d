"""Score a model on the held-out cells, and find the confidence above which to trust it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from runtime import NumberReader
from runtime.contract import Array
from runtime.scoring import Accuracy, NumberEvaluation

from ..verification import summarise
from .cells import Cell

_CELLS_PER_MISTAKE = 100  # A precision of 99%.
_THRESHOLDS = np.arange(10_000) / 10_000  # Four decimals, so the printed one is exact.


def score(reader: NumberReader, cells: Sequence[Cell]) -> dict[str, Any]:
    """For a manifest: the accuracy on all cells, on each kind, and above the threshold."""
    evaluation, readings = NumberEvaluation(), reader.read([cell.pixels for cell in cells])
    hits = np.array(
        [evaluation.add(*pair) for pair in zip(readings, (c.value for c in cells), strict=True)]
    )
    confidences = np.array([reading.confidence for reading in readings])
    kinds = {"all": evaluation.accuracy, **evaluation.kinds}
    scores: dict[str, Any] = {kind: summarise(each) for kind, each in kinds.items() if each.total}
    if (threshold := find_threshold(confidences, hits)) is not None:
        sure = Accuracy.of(hits[confidences > threshold])
        is_enough = sure.total + 1 >= _CELLS_PER_MISTAKE
        scores["sure"] = {"threshold": threshold, "is_enough": is_enough, **summarise(sure)}
    return scores


def find_threshold(confidences: Array, hits: Array) -> float | None:
    """The confidence above which the most readings lie with 99% of them right, if there is one.

    A threshold that is fitted to these readings flatters them: it stops just short of a mistake.
    So one more mistake is counted than was seen, as in conformal risk control. Under 99 readings
    cannot meet that rule, and then the threshold only marks off those with no mistake among them.
    """
    accepted, mistakes = (
        len(each) - np.searchsorted(np.sort(each), _THRESHOLDS, side="right")
        for each in (confidences, confidences[~hits])
    )
    allowed = np.maximum((accepted + 1) // _CELLS_PER_MISTAKE - 1, 0)
    if not (most := accepted[mistakes <= allowed].max(initial=0)):
        return None
    # Of the thresholds that accept the same readings, the highest is the safest.
    return float(_THRESHOLDS[accepted == most][-1])
