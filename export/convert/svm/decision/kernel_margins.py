"""Compute an SVM's margins with matrix products.

ONNX's `SVMClassifier` runs as a scalar loop, and few engines load it. Here the support vectors are
split into blocks, so that the full kernel matrix is never in memory. Splitting the rows instead
would need `Loop`, which OpenCV 4 lacks.
"""

from collections.abc import Callable
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from runtime.contract import Array

from ..graph.graph_builder import GraphBuilder
from .svm_parameters import SvmParameters, comes_first, dense, pairs_by_class

BLOCK_SIZE = 256  # Support vectors per block. Fewer slow down single rows; more only take memory.
_FREE_COLUMNS = 16  # A product with fewer columns takes no less time.
_WORTH_A_BLOCK = 5000  # Wasted multiplications per row and class, from which `_by_class` is faster.

Kernel = Callable[[Array], str]  # Maps support vectors to their rows × vectors kernel tensor.


class _Block(NamedTuple):
    vectors: Array
    weights: Array

    @classmethod
    def of(cls, svm: SvmParameters, chosen: Array, weights: Array, size: int) -> _Block:
        """A block, padded to `size` with zero-weight vectors.

        onnxruntime keeps a buffer for each recurring width, so few distinct widths save memory.
        """
        vectors = dense(svm.vectors[np.resize(chosen, size)])
        return cls(vectors, np.pad(weights, [(0, size - len(chosen)), (0, 0)]))


def add_margins(
    node: GraphBuilder, svm: SvmParameters, rows: str, block_size: int = BLOCK_SIZE
) -> str:
    """Rows × margins."""
    (count, features), margins = svm.vectors.shape, len(svm.intercepts)
    if svm.kernel == "linear":
        node.require_room(features * margins)
        planes, (centre, centred) = svm.hyperplanes(), _centre(node, svm, rows)
        return node("Gemm", centred, planes, svm.intercepts + centre @ planes)

    node.require_room(count * (features + svm.class_count))
    kernel = _rbf(node, svm, rows) if svm.kernel == "rbf" else _dot_product_kernel(node, svm, rows)

    # A vector counts only in its own class's pairs, so with many classes most weights are 0.
    wasted = count / svm.class_count * (margins - _FREE_COLUMNS)
    if wasted >= _WORTH_A_BLOCK:
        return _by_class(node, svm, kernel, block_size // 2)
    # Interleaving the vectors mixes the weights' signs, which keeps partial sums small for float32.
    stride = ceil(count / block_size)
    groups = [np.arange(first, count, stride) for first in range(stride)]
    blocks = [_Block.of(svm, group, svm.weights(group), len(groups[0])) for group in groups]
    total = _weighted_sum(node, kernel, blocks, svm.intercepts)
    return node("Reshape", total, [-1, 1]) if margins == 1 else total


def _weighted_sum(node: GraphBuilder, kernel: Kernel, blocks: list[_Block], *start: Array) -> str:
    """Sum kernel × weights over the blocks, as a binary tree so that few sums are live at once.

    A single margin is computed as 1 × rows, since a one-column product is as slow as a 16-column
    one.
    """
    if half := len(blocks) // 2:
        left = _weighted_sum(node, kernel, blocks[:half], *start)
        return node("Add", left, _weighted_sum(node, kernel, blocks[half:]))
    [(vectors, weights)] = blocks
    if weights.shape[1] == 1:
        return node("Gemm", weights.T, kernel(vectors), *start, transB=1)
    return node("Gemm", kernel(vectors), weights, *start)


def _by_class(node: GraphBuilder, svm: SvmParameters, kernel: Kernel, block_size: int) -> str:
    """Sum each class's vectors separately, then add the two classes' terms of each margin."""
    pairs, halves = pairs_by_class(svm.class_count), []
    for owner, intercepts in enumerate(svm.intercepts[pairs] * comes_first(svm.class_count)):
        own = np.flatnonzero(svm.owners == owner)
        blocks = [
            _Block.of(svm, run, svm.coefficients[:, run].T, 2 ** ceil(log2(len(run) or 1)))
            for run in np.split(own, range(block_size, len(own), block_size))
        ]
        halves.append(_weighted_sum(node, kernel, blocks, intercepts))
    # Gathering whole rows is several times as fast as gathering columns.
    stacked = node("Transpose", node("Concat", *halves, axis=1), perm=[1, 0])
    places = np.argsort(pairs, axis=None).reshape(-1, 2)
    both = [node("Gather", stacked, side, axis=0) for side in places.T]
    return node("Transpose", node("Add", *both), perm=[1, 0])


def _centre(node: GraphBuilder, svm: SvmParameters, rows: str) -> tuple[Array, str]:
    """The support vectors' mean, and the rows minus it. Centring limits float32 cancellation."""
    centre = np.asarray(svm.vectors.mean(axis=0)).ravel().astype(node.dtype)
    return centre, node("Sub", rows, centre)


def _rbf(node: GraphBuilder, svm: SvmParameters, rows: str) -> Kernel:
    """exp(−γ|x − s|²), as exp(2γ x·s − γ|s|² − γ|x|²)."""
    centre, centred = _centre(node, svm, rows)
    # With |x|² as one more feature, one product gives the whole exponent.
    lengths = node("ReduceSum", node("Mul", centred, centred), [1])
    extended = node("Concat", centred, lengths, axis=1)

    def kernel(vectors: Array) -> str:
        vectors = vectors - centre
        factors = svm.gamma * np.vstack([2 * vectors.T, -np.ones(len(vectors))])
        return node("Exp", node("Gemm", extended, factors, -svm.gamma * (vectors**2).sum(axis=1)))

    return kernel


def _dot_product_kernel(node: GraphBuilder, svm: SvmParameters, rows: str) -> Kernel:
    """The polynomial or sigmoid kernel: a power or the tanh of γ x·s + coef0."""

    def kernel(vectors: Array) -> str:
        start = [np.full(len(vectors), svm.coef0)] if svm.coef0 else []
        products = node("Gemm", rows, svm.gamma * vectors.T, *start)
        if svm.kernel == "sigmoid":
            return node("Tanh", products)
        return _power(node, products, svm.degree)

    return kernel


def _power(node: GraphBuilder, base: str, degree: int) -> str:
    """Exponentiation by squaring, since `Pow` is fast only for squares and cubes."""
    if degree == 1:
        return base
    if degree == 3:
        return node("Pow", base, 3.0)
    root = _power(node, base, degree // 2)
    square = node("Mul", root, root)
    return node("Mul", square, base) if degree % 2 else square
