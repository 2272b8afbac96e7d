"""Convert a step with skl2onnx's own ("stock") converter, and inline the resulting graph."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from onnx.inliner import inline_local_functions
from skl2onnx import convert_sklearn
from skl2onnx.common.exceptions import MissingShapeCalculator
from sklearn.base import is_classifier
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.preprocessing import QuantileTransformer

from runtime.errors import InputError

from ...finishing import OPSET
from ..graph.graph_builder import FLOAT32, FLOAT64, TEXT, GraphBuilder, Tensor
from ..graph.non_finite_rows import track_finite_inputs
from ..graph.output_tensors import AddModel, Outputs, label_array, two_class_scores
from ..graph.skl2onnx_adapter import open_session, operator_inputs, tensor_of, type_of
from .tree_missing_values import with_finite_thresholds

_MOST_QUANTILES = 400


def float_type(blocks: list[Tensor]) -> np.dtype[Any]:
    """The float type to compute in: float32, unless a block holds another numeric type."""
    needs_more = any(block.dtype not in (FLOAT32, TEXT) for block in blocks)
    return FLOAT64 if needs_more else FLOAT32


def add_stock_transformer(node: GraphBuilder, step: Any, blocks: list[Tensor]) -> Tensor:
    """What `step.transform` gives."""
    if isinstance(step, QuantileTransformer) and step.quantiles_.size > _MOST_QUANTILES:
        raise InputError(
            f"QuantileTransformer has {step.quantiles_.size:,} quantiles over all its columns, "
            f"and skl2onnx takes minutes for over {_MOST_QUANTILES}: lower n_quantiles"
        )
    return _add_stock(node, step, blocks)[0]


def add_stock_model(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel, kinds: list[type]
) -> Outputs:
    """Convert an estimator. Its members of the given `kinds` go to `add_member`."""

    track_finite_inputs(node, model, "predict", blocks)
    model = with_finite_thresholds(model)

    def convert_member(scope: Any, operator: Any, container: Any) -> None:
        inner = GraphBuilder(scope, container, node.dtype, node.svms)
        member = operator.raw_operator
        answers = add_member(inner, member, operator_inputs(operator))
        if is_classifier(member):
            raw = container.get_options(member, {"raw_scores": False}, fail=False)["raw_scores"]
            label = inner("Reshape", answers.label, [-1])
            outputs = [label, _second_output(inner, member, answers, raw)]
        else:
            outputs = [answers.label]
        for name, variable in zip(outputs, operator.outputs, strict=True):
            wanted = variable.type.to_onnx_type().tensor_type.elem_type
            inner("Cast", name, to=wanted, output=variable.full_name)

    def convert(**options: bool) -> list[Tensor]:
        return _add_stock(
            node,
            model,
            blocks,
            options={id(model): options} if options else None,
            custom_conversion_functions=dict.fromkeys(kinds, convert_member),
            custom_shape_calculators=dict.fromkeys(kinds, _set_member_shapes),
        )

    def column(values: str) -> str:
        return node("Reshape", values, [-1, 1])

    if not is_classifier(model):
        values = convert()[0].name
        return Outputs(
            node.cast(values if isinstance(model, MultiOutputRegressor) else column(values))
        )

    label, second, *_ = convert(zipmap=False)
    if isinstance(model, MultiOutputClassifier):
        return Outputs(label.name)
    answers = Outputs(node.cast(column(label.name), label_array(model.classes_).dtype))
    if hasattr(model, "predict_proba"):
        answers = replace(answers, probabilities=node.cast(second.name))
    if hasattr(model, "decision_function"):
        with suppress(InputError):  # Missing scores are an error only if they are used.
            scores = node.cast(convert(zipmap=False, raw_scores=True)[1].name)
            if len(model.classes_) == 2:
                scores = node.take(scores, [1], axis=1)
            answers = replace(answers, scores=scores)
    return answers


def _second_output(node: GraphBuilder, member: Any, answers: Outputs, raw: bool) -> str:
    """What stock wrappers expect beside a label: a probability or a score for each class."""
    if answers.probabilities and not (raw and answers.scores):
        return answers.probabilities
    assert answers.scores
    return two_class_scores(node, answers.scores) if len(member.classes_) == 2 else answers.scores


def _set_member_shapes(operator: Any) -> None:
    member = operator.raw_operator
    if is_classifier(member):
        operator.outputs[0].type.shape = [None]
        operator.outputs[1].type.shape = [None, len(member.classes_)]
    else:
        operator.outputs[0].type.shape = [None, 1]


def _add_stock(
    node: GraphBuilder, model: Any, blocks: list[Tensor], **settings: Any
) -> list[Tensor]:
    """Convert in the blocks' own float type if onnxruntime can run that, or else in float32."""
    if len({block.dtype == TEXT for block in blocks}) > 1:
        raise InputError(
            f"{type(model).__name__} converts only for numbers or only for text: "
            "put a ColumnTransformer in front of it"
        )
    for dtype in dict.fromkeys([float_type(blocks), FLOAT32]):
        inputs = [_as_one(node.with_dtype(dtype), model, blocks)]
        try:
            converted = convert_sklearn(
                model,
                name="stock",
                initial_types=[(f"x{place}", type_of(each)) for place, each in enumerate(inputs)],
                target_opset=OPSET,
                black_op={"Scaler"},
                **settings,
            )
            converted = inline_local_functions(converted, convert_version=True)
            open_session(converted)
            if converted.functions:
                raise NotImplementedError("its graph calls functions that cannot be inlined")
        except InputError:
            raise
        except Exception as error:  # skl2onnx's errors share no narrower base.
            failure = error
        else:
            names = node.inline(converted, [each.name for each in inputs])
            return list(map(tensor_of, names, converted.graph.output, strict=True))
    cause = str(failure).strip().split("\n")[0]
    if isinstance(failure, MissingShapeCalculator):
        cause = "it has no converter for that, or for a part of it"
    raise InputError(f"skl2onnx cannot convert {type(model).__name__}: {cause}") from failure


def _as_one(node: GraphBuilder, model: Any, blocks: list[Tensor]) -> Tensor:
    rows = node.join(blocks)
    if rows.shape == (None,):
        return replace(rows, shape=(getattr(model, "n_features_in_", None),))
    return rows
