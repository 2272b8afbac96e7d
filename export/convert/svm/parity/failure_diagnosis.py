"""After a failed parity check, find the first step that disagrees and the option at fault."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier, VotingClassifier, VotingRegressor
from sklearn.pipeline import FeatureUnion, Pipeline

from ..decision.svm_parameters import dense
from ..graph.graph_builder import FLOAT64, GraphBuilder, Tensor
from ..graph.output_tensors import METHODS
from ..graph.skl2onnx_adapter import open_session, write_clean_graph
from ..steps.estimator_dispatch import add_model
from ..steps.transformer_dispatch import add_transformer, does_nothing
from .input_sample import Sample, take
from .parity_check import TOLERANCE


def find_faulty_step(model: Any, rows: Any) -> str | None:
    """Describe the first faulty step, or return None if each agrees when converted alone."""
    with suppress(Exception):  # Best effort: the caller raises its error either way.
        for step, given, is_transformer in _steps(model, rows, is_transformer=False):
            if (wrong := _wrong_rows(step, given, is_transformer)).any():
                return _describe(step, take(given, np.flatnonzero(wrong)), is_transformer)
    return None


def _steps(model: Any, rows: Any, is_transformer: bool) -> Iterator[tuple[Any, Any, bool]]:
    """Each step with its input rows, in execution order. A wrapper follows its members."""
    model = getattr(model, "best_estimator_", model)
    if does_nothing(model) or model == "drop":
        return
    if isinstance(model, Pipeline):
        *firsts, last = (step for _, step in model.steps)
        for step in firsts:
            yield from _steps(step, rows, is_transformer=True)
            rows = rows if does_nothing(step) else step.transform(deepcopy(rows))
        yield from _steps(last, rows, is_transformer)
        return
    if isinstance(model, ColumnTransformer):
        for name, step, columns in model.transformers_:
            if places := list(model._transformer_to_input_indices[name]):
                chosen = take(rows, (slice(None), places[0] if np.isscalar(columns) else places))
                yield from _steps(step, chosen, is_transformer=True)
    elif isinstance(model, FeatureUnion):
        for _, step in model.transformer_list:
            yield from _steps(step, rows, is_transformer=True)
    elif isinstance(model, VotingClassifier | VotingRegressor | StackingClassifier):
        for member in model.estimators_:
            yield from _steps(member, rows, is_transformer=False)
    elif hasattr(model, "calibrated_classifiers_"):
        yield from _steps(model.calibrated_classifiers_[0].estimator, rows, is_transformer=False)
    yield model, rows, is_transformer


def _wrong_rows(step: Any, rows: Any, is_transformer: bool) -> Any:
    """The rows where the step's own graph disagrees: in probabilities, else scores, else labels."""
    output = next((name for name in reversed(METHODS) if hasattr(step, METHODS[name])), "")
    method = "transform" if is_transformer else METHODS[output]
    expected = dense(getattr(step, method)(deepcopy(rows)))
    if expected.dtype.kind not in "fiub":
        return np.zeros(len(expected), bool)
    expected, sample = expected.reshape(len(expected), -1).astype(float), Sample.of(rows)

    def write(node: GraphBuilder, blocks: list[Tensor]) -> dict[str, str]:
        if is_transformer:
            return {"out": node.cast(node.join(add_transformer(node, step, blocks)).name)}
        return {"out": node.cast(getattr(add_model(node, step, blocks), output))}

    graph, _ = write_clean_graph(write, sample.inputs, [Tensor("out", FLOAT64, (None,))], FLOAT64)
    [actual] = open_session(graph).run(None, sample.feeds(sample.rows, graph))
    allowed = TOLERANCE * np.nan_to_num(np.abs(expected)).mean()
    return ~np.isclose(actual, expected, TOLERANCE, allowed, equal_nan=True).all(axis=1)


def _describe(step: Any, rows: Any, is_transformer: bool) -> str:
    """Name the step, and any option whose reset to its default makes the step agree."""
    name = type(step).__name__
    for option, parameter in inspect.signature(type(step)).parameters.items():
        with suppress(Exception):  # Not every option can be changed after the fit.
            value, plain = getattr(step, option), deepcopy(step)
            for holder in (plain, getattr(plain, "_tfidf", plain)):  # A vectorizer keeps a copy.
                setattr(holder, option, parameter.default)
            if value != parameter.default and not _wrong_rows(plain, rows, is_transformer).any():
                return f"{name}, with {option}={value!r}"
    with suppress(TypeError, ValueError):
        if np.isnan(dense(rows).astype(float)).any(axis=1).all():
            return f"{name}, on rows with missing values"
    return name
