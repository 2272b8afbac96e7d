"""Convert a model in float32, check it, and fall back to float64 if the check fails."""

from dataclasses import asdict
from typing import Any

import numpy as np
import onnx
from sklearn.base import BaseEstimator, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from runtime.contract import Array
from runtime.errors import CheckError, InputError

from .decision.svm_parameters import KERNEL_SVMS, SVMS, SvmParameters
from .graph.graph_builder import FLOAT32, FLOAT64, GraphBuilder, Tensor
from .graph.non_finite_rows import guard_outputs
from .graph.output_tensors import METHODS, label_array
from .graph.skl2onnx_adapter import write_clean_graph
from .parity.failure_diagnosis import find_faulty_step
from .parity.input_sample import Sample, take
from .parity.parity_check import (
    KernelMarginCheck,
    LinearMarginCheck,
    check_model,
    margin_check_for,
    sklearn_outputs,
)
from .parity.probe_rows import probe_rows
from .steps.estimator_dispatch import add_model


def convert(model: Any, rows: Any) -> onnx.ModelProto:
    """See `convert_svm`."""
    _require_fitted(model)
    sample = Sample.of(rows)
    _require_same_columns(model, sample)
    sklearn_outputs(
        model, take(sample.rows, slice(1))
    )  # Refuses a sample that the model cannot take.
    trials = {"the sample": sample}
    if not isinstance(model, SVMS) and (probes := probe_rows(model, sample)):
        trials["rows made up from the sample"] = probes
    references: dict[int, KernelMarginCheck | LinearMarginCheck] = {}
    for dtype, widened in _attempts(sample):
        graph, svms = _write(model, sample, dtype, widened)
        if not svms:
            kinds = ", ".join(kind.__name__ for kind in SVMS)
            raise InputError(f"{type(model).__name__} holds none of {kinds}: use skl2onnx itself")
        for svm in svms:
            if id(svm) not in references:
                references[id(svm)] = margin_check_for(svm, model, sample)
        margins, failed_rows = list(references.values()), None
        failure = next(filter(None, (each.check(dtype) for each in margins)), None)
        for place, tried in trials.items():
            tried = tried.widened() if widened else tried
            if not failure and (
                fault := check_model(graph, model, tried, margins, dtype == FLOAT32)
            ):
                failure, failed_rows = f"{fault}, on {place}", next(tried.batches())
        if not failure:
            return graph
    if failed_rows is not None and (step := find_faulty_step(model, failed_rows)):
        failure = f"{failure}. The first step that disagrees is {step}"
    raise CheckError(f"no graph agrees with {type(model).__name__}, even in float64: {failure}")


def _attempts(sample: Sample) -> list[tuple[np.dtype[Any], bool]]:
    """The precisions to try: the SVMs' dtype, and whether the preprocessing uses float64 too."""
    attempts: list[tuple[np.dtype[Any], bool]] = [(FLOAT32, False), (FLOAT64, False)]
    if any(tensor.dtype == FLOAT32 for tensor in sample.inputs):
        attempts.append((FLOAT64, True))
    return attempts


def _write(
    model: Any, sample: Sample, dtype: np.dtype[Any], widened: bool
) -> tuple[onnx.ModelProto, list[Any]]:
    def write(node: GraphBuilder, blocks: list[Tensor]) -> dict[str, str]:
        if widened:
            blocks = [node.join([block]) if block.dtype == FLOAT32 else block for block in blocks]
        answers = asdict(
            guard_outputs(node, add_model(node, model, blocks), _classes_of(model, outputs[0]))
        )
        for output in outputs:
            if answers[output.name] is None:
                method = METHODS[output.name]
                raise InputError(f"the {method} of {type(model).__name__} does not convert")
            if not output.shape:
                answers[output.name] = node("Reshape", answers[output.name], [-1])
        return answers

    outputs = []
    for name, answer in sklearn_outputs(model, take(sample.rows, slice(1))).items():
        is_class = name == "label" and not is_regressor(model)
        outputs.append(Tensor(name, answer.dtype if is_class else dtype, answer.shape[1:]))
    return write_clean_graph(write, sample.inputs, outputs, dtype)


def _without_fixed_threshold(model: Any) -> Any:
    """The final estimator, unwrapping a FixedThresholdClassifier, which may itself be unfitted."""
    if isinstance(model, Pipeline):
        return _without_fixed_threshold(model[-1])
    if isinstance(model, FixedThresholdClassifier):
        return getattr(model, "estimator_", model.estimator)
    return model


def _classes_of(model: Any, label: Tensor) -> Array | None:
    """The labels that the model can predict. None for a regressor."""
    if is_regressor(model):
        return None
    # The default is OneClassSVM's.
    classes = getattr(_without_fixed_threshold(model), "classes_", [-1, 1])
    return label_array(np.hstack(list(classes))).astype(label.dtype)


def _require_fitted(model: Any) -> None:
    name = model.__name__ if isinstance(model, type) else type(model).__name__
    if not isinstance(model, BaseEstimator):
        raise InputError(f"the model must be a fitted scikit-learn estimator, not {name}")
    try:
        check_is_fitted(_without_fixed_threshold(model))
    except NotFittedError as error:
        raise InputError(f"{name} is not fitted: call its fit first") from error
    if not hasattr(model, "predict"):
        raise InputError(f"{name} has no predict; a search needs refit=True")
    if isinstance(model, KERNEL_SVMS):
        SvmParameters.of(model)  # Report a precomputed kernel before the sample's width fails.


def _require_same_columns(model: Any, sample: Sample) -> None:
    """A ColumnTransformer finds columns by name, but the graph finds them by position."""
    fitted = list(getattr(model, "feature_names_in_", []))
    if fitted and list(getattr(sample.rows, "columns", fitted)) != fitted:
        raise InputError(f"the sample's columns must be those of the fit, in order: {fitted}")
