"""Give NaN outputs for a row with NaN or infinity, where scikit-learn would raise an error."""

import warnings
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from runtime.contract import Array

from .graph_builder import TEXT, GraphBuilder, Tensor
from .output_tensors import Outputs, binary_label


def track_finite_inputs(node: GraphBuilder, step: Any, method: str, blocks: list[Tensor]) -> None:
    """Add a step's inputs to `node.finite`, if the step refuses a row of NaN."""
    if not hasattr(step, "n_features_in_") or any(block.dtype == TEXT for block in blocks):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            getattr(step, method)(np.full((1, step.n_features_in_), np.nan))
    except Exception as error:  # Any other failure is left to the parity check.
        if "contains NaN" in str(error):
            node.finite += [block for block in blocks if block.dtype.kind == "f"]


def guard_outputs(node: GraphBuilder, answers: Outputs, classes: Array | None) -> Outputs:
    """For rows that are not finite, output NaN and a label that is not one of `classes`."""
    rows = {tensor.name: tensor for tensor in node.finite}.values()
    if not rows:
        return answers
    sums = [node("ReduceSum", node.join([each]).name, [1]) for each in rows]
    total = reduce(lambda left, right: node("Add", left, right), sums)
    zero_or_nan = node("Sub", total, total)

    def guarded(numbers: str | None) -> str | None:
        return numbers and node("Add", numbers, zero_or_nan)

    if classes is None:
        label = node("Add", answers.label, zero_or_nan)
    else:
        label = _guarded_label(node, answers.label, node("Equal", zero_or_nan, [0.0]), classes)
    return replace(
        answers,
        label=label,
        scores=guarded(answers.scores),
        probabilities=guarded(answers.probabilities),
    )


def _guarded_label(node: GraphBuilder, label: str, is_finite: str, classes: Array) -> str:
    label = node("Reshape", label, [0, -1])  # OpenCV 4 gives a gathered label a third dimension.
    if classes.dtype == bool:  # No invalid bool exists, so fail the run with a bad index.
        place = node("Where", is_finite, node.cast(label), [[2.0]])
        return binary_label(node, place, np.array([False, True]))
    if classes.dtype == TEXT:
        other: Any = "?" * (1 + max(map(len, classes.ravel()))) if "" in classes else ""
    else:
        other = np.nan if classes.dtype.kind == "f" else min(classes.min(), 0) - 1
    return node("Where", is_finite, label, node.constant(np.array([[other]], classes.dtype)))
