"""skl2onnx converters in standard operators: the RBF SVC, and the blur in front of one.

The stock SVC converter emits `SVMClassifier`, whose kernel is a scalar loop and which few engines
load. Here the kernel is one matrix product.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import onnx
from scipy.ndimage import gaussian_filter
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from runtime.errors import InputError
from runtime.preprocess import PIXELS, SIDE, Array

from ..ensemble.members import Blur
from .finishing import OPSET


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
    """A graph of `decision_function`. skl2onnx's own registry is left as it was."""
    converted: onnx.ModelProto = convert_sklearn(
        model,
        name=output_name,
        initial_types=[(input_name, FloatTensorType([None, *shape]))],
        final_types=[(output_name, FloatTensorType([None, len(model.classes_)]))],
        target_opset=OPSET,
        custom_parsers={SVC: _parse, Blur: _parse, Pipeline: _parse_steps},
        custom_conversion_functions={SVC: _convert_svc, Blur: _convert_blur},
        custom_shape_calculators={SVC: _set_shape, Blur: _set_shape},
    )
    return converted


def _parse(scope: Any, model: Any, inputs: list[Any], custom_parsers: Any = None) -> list[Any]:
    """One tensor in and one out, where the stock parser would add labels and a ZipMap."""
    operator = scope.declare_local_operator(type(model), model)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable("result", FloatTensorType()))
    return list(operator.outputs)


def _parse_steps(
    scope: Any, model: Any, inputs: list[Any], custom_parsers: Any = None
) -> list[Any]:
    for _, step in model.steps:
        inputs = _parse(scope, step, inputs)
    return inputs


def _set_shape(operator: Any) -> None:
    model = operator.raw_operator
    operator.outputs[0].type.shape = [None, len(model.classes_) if type(model) is SVC else PIXELS]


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
    # −γ|x − s|² = 2γ x·s − γ|s|² − γ|x|². Centring keeps those terms small, as float32 needs.
    centre = svc.support_vectors.mean(axis=0).astype(np.float32)
    vectors = svc.support_vectors - centre
    rows = node("Sub", operator.inputs[0].full_name, centre)
    cross = node("Gemm", rows, 2 * svc.gamma * vectors.T, -svc.gamma * (vectors**2).sum(axis=1))
    lengths = node("Mul", node("ReduceSum", node("Mul", rows, rows), [1]), [svc.gamma])
    kernel = node("Exp", node("Sub", cross, lengths))
    margins = node("Gemm", kernel, svc.pair_weights, svc.pair_intercepts)

    # A pair's vote starts with its first class, and a negative margin moves it to the second.
    moved = node("Cast", node("Less", margins, [0.0]), to=onnx.TensorProto.FLOAT)
    votes = node("Gemm", moved, -svc.pair_signs, svc.pair_signs.clip(min=0).sum(axis=0))
    sums = node("MatMul", margins, svc.pair_signs)
    tie_break = node("Div", sums, node("Mul", node("Add", node("Abs", sums), [1.0]), [3.0]))
    node("Add", votes, tie_break, output=operator.outputs[0].full_name)


def _convert_blur(scope: Any, operator: Any, container: Any) -> None:
    node = _Nodes(scope, container)
    # The filter is linear and separable, so scipy's effect on the identity is its matrix.
    matrix = gaussian_filter(np.eye(SIDE), operator.raw_operator.sigma, axes=(0,))
    across = node("MatMul", operator.inputs[0].full_name, matrix.T)
    both = node("MatMul", node("Transpose", across, perm=[0, 1, 3, 2]), matrix.T)
    upright = node("Transpose", both, perm=[0, 1, 3, 2])
    node("Reshape", upright, [-1, PIXELS], output=operator.outputs[0].full_name)
