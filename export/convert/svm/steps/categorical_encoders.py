"""Categorical encoders for numbers and text, and the imputer for text.

skl2onnx's converters truncate a fraction to a known category, and lose NaN when it is a category.
"""

from copy import copy
from typing import Any

import numpy as np
from sklearn.preprocessing import OneHotEncoder

from runtime.contract import Array

from ..decision.svm_parameters import dense
from ..graph.graph_builder import TEXT, GraphBuilder, Tensor


def add_encoder(node: GraphBuilder, encoder: Any, columns: list[Tensor]) -> list[Tensor]:
    """A OneHotEncoder or an OrdinalEncoder, as a lookup table for each column."""
    encoder = copy(encoder)
    vars(encoder).pop("feature_names_in_", None)
    widths = encoder._n_features_outs if isinstance(encoder, OneHotEncoder) else [1] * len(columns)
    ends, outputs = np.cumsum(widths), []
    for place, column in enumerate(columns):
        if widths[place]:
            table = _encodings(encoder, place)[:, ends[place] - widths[place] : ends[place]]
            row = _category_index(node, column, encoder.categories_[place])
            looked_up = node("Gather", table.astype(float), row, axis=0)
            shape = (widths[place],)
            outputs.append(Tensor(node("Reshape", looked_up, [-1, *shape]), node.dtype, shape))
    return outputs


def add_text_imputer(node: GraphBuilder, column: Tensor, missing: Any, fill: Any) -> Tensor:
    """Fill in missing text. onnxruntime converts with `str`, so NaN arrives as "nan"."""
    # pd.NA covers all.
    spellings = ["<NA>", "nan", "None"] if str(missing) == "<NA>" else [missing]
    place = _category_index(node, column, np.array(spellings, object))
    is_known = node("Equal", place, [len(spellings)])
    filled = node("Where", is_known, column.name, node.constant(np.array([str(fill)], TEXT)))
    return Tensor(filled, TEXT, column.shape)


def _encodings(encoder: Any, place: int) -> Array:
    """The encoder's output for each category of one column, and last for an unknown category."""
    categories = encoder.categories_[place]
    is_text = any(each.dtype.kind in "OUS" for each in encoder.categories_)
    usual = np.array([each[0] for each in encoder.categories_], object if is_text else float)
    rows = np.tile(usual, (len(categories) + 1, 1))
    rows[:-1, place] = categories
    if isinstance(categories[0], str):
        rows[-1, place] = "?" + max(map(str, categories), key=len)
    else:
        rows[-1, place] = np.nanmax(np.array([0, *categories], float)) + 1
    if encoder.handle_unknown == "error":  # A graph cannot raise, so it gives NaN.
        return np.pad(
            dense(encoder.transform(rows[:-1])).astype(float),
            [(0, 1), (0, 0)],
            constant_values=np.nan,
        )
    return dense(encoder.transform(rows))


def _category_index(node: GraphBuilder, column: Tensor, categories: Array) -> str:
    """Rows × 1: each value's index in `categories`, or their length if it is unknown."""
    if column.dtype == TEXT:
        places = {str(category): place for place, category in enumerate(categories)}
        return node(
            "LabelEncoder",
            column.name,
            domain="ai.onnx.ml",
            keys_strings=list(places),
            values_int64s=list(places.values()),
            default_int64=len(categories),
        )
    values, numbers = node.join([column]).name, np.array(categories.tolist(), float)
    is_missing = node("Sub", [1.0], node.cast(node("Equal", values, values)))
    matches = node(
        "Add",
        node.cast(node("Equal", values, np.append(numbers, np.nan))),
        node("Mul", is_missing, np.append(np.isnan(numbers), 0.0)),
    )
    # The extra last column wins the argmax only if no category matches.
    return node("ArgMax", node("Add", matches, np.append(np.zeros(len(numbers)), 0.5)), axis=1)
