"""The default model's answer for a drawing: the 28×28 models' probabilities and the reader's.

The line reader sees the picture itself, and is the better on displays and among clutter. `digits`
is the better on clean, bold digits. Their weighted geometric mean is as good as either.
"""

import numpy as np

from .bundle import Bundle
from .contract import Floats
from .manifest import AUTO, NUMBERS
from .prediction import Prediction

_GRID_WEIGHT = 0.4
_GRID_FLOOR = 0.01  # The crop may be bad, so the grid's model must not veto a digit.
NEEDS_NO_GRID = 0.99  # A reader this sure could not be outvoted, so it answers alone.


def blends(bundle: Bundle) -> bool:
    """Whether a model is blended with the line reader. Only `auto` does."""
    return bundle.manifest.kind == AUTO


def blend(prediction: Prediction, chances: Floats) -> None:
    """Add the reader's `chances`, N×10, to the rows of a prediction that have them."""
    rows = np.flatnonzero(chances[:, 0])
    if not len(rows):
        return
    weights = _GRID_WEIGHT * (chances[rows].max(axis=1, keepdims=True) < NEEDS_NO_GRID)
    of_grid = weights * np.log(prediction.probabilities[rows] + _GRID_FLOOR)
    of_reader = (1 - weights) * np.log(chances[rows])
    for share in prediction.shares.values():
        share[rows] = of_grid * share[rows].any(axis=1, keepdims=True)
    prediction.shares[NUMBERS] = np.zeros_like(chances)
    prediction.shares[NUMBERS][rows] = of_reader
    prediction.scores[rows] = scores = of_grid + of_reader
    prediction.probabilities[rows] = (odds := np.exp(scores)) / odds.sum(axis=1, keepdims=True)
    prediction.digits[rows], prediction.causes[rows] = scores.argmax(axis=1), None
