"""An SVM's margins, by matrix products.

The stock `SVMClassifier` is a scalar loop, and few engines load it. The support vectors are taken
in blocks, so that a batch never holds its kernel with all of them at once. Taking the rows in turn
instead would need `Loop`, which OpenCV 4 lacks.
"""

from collections.abc import Callable
from functools import cache
from math import ceil

import numpy as np

from runtime.contract import Array

from .nodes import Nodes
from .parameters import Parameters, comes_first, dense, pairs_by_class

BLOCK_SIZE = 256  # Support vectors. Fewer would slow a lone row, and more take memory for nothing.
_FREE_COLUMNS = 16  # A product with fewer columns takes no less time.
_WORTH_A_BLOCK = 5000  # Multiplications by zero in a row, at which a class gets its own blocks.

Kernel = Callable[[Array], str]  # From some support vectors to the tensor of rows × those.


def add_margins(node: Nodes, svm: Parameters, rows: str, block_size: int = BLOCK_SIZE) -> str:
    """Rows × margins."""
    (count, features), margins = svm.vectors.shape, len(svm.intercepts)
    if svm.kernel == "linear":
        node.require_room(features * margins)
        planes, (centre, centred) = svm.hyperplanes(), _centre(node, svm, rows)
        return node("Gemm", centred, planes, svm.intercepts + centre @ planes)

    node.require_room(count * (features + svm.class_count))
    kernel = _rbf(node, svm, rows) if svm.kernel == "rbf" else _of_products(node, svm, rows)

    def weighted_sum(chosen: Array, weights: Array, *start: Array) -> str:
        if len(chosen) <= block_size:
            block = kernel(dense(svm.vectors[chosen]))
            if margins == 1:  # 1 × rows, since a product with one column is as slow as with 16.
                return node("Gemm", weights.T, block, *start, transB=1)
            return node("Gemm", block, weights, *start)
        # Dealing the vectors out mixes the weights' signs, which keeps sums small for float32.
        # And in whatever order an engine walks a tree of sums, few of them wait in memory.
        blocks = ceil(len(chosen) / block_size)
        left = np.arange(len(chosen)) % blocks < blocks // 2
        return node(
            "Add",
            weighted_sum(chosen[left], weights[left], *start),
            weighted_sum(chosen[~left], weights[~left]),
        )

    # A vector weighs only in the pairs of its own class, so with many classes most weights are 0.
    wasted = count / svm.class_count * (margins - _FREE_COLUMNS)
    if wasted < _WORTH_A_BLOCK:
        total = weighted_sum(np.arange(count), svm.weights(np.arange(count)), svm.intercepts)
        return node("Reshape", total, [-1, 1]) if margins == 1 else total
    pairs, first = pairs_by_class(svm.class_count), comes_first(svm.class_count)
    halves = []
    for owner, intercepts in enumerate(svm.intercepts[pairs] * first):
        own = np.flatnonzero(svm.owners == owner)
        halves.append(weighted_sum(own, svm.coefficients[:, own].T, intercepts))
    # Gathering whole rows is several times as fast as gathering columns.
    stacked = node("Transpose", node("Concat", *halves, axis=1), perm=[1, 0])
    places = np.argsort(pairs, axis=None).reshape(margins, 2)
    both = [node("Gather", stacked, side, axis=0) for side in places.T]
    return node("Transpose", node("Add", *both), perm=[1, 0])


def _centre(node: Nodes, svm: Parameters, rows: str) -> tuple[Array, str]:
    """The vectors' mean, and the rows less that: it keeps products small, as float32 needs."""
    centre = np.asarray(svm.vectors.mean(axis=0)).ravel().astype(node.dtype)
    return centre, node("Sub", rows, centre)


def _rbf(node: Nodes, svm: Parameters, rows: str) -> Kernel:
    """exp(−γ|x − s|²), as exp(2γ x·s − γ|s|² − γ|x|²)."""
    centre, rows = _centre(node, svm, rows)

    @cache
    def lengths() -> str:
        return node("Mul", node("ReduceSum", node("Mul", rows, rows), [1]), [svm.gamma])

    def kernel(vectors: Array) -> str:
        vectors = vectors - centre
        cross = node("Gemm", rows, 2 * svm.gamma * vectors.T, -svm.gamma * (vectors**2).sum(axis=1))
        return node("Exp", node("Sub", cross, lengths()))

    return kernel


def _of_products(node: Nodes, svm: Parameters, rows: str) -> Kernel:
    """γ x·s + coef0, raised to the degree or under tanh."""

    def kernel(vectors: Array) -> str:
        start = [np.full(len(vectors), svm.coef0)] if svm.coef0 else []
        products = node("Gemm", rows, svm.gamma * vectors.T, *start)
        if svm.kernel == "sigmoid":
            return node("Tanh", products)
        return _power(node, products, svm.degree)

    return kernel


def _power(node: Nodes, base: str, degree: int) -> str:
    """By squaring, since `Pow` is fast only for squares and cubes."""
    if degree == 1:
        return base
    if degree == 3:
        return node("Pow", base, 3.0)
    root = _power(node, base, degree // 2)
    square = node("Mul", root, root)
    return node("Mul", square, base) if degree % 2 else square
