"""A model's output tensors, and conversions between labels, scores and probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from runtime.contract import Array
from runtime.errors import InputError

from .graph_builder import TEXT, GraphBuilder, Tensor

METHODS = {"label": "predict", "scores": "decision_function", "probabilities": "predict_proba"}


@dataclass(frozen=True)
class Outputs:
    """The names of a model's output tensors.

    Outputs that are 1-D in scikit-learn are rows × 1 here, since OpenCV 4 miscomputes 1-D tensors.
    """

    label: str
    scores: str | None = None
    probabilities: str | None = None


AddModel = Callable[
    [GraphBuilder, Any, list[Tensor]], Outputs
]  # How a wrapper converts its members.


def label_array(labels: Array) -> Array:
    """Labels in a type that ONNX has: text, bool, int64, or their own type of float."""
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "U":
        return labels.astype(TEXT)
    if labels.dtype.kind in "iu":
        return labels.astype(np.int64)
    if labels.dtype.kind in "bf":
        return labels
    raise InputError(f"the labels are {labels.dtype}; those that convert are numbers and text")


def argmax_label(node: GraphBuilder, scores: str, classes: Array) -> str:
    """The class with the highest score. A tie goes to the first."""
    return _label_at(node, node("ArgMax", scores, axis=1), classes)


def binary_label(node: GraphBuilder, is_second: str, classes: Array) -> str:
    """The second class where `is_second` is true, and otherwise the first."""
    return _label_at(node, node.cast(is_second, np.int64), classes)


def _label_at(node: GraphBuilder, places: str, classes: Array) -> str:
    labels = label_array(classes)
    if labels.dtype == bool:  # OpenCV 4 cannot read boolean constants.
        return node.cast(node("Gather", labels, places, axis=0), bool)
    return node("Gather", node.constant(labels), places, axis=0)


def one_hot(node: GraphBuilder, label: str, classes: Array) -> str:
    """Rows × classes: the one-hot encoding of a label."""
    classes = label_array(classes)
    if classes.dtype == TEXT:  # In opset 18, `Equal` takes no text.
        places = np.arange(len(classes))
        label = node(
            "LabelEncoder", label, domain="ai.onnx.ml", keys_strings=classes, values_int64s=places
        )
        classes = places
    label = node("Reshape", label, [-1, 1])  # OpenCV 4 gives a gathered label a third dimension.
    return node.cast(node("Equal", label, node.constant(classes[None])))


def positive_response(node: GraphBuilder, answers: Outputs) -> str:
    """Rows × 1: a binary classifier's score, or else its positive class's probability."""
    if answers.scores is None:
        return node.take(answers.probabilities, [1], axis=1)
    return answers.scores


def two_class_scores(node: GraphBuilder, scores: str) -> str:
    """Rows × 2: a binary classifier's score s, as [−s, s]."""
    return node("MatMul", scores, [[-1.0, 1.0]])


def with_complement(node: GraphBuilder, second: str) -> str:
    """Rows × 2: the positive class's probability p, as [1 − p, p]."""
    return node("Gemm", second, [[-1.0, 1.0]], [1.0, 0.0])


def normalised(node: GraphBuilder, probabilities: str, otherwise: float) -> str:
    """Divide each row by its sum. A row of zeros is filled with `otherwise`."""
    total = node("ReduceSum", probabilities, [1])
    empty = node.cast(node("Equal", total, [0.0]))
    shares = node("Div", probabilities, node("Add", total, empty))
    return node("Add", shares, node("Mul", empty, [otherwise]))


def mean(node: GraphBuilder, tensors: Sequence[str | None], weights: Any = None) -> str:
    """The weighted mean of some tensors. Dividing last keeps tied votes exactly equal."""
    total = float(len(tensors))
    if weights is not None:
        weighted = zip(tensors, weights, strict=True)
        tensors = [node("Mul", tensor, [float(weight)]) for tensor, weight in weighted]
        total = float(np.sum(weights))
    return node("Div", reduce(lambda left, right: node("Add", left, right), tensors), [total])
