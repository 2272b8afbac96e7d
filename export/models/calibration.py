"""Temperature scaling."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from runtime.contract import DIGITS, Digits, Floats


def fit_temperature(scores: Floats, labels: Digits) -> float:
    """The divisor of held-out scores that gives the lowest Brier score.

    With log loss, a few confident mistakes would make every answer underconfident.
    """
    spread = float(scores.std()) or 1.0  # A recipe's weights may have any size.
    truth = np.eye(DIGITS)[labels]

    def brier_score(log_temperature: float) -> float:
        probabilities = softmax(scores / (spread * np.exp(log_temperature)), axis=1)
        return float(((probabilities - truth) ** 2).sum())

    best = minimize_scalar(brier_score, bounds=(-4, 4), method="bounded").x
    return float(f"{spread * np.exp(best):.4g}")
