"""Accuracy, calibration and overlap with the training data, as values. Nothing here prints."""

from .evaluation import KEPT_MISTAKES, Evaluation, Mistake
from .metrics import Accuracy, Reliability
from .numbers import SURE, NumberEvaluation, is_right, kind_of
from .overlap import Novelty, Overlap
from .seen import Seen, fingerprint

__all__ = [
    "KEPT_MISTAKES",
    "SURE",
    "Accuracy",
    "Evaluation",
    "Mistake",
    "Novelty",
    "NumberEvaluation",
    "Overlap",
    "Reliability",
    "Seen",
    "fingerprint",
    "is_right",
    "kind_of",
]
