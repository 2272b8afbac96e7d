"""Accuracy, calibration and overlap with the training data, as values. Nothing here prints."""

from .digit_evaluation import KEPT_MISTAKES, Evaluation, Mistake
from .fingerprints import Seen, fingerprint
from .metrics import Accuracy, Reliability
from .number_evaluation import SURE, NumberEvaluation, is_right, kind_of
from .overlap import Novelty, Overlap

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
