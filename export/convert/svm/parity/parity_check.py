"""Compare graphs with scikit-learn: first each SVM's margins, then the whole model.

Each check returns a description of the failure, or None.
"""

from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from sklearn.base import is_classifier, is_regressor

from runtime.contract import Array
from runtime.errors import InputError

from ..decision.kernel_margins import add_margins
from ..decision.svm_parameters import LINEAR_SVMS, SvmParameters, dense
from ..graph.graph_builder import FLOAT32, GraphBuilder, Tensor
from ..graph.output_tensors import METHODS, label_array
from ..graph.skl2onnx_adapter import open_session, write_graph
from .input_sample import Sample, batches, take

TOLERANCE = 3e-4  # Relative to a value's magnitude plus the typical magnitude of such values.

_PROBES, _PROBE_CELLS = 128, 2_000_000
# How far probe rows move from a support vector, in vector spacings.
_NEAR, _FAR = (0.03, 0.3, 1.0), 5.0
_MOST_TIES = 0.005  # The largest share of rows whose output may depend on float32's rounding.
_PERTURBATIONS = 32


class KernelMarginCheck:
    """Checks one SVM's margins on its support vectors, and on probe rows near and far."""

    def __init__(self, svm: Any) -> None:
        self.svm, self._parameters = svm, SvmParameters.of(svm)
        self._reference = copy(svm)
        vars(self._reference).pop("feature_names_in_", None)
        self._reference.decision_function_shape = "ovo"

        vectors, random = self._parameters.vectors, np.random.default_rng(0)
        count = min(_PROBES, max(_PROBE_CELLS // vectors.shape[1], 8))
        starts = dense(vectors[random.integers(vectors.shape[0], size=count)])
        strides = random.permuted(starts, axis=0) - starts
        self._near = np.concatenate([starts + reach * strides for reach in _NEAR])
        self._far = starts + _FAR * strides

    @cached_property
    def unit(self) -> float:
        """A margin's typical magnitude; for a classifier at most 1, as at a support vector."""
        size = self._size(self._expected(np.concatenate([self._near, self._some_vectors()])))
        return min(size, 1.0) if is_classifier(self.svm) else size

    def check(self, dtype: np.dtype[Any]) -> str | None:
        """Build a graph of the margins alone, in this float type, and compare its output."""

        def write(node: GraphBuilder, inputs: list[Tensor]) -> dict[str, str]:
            return {"margins": add_margins(node, self._parameters, inputs[0].name)}

        rows = Tensor("X", dtype, self._near.shape[1:])
        session = open_session(
            write_graph(write, [rows], [Tensor("margins", dtype, (None,))], dtype)[0]
        )
        groups = [self._near, self._far, *batches(self._parameters.vectors)]
        for group in groups:
            expected = self._expected(dense(group))
            [actual] = session.run(None, {"X": dense(group).astype(dtype)})
            unit = max(self.unit, self._size(expected)) if group is self._far else self.unit
            allowed = TOLERANCE * (unit + np.abs(self._deviations(expected)))
            turned = np.mean((actual > 0) != (expected > 0)) if group is self._near else 0
            if not np.all(np.abs(actual - expected) <= allowed):
                gap = np.abs(actual - expected).max()
                return f"the margins of {type(self.svm).__name__} are off by up to {gap:.3g}"
            if dtype == FLOAT32 and turned > _MOST_TIES:
                return f"the margins of {type(self.svm).__name__} are too small for float32"
        return None

    def _some_vectors(self) -> Array:
        vectors = self._parameters.vectors
        return dense(vectors[np.linspace(0, vectors.shape[0] - 1, len(self._near)).astype(int)])

    def _expected(self, rows: Array) -> Array:
        reference = self._reference
        method = reference.predict if is_regressor(reference) else reference.decision_function
        return np.asarray(method(rows)).reshape(len(rows), -1)

    def _deviations(self, margins: Array) -> Array:
        return margins - np.median(margins) if is_regressor(self.svm) else margins

    def _size(self, margins: Array) -> float:
        return float(np.abs(self._deviations(margins)).mean() or np.abs(margins).max())


class LinearMarginCheck:
    """A liblinear model has no support vectors to probe, so only `check_model` tests it."""

    def __init__(self, svm: Any, unit: float) -> None:
        self.svm, self.unit = svm, unit

    def check(self, dtype: np.dtype[Any]) -> None:
        return None


def margin_check_for(svm: Any, model: Any, sample: Sample) -> KernelMarginCheck | LinearMarginCheck:
    """The check for one SVM within a model."""
    if not isinstance(svm, LINEAR_SVMS):
        return KernelMarginCheck(svm)
    if not is_regressor(model):
        return LinearMarginCheck(svm, 1.0)
    values = sklearn_outputs(model, next(sample.batches()))["label"]
    return LinearMarginCheck(svm, float(values.std() or np.abs(values).max()))


def sklearn_outputs(model: Any, rows: Any) -> dict[str, Array]:
    """scikit-learn's outputs for these rows, by output name."""
    answers = {}
    for output, method in METHODS.items():
        if not hasattr(model, method):
            continue
        try:
            # A step with copy=False writes to its rows.
            answer = getattr(model, method)(deepcopy(rows))
        except (AttributeError, ValueError, TypeError, KeyError, IndexError) as error:
            name = type(model).__name__
            raise InputError(f"{name}.{method} fails on the sample: {error}") from error
        if isinstance(answer, list):
            raise InputError(f"{type(model).__name__}.{method} gives several arrays, not one")
        answers[output] = label_array(dense(answer))
    return answers


def check_model(
    graph: onnx.ModelProto,
    model: Any,
    sample: Sample,
    margins: Sequence[KernelMarginCheck | LinearMarginCheck],
    limit_ties: bool,
) -> str | None:
    """Run the whole graph on the sample. Only rows within rounding of a tie may differ."""
    try:
        session = open_session(graph)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        return f"the graph does not load: {error}"
    ties = 0
    outputs = [output.name for output in graph.graph.output]
    for rows in sample.batches():
        feeds = sample.feeds(rows, graph)
        try:
            actual = dict(zip(outputs, session.run(None, feeds), strict=True))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            return f"the graph fails: {error}"
        expected = sklearn_outputs(model, rows)
        for output in outputs:
            if actual[output].shape != expected[output].shape:
                return f"the shape of `{output}` is wrong"
            exact = output == "label" and not is_regressor(model)
            unit = _usual_size(output, margins)
            doubtful = np.flatnonzero(~_within(actual[output], [expected[output]], exact, unit))
            if exact and "probabilities" in expected and "scores" not in expected:
                doubtful = doubtful[~_top_two_tie(expected["probabilities"][doubtful])]
            if not doubtful.size:
                continue
            ties += 0 if exact else doubtful.size
            possible = [
                sklearn_outputs(twin, take(rows, doubtful))[output]
                for twin in _perturbed(model, margins)
            ]
            possible.append(expected[output][doubtful])
            if not _within(actual[output][doubtful], possible, exact, unit).all():
                return f"`{output}` differs from {METHODS[output]}"
    if limit_ties and ties > 2 + _MOST_TIES * sample.rows.shape[0]:
        return "too many outputs depend on rounding"
    return None


def _usual_size(output: str, margins: Sequence[KernelMarginCheck | LinearMarginCheck]) -> float:
    """An output's typical magnitude. Scores include whole votes, so theirs is at least 1."""
    of_margins = max((each.unit for each in margins), default=1.0)
    return {"label": of_margins, "scores": max(of_margins, 1.0), "probabilities": 1.0}[output]


def _top_two_tie(probabilities: Array) -> Array:
    """Where the two likeliest classes tie, as they do on an isotonic curve's plateaus."""
    ranked = np.sort(probabilities, axis=1)
    return np.asarray(ranked[:, -1] - ranked[:, -2] < TOLERANCE)


def _within(actual: Array, possible: list[Array], exact: bool, unit: float) -> Array:
    """Per row: whether its label is one of the possible ones, or its values lie in their range."""
    if exact:
        fits = np.any([actual == each for each in possible], axis=0)
    else:
        allowed = TOLERANCE * (unit + np.abs(actual - np.median(possible)))
        fits = (actual >= np.min(possible, 0) - allowed) & (actual <= np.max(possible, 0) + allowed)
    return np.asarray(fits.reshape(len(actual), -1).all(axis=1))


def _perturbed(
    model: Any, margins: Sequence[KernelMarginCheck | LinearMarginCheck]
) -> Iterator[Any]:
    """Copies of the model with its intercepts moved by the tolerance, in random directions.

    A row whose output changes is a near tie, whether in a vote, a threshold or a steep calibration.
    """
    copies: dict[int, Any] = {}
    twin, random = deepcopy(model, copies), np.random.default_rng(0)
    names = [
        "intercept_" if isinstance(each, LinearMarginCheck) else "_intercept_" for each in margins
    ]
    intercepts = [getattr(each.svm, name) for each, name in zip(margins, names, strict=True)]
    for _ in range(_PERTURBATIONS // 2):
        signs = [random.choice([-1, 1], np.shape(intercept)) for intercept in intercepts]
        for direction in (-1, 1):
            for each, name, intercept, sign in zip(margins, names, intercepts, signs, strict=True):
                nudge = direction * sign * TOLERANCE * each.unit
                setattr(copies[id(each.svm)], name, intercept + nudge)
            yield twin
