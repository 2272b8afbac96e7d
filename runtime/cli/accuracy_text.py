"""Format an accuracy with its confidence interval."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..scoring import Accuracy


def describe_accuracy(accuracy: Accuracy) -> str:
    """A percentage with its 95% interval, padded to line up; a dash if there were no images."""
    return _with_interval(accuracy.value, accuracy.interval) if accuracy.total else "      –"


def describe_summary(summary: Mapping[str, Any]) -> str:
    """Like `describe_accuracy`, for the dict that `Evaluation.summary` returns."""
    return _with_interval(summary["accuracy"], summary["interval"])


def _with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{value:7.2%}  (95% interval {interval[0]:.1%} to {interval[1]:.1%})"
