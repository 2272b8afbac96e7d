"""Turn one-vs-one margins into each class's votes and score."""

import numpy as np

from ..graph.graph_builder import FLOAT32, GraphBuilder
from .svm_parameters import comes_first, pairs_by_class

_MOST_FOR_A_MATRIX = 128  # Classes. The pairs × classes matrix grows cubically with their number.


def add_votes(node: GraphBuilder, margins: str, class_count: int) -> str:
    """The votes that `predict` counts. A margin of zero votes for the pair's second class."""
    won = node.cast(node("Greater", margins, [0.0]))
    return _tally(node, won, class_count, start=np.arange(class_count, dtype=float))


def add_scores(node: GraphBuilder, margins: str, class_count: int) -> str:
    """The one-vs-rest `decision_function`: votes + s / (3(|s| + 1)), for summed margins s.

    Here a margin of zero votes for the pair's first class.
    """
    lost = node.cast(node("Less", margins, [0.0]))
    votes = _tally(node, lost, class_count, -1.0, start=np.arange(class_count, dtype=float)[::-1])
    sums = _tally(node, margins, class_count)
    if node.dtype == FLOAT32:
        squashed = node("Softsign", sums)
    else:  # onnxruntime has it for float32 alone.
        squashed = node("Div", sums, node("Add", node("Abs", sums), [1.0]))
    return node("Gemm", squashed, np.eye(class_count) / 3, votes)


def _tally(
    node: GraphBuilder, values: str, class_count: int, sign: float = 1.0, start: object = None
) -> str:
    """Rows × classes: `sign` × the sum of its pairs' values, negated where it is second."""
    pairs, signs = pairs_by_class(class_count), np.where(comes_first(class_count), 1.0, -1.0)
    if class_count > _MOST_FOR_A_MATRIX:
        signed = node("Mul", node("Gather", values, pairs.ravel(), axis=1), sign * signs.ravel())
        by_class = node("Reshape", signed, [-1, class_count - 1])
        sums = node(
            "Reshape", node("MatMul", by_class, np.ones((class_count - 1, 1))), [-1, class_count]
        )
        return sums if start is None else node("Add", sums, start)
    matrix = np.zeros((pairs.size // 2, class_count))
    np.put_along_axis(matrix, pairs.T, signs.T, axis=0)
    if start is None:
        return node("MatMul", values, sign * matrix)
    return node("Gemm", values, sign * matrix, start)
