"""Convert preprocessing steps: here if skl2onnx's graph is wrong or not portable, else with it.

Each step computes in its input's float type, as scikit-learn does.
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    MaxAbsScaler,
    Normalizer,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
)

from runtime.errors import InputError

from ..graph.graph_builder import TEXT, GraphBuilder, Tensor
from ..graph.non_finite_rows import track_finite_inputs
from .categorical_encoders import add_encoder, add_text_imputer
from .skl2onnx_fallback import add_stock_transformer, float_type
from .text_vectorizers import add_term_weights, add_vectorizer


def add_transformer(node: GraphBuilder, step: Any, blocks: list[Tensor]) -> list[Tensor]:
    """Convert `step.transform`. Its input and output are lists of column blocks."""
    if does_nothing(step):
        return blocks
    if isinstance(step, FrozenEstimator):
        return add_transformer(node, step.estimator, blocks)
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            blocks = add_transformer(node, inner, blocks)
        return blocks
    if isinstance(step, ColumnTransformer):
        return _add_by_column(node, step, blocks)
    if isinstance(step, FeatureUnion):
        parts = [(name, inner) for name, inner in step.transformer_list if inner != "drop"]
        return [
            block
            for name, inner in parts
            for block in _weighted(node, step, name, add_transformer(node, inner, blocks))
        ]
    track_finite_inputs(node, step, "transform", blocks)
    if isinstance(step, SelectorMixin):
        return select(node, blocks, step.get_support(indices=True))
    node = node.with_dtype(float_type(blocks))
    if isinstance(step, OneHotEncoder | OrdinalEncoder):
        return add_encoder(node, step, _columns(node, blocks, step))
    if type(step) is SimpleImputer:
        if all(block.dtype != TEXT for block in blocks):
            return _add_imputer(node, step, node.join(blocks))
        return _impute_by_column(node, step, _columns(node, blocks, step))
    if type(step) is Binarizer:  # skl2onnx's graph gives 1 at the threshold itself.
        rows = node.join(blocks)
        return [replace(rows, name=node.cast(node("Greater", rows.name, [float(step.threshold)])))]
    if type(step) is Normalizer:
        return [_add_normalizer(node, step.norm, node.join(blocks))]
    if isinstance(step, CountVectorizer):
        blocks = [add_vectorizer(node, step, node.join(blocks))]
        if not isinstance(step, TfidfVectorizer):
            return blocks
    if isinstance(step, TfidfVectorizer | TfidfTransformer):
        node = node.with_dtype(float_type(blocks))
        weights = add_term_weights(node, step, node.join(blocks))
        return [_add_normalizer(node, step.norm, weights) if step.norm else weights]
    rows = add_stock_transformer(node, step, blocks)
    # skl2onnx ignores `clip` here.
    if isinstance(step, MaxAbsScaler) and getattr(step, "clip", False):
        rows = replace(rows, name=node.with_dtype(rows.dtype)("Clip", rows.name, -1.0, 1.0))
    if isinstance(step, PowerTransformer | QuantileTransformer) or getattr(step, "clip", False):
        # These graphs turn NaN and infinity into numbers. Adding x − x keeps such rows NaN.
        node = node.with_dtype(rows.dtype)
        given = node.join(blocks).name
        rows = replace(rows, name=node("Add", rows.name, node("Sub", given, given)))
    return [rows]


def does_nothing(step: Any) -> bool:
    """Whether a step is the identity at predict time, as samplers such as SMOTE are."""
    is_identity = type(step) is FunctionTransformer and step.func is None
    return step in (None, "passthrough") or is_identity or hasattr(step, "fit_resample")


def _columns(node: GraphBuilder, blocks: list[Tensor], step: Any) -> list[Tensor]:
    return [select(node, blocks, [place])[0] for place in range(step.n_features_in_)]


def _add_normalizer(node: GraphBuilder, norm: str, rows: Tensor) -> Tensor:
    """skl2onnx's graph gives NaN for a row of zeros, and takes no absolute values."""
    if norm == "l2":
        size = node("Sqrt", node("ReduceSum", node("Mul", rows.name, rows.name), [1]))
    else:
        size = node("ReduceSum" if norm == "l1" else "ReduceMax", node("Abs", rows.name), [1])
    never_zero = node("Add", size, node.cast(node("Equal", size, [0.0])))
    return replace(rows, name=node("Div", rows.name, never_zero))


def _impute_by_column(node: GraphBuilder, imputer: Any, columns: list[Tensor]) -> list[Tensor]:
    if imputer.add_indicator:
        raise InputError("SimpleImputer with add_indicator converts only for numbers")
    outputs = []
    for column, fill in zip(columns, imputer.statistics_, strict=True):
        if column.dtype == TEXT:
            outputs.append(add_text_imputer(node, column, imputer.missing_values, fill))
        else:
            alone = copy(imputer)
            alone.statistics_ = np.array([fill], float)
            outputs += _add_imputer(node, alone, node.join([column]))
    return outputs


def _add_by_column(node: GraphBuilder, transformer: Any, blocks: list[Tensor]) -> list[Tensor]:
    """A ColumnTransformer. skl2onnx's converter needs a separate input for each named column."""
    outputs = []
    for name, step, _ in transformer.transformers_:
        columns = transformer._transformer_to_input_indices[name]
        if step == "drop" or not len(columns):
            continue
        parts = add_transformer(node, step, select(node, blocks, columns))
        outputs += _weighted(node, transformer, name, parts)
    return outputs


def _weighted(node: GraphBuilder, union: Any, name: str, parts: list[Tensor]) -> list[Tensor]:
    if (weight := (union.transformer_weights or {}).get(name)) is None:
        return parts
    floats = node.with_dtype(float_type(parts))
    joined = floats.join(parts)
    return [replace(joined, name=floats("Mul", joined.name, [float(weight)]))]


def select(node: GraphBuilder, blocks: list[Tensor], columns: Any) -> list[Tensor]:
    """The columns at these indices, counted across all the blocks."""
    if any(block.shape == (None,) for block in blocks):
        blocks = [node.with_dtype(float_type(blocks)).join(blocks)]
    if len(blocks) == 1:
        [block] = blocks
        return [Tensor(node.take(block.name, columns, axis=1), block.dtype, (len(columns),))]
    places = [(block, column) for block in blocks for column in range(block.shape[0] or 0)]
    return [select(node, [places[column][0]], [places[column][1]])[0] for column in columns]


def _add_imputer(node: GraphBuilder, imputer: Any, rows: Tensor) -> list[Tensor]:
    """A numeric SimpleImputer. ONNX's `Imputer` takes only float32, and only onnxruntime has it."""
    if isinstance(imputer.missing_values, int | float) and not np.isnan(imputer.missing_values):
        is_known = node("Not", node("Equal", rows.name, [float(imputer.missing_values)]))
    else:
        is_known = node("Equal", rows.name, rows.name)
    statistics = imputer.statistics_.astype(float)
    kept = np.flatnonzero(~np.isnan(statistics))  # A column that was always missing is dropped.
    filled = Tensor(node("Where", is_known, rows.name, statistics), rows.dtype, rows.shape)
    outputs = [filled] if len(kept) == len(statistics) else select(node, [filled], kept)
    if imputer.add_indicator and len(imputer.indicator_.features_):
        missing = Tensor(node("Sub", [1.0], node.cast(is_known)), rows.dtype, rows.shape)
        outputs += select(node, [missing], imputer.indicator_.features_)
    return outputs
