"""Accuracy, calibration and overlap with the training data, as values. Nothing here prints."""

from .evaluation import KEPT_MISTAKES, Evaluation, Mistake
from .metrics import Accuracy, Reliability
from .overlap import Novelty, Overlap
from .seen import Seen, fingerprint

__all__ = [
    "KEPT_MISTAKES",
    "Accuracy",
    "Evaluation",
    "Mistake",
    "Novelty",
    "Overlap",
    "Reliability",
    "Seen",
    "fingerprint",
]
