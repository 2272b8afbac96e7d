"""`probability=True`: libsvm's pairwise coupling (Wu, Lin and Weng, 2004).

It minimises pᵀQp over the probabilities p by coordinate descent, and stops a few thousandths short
of the minimum. So the graph unrolls the same iterations. Tensors here are classes × rows, which
keeps every operator's inner loop long.
"""

import numpy as np

from runtime.contract import Array

from ..graph.graph_builder import GraphBuilder
from .svm_parameters import comes_first, pairs_by_class

_MIN_PROBABILITY = 1e-7  # This and the next are libsvm's constants.
_STOPPING_ERROR = 0.005
# On random pairwise probabilities, however extreme, libsvm took at most 2 sweeps for two classes, 4
# for up to six, and 5 for more.
_SWEEPS_FOR_FEW_CLASSES, _MOST_SWEEPS = {2: 2, 3: 4, 4: 5}, 6


def add_coupling(
    node: GraphBuilder, margins: str, slopes: Array, offsets: Array, classes: int
) -> str:
    """Rows × classes, from Platt's pairwise probabilities 1 / (1 + exp(slope·m + offset))."""
    logits = node("Transpose", node("Add", node("Mul", margins, slopes), offsets), perm=[1, 0])
    q_rows, diagonal = _q_matrix(node, logits, classes)
    start = np.full((classes, 1), 1 / classes)
    p = node("Add", node("Mul", diagonal[0], [0.0]), start)
    for _ in range(_SWEEPS_FOR_FEW_CLASSES.get(classes, _MOST_SWEEPS)):
        p = _sweep(node, q_rows, diagonal, p)
    return node("Transpose", p, perm=[1, 0])


def _q_matrix(node: GraphBuilder, logits: str, classes: int) -> tuple[list[str], list[str]]:
    """Q's rows, and its diagonal's entries."""

    def chance(against: str) -> str:
        raw = node("Reciprocal", node("Add", node("Exp", against), [1.0]))
        return node("Clip", raw, _MIN_PROBABILITY, 1 - _MIN_PROBABILITY)

    # Compute both directly, since 1 − p loses small probabilities in float32.
    first, second = chance(logits), chance(node("Neg", logits))
    squares = node("Concat", node("Mul", second, second), node("Mul", first, first), axis=0)
    products = node("Neg", node("Mul", first, second))
    pairs = pairs_by_class(classes)
    losses = np.where(comes_first(classes), pairs, pairs + pairs.size // 2)
    q_rows, diagonal = [], []
    for own in range(classes):
        diagonal.append(node("ReduceSum", node.take(squares, losses[own], axis=0), [0]))
        before = [node.take(products, pairs[own, :own], axis=0)] if own else []
        after = [node.take(products, pairs[own, own:], axis=0)] if own < classes - 1 else []
        q_rows.append(node("Concat", *before, diagonal[own], *after, axis=0))
    return q_rows, diagonal


def _sweep(node: GraphBuilder, q_rows: list[str], diagonal: list[str], p: str) -> str:
    """One sweep of coordinate descent, applied only to the rows that have not converged."""

    def dot(left: str, right: str) -> str:
        return node("ReduceSum", node("Mul", left, right), [0])

    classes = len(q_rows)
    qp = node("Concat", *(dot(q_row, p) for q_row in q_rows), axis=0)
    pqp = dot(p, qp)
    error = node("ReduceMax", node("Abs", node("Sub", qp, pqp)), [0])
    moving = node.cast(node("Greater", error, [_STOPPING_ERROR / classes]))
    # libsvm rescales p after every step. Carrying its total instead gives the same steps.
    total = node("ReduceSum", p, [0])
    for q_row, entry, only_this in zip(q_rows, diagonal, np.eye(classes), strict=True):
        actual, wanted = dot(q_row, p), node("Div", pqp, total)
        step = node("Mul", node("Div", node("Sub", wanted, actual), entry), moving)
        pqp = node("Add", pqp, node("Mul", step, node("Add", wanted, actual)))
        total = node("Add", total, step)
        p = node("Add", p, node("Mul", step, only_this[:, None]))
    return node("Div", p, total)
