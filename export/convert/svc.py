"""skl2onnx converters in standard operators: the RBF SVC, and the blur in front of one.

The stock SVC converter emits `SVMClassifier`, whose kernel is a scalar loop and which few engines
load. Here the kernel is one matrix product.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import onnx
from scipy.ndimage import gaussian_filter
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from runtime.contract import SIDE, Array
from runtime.errors import InputError

from .finishing import OPSET

# Detail that the blur weakens more than this adds no more to a squared distance than rounding does.
_LEAST_GAIN = 1e-3
_USUAL_GAMMA = 2  # A larger one magnifies distances, so more detail is kept for it.


@dataclass(frozen=True)
class SvcParameters:
    """A fitted SVC, rearranged so that each step of `decision_function` is a matrix product."""

    gamma: float
    support_vectors: Array
    pair_weights: Array  # Support vectors × pairs of classes.
    pair_intercepts: Array
    pair_signs: Array  # Pairs × classes: 1 for a pair's first class and −1 for its second.

    @classmethod
    def of(cls, svc: SVC) -> "SvcParameters":
        classes = len(svc.classes_)
        if svc.kernel != "rbf" or svc.decision_function_shape != "ovr" or classes < 3:
            raise InputError("only a one-vs-rest RBF SVC of three or more classes converts")
        owner = np.repeat(np.arange(classes), svc.n_support_)
        pairs = list(combinations(range(classes), 2))
        weights, signs = np.zeros((len(owner), len(pairs))), np.zeros((len(pairs), classes))
        for pair, (first, second) in enumerate(pairs):
            # libsvm gives a vector one coefficient for each class other than its own.
            weights[owner == first, pair] = svc.dual_coef_[second - 1, owner == first]
            weights[owner == second, pair] = svc.dual_coef_[first, owner == second]
            signs[pair, [first, second]] = 1, -1
        return cls(float(svc._gamma), svc.support_vectors_, weights, svc.intercept_, signs)


def convert_svc(
    model: SVC | Pipeline, input_name: str, shape: tuple[int, ...], output_name: str
) -> onnx.ModelProto:
    """A graph of `decision_function`, for an SVC or for a pipeline of a `Blur` and an SVC.

    skl2onnx's own registry is left as it was.
    """
    converted: onnx.ModelProto = convert_sklearn(
        model,
        name=output_name,
        initial_types=[(input_name, FloatTensorType([None, *shape]))],
        target_opset=OPSET,
        custom_parsers=dict.fromkeys([SVC, Pipeline], partial(_parse, output_name)),
        custom_conversion_functions={SVC: _convert_svc, Pipeline: _convert_blurred_svc},
        custom_shape_calculators={SVC: _set_shape, Pipeline: _set_shape},
    )
    return converted


def _parse(
    output: str, scope: Any, model: Any, inputs: list[Any], custom_parsers: Any = None
) -> list[Any]:
    """One tensor in and one out, where the stock parser would add labels and a ZipMap."""
    operator = scope.declare_local_operator(type(model), model)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable(output, FloatTensorType()))
    return list(operator.outputs)


def _set_shape(operator: Any) -> None:
    operator.outputs[0].type.shape = [None, len(operator.raw_operator.classes_)]


class _Nodes:
    """Adds nodes to skl2onnx's container. An array among a node's inputs becomes an initializer."""

    def __init__(self, scope: Any, container: Any) -> None:
        self._scope, self._container = scope, container

    def __call__(self, op: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or self._scope.get_unique_variable_name(op.lower())
        name = self._scope.get_unique_operator_name(op)
        self._container.add_node(op, names, [output], name=name, op_version=OPSET, **attributes)
        return output

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        name: str = self._scope.get_unique_variable_name("constant")
        tensor = onnx.numpy_helper.from_array(array, name)
        self._container.add_initializer(name, tensor.data_type, array.shape, tensor)
        return name


def _convert_svc(scope: Any, operator: Any, container: Any) -> None:
    svc, node = SvcParameters.of(operator.raw_operator), _Nodes(scope, container)
    _add_scores(node, svc, operator.inputs[0].full_name, operator.outputs[0].full_name)


def _convert_blurred_svc(scope: Any, operator: Any, container: Any) -> None:
    """Distances are the same in any orthonormal basis, so take the one that the blur shrinks."""
    blur, fitted = operator.raw_operator
    svc, node = SvcParameters.of(fitted), _Nodes(scope, container)
    # The filter is linear and separable, so scipy's effect on the identity is its matrix.
    matrix = gaussian_filter(np.eye(SIDE), blur.sigma, axes=(0,))
    basis, gains, _ = np.linalg.svd(matrix)
    least = _LEAST_GAIN * min(_USUAL_GAMMA / svc.gamma, 1)
    basis, gains = basis[:, gains > least], gains[gains > least]
    shrink, kept = basis.T @ matrix, np.flatnonzero(np.outer(gains, gains) > least)
    planes = node("MatMul", shrink, node("MatMul", operator.inputs[0].full_name, shrink.T))
    rows = node("Gather", node("Flatten", planes), kept, axis=1)
    shrunk = replace(svc, support_vectors=svc.support_vectors @ np.kron(basis, basis)[:, kept])
    _add_scores(node, shrunk, rows, operator.outputs[0].full_name)


def _add_scores(node: _Nodes, svc: SvcParameters, rows: str, output: str) -> None:
    # −γ|x − s|² = 2γ x·s − γ|s|² − γ|x|². Centring keeps those terms small, as float32 needs.
    centre = svc.support_vectors.mean(axis=0).astype(np.float32)
    vectors, rows = svc.support_vectors - centre, node("Sub", rows, centre)
    cross = node("Gemm", rows, 2 * svc.gamma * vectors.T, -svc.gamma * (vectors**2).sum(axis=1))
    lengths = node("Mul", node("ReduceSum", node("Mul", rows, rows), [1]), [svc.gamma])
    kernel = node("Exp", node("Sub", cross, lengths))
    margins = node("Gemm", kernel, svc.pair_weights, svc.pair_intercepts)

    # A pair's vote starts with its first class, and a negative margin moves it to the second.
    moved = node("Cast", node("Less", margins, [0.0]), to=onnx.TensorProto.FLOAT)
    votes = node("Gemm", moved, -svc.pair_signs, svc.pair_signs.clip(min=0).sum(axis=0))
    tie_break = node("Softsign", node("MatMul", margins, svc.pair_signs))
    node("Gemm", tie_break, np.eye(svc.pair_signs.shape[1]) / 3, votes, output=output)
