"""The wrappers that turn a classifier's scores into probabilities, or cut them at a threshold."""

from dataclasses import replace
from typing import Any

import numpy as np

from runtime.errors import InputError

from ..graph.graph_builder import GraphBuilder, Tensor
from ..graph.output_tensors import (
    AddModel,
    Outputs,
    argmax_label,
    binary_label,
    mean,
    normalised,
    positive_response,
    two_class_scores,
    with_complement,
)

_LOG_FLOOR = 1e-12  # scikit-learn's.


def add_calibrated(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """The mean of the folds' probabilities."""
    folds = [
        _calibrate(node, fold, add_member(node, fold.estimator, blocks))
        for fold in model.calibrated_classifiers_
    ]
    probabilities = mean(node, folds)
    return Outputs(argmax_label(node, probabilities, model.classes_), probabilities=probabilities)


def add_threshold(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """The member's outputs, relabelled as positive from a fixed or tuned threshold upwards."""
    member = getattr(model, "estimator_", model.estimator)
    answers = add_member(node, member, blocks)
    if hasattr(model, "best_threshold_"):
        threshold, positive = model.best_threshold_, model._curve_scorer._get_pos_label()
    else:
        threshold, positive = model.threshold, model.pos_label
    place = 1 if positive is None else list(member.classes_).index(positive)
    if answers.probabilities and model.response_method != "decision_function":
        responses, neutral = answers.probabilities, 0.5
    else:
        assert answers.scores
        responses, neutral = two_class_scores(node, answers.scores), 0.0
    response = node.take(responses, [place], axis=1)
    is_negative = node("Less", response, [neutral if threshold == "auto" else float(threshold)])
    label = binary_label(node, is_negative, member.classes_[[place, 1 - place]])
    return replace(answers, label=label)


def _calibrate(node: GraphBuilder, fold: Any, answers: Outputs) -> str:
    classes = len(fold.classes)
    if len(fold.estimator.classes_) != classes:
        raise InputError("CalibratedClassifierCV has a fold that lacks a class: stratify its folds")
    if fold.method == "temperature":
        if answers.scores is None:
            logits = node("Log", node("Add", answers.probabilities, [_LOG_FLOOR]))
        else:
            logits = two_class_scores(node, answers.scores) if classes == 2 else answers.scores
        return node("Softmax", node("Mul", logits, [float(fold.calibrators[0].beta_)]), axis=1)

    calibrate = _sigmoid if fold.method == "sigmoid" else _isotonic
    if classes == 2:
        second = calibrate(node, fold.calibrators[0], positive_response(node, answers))
        return with_complement(node, second)
    responses = answers.scores or answers.probabilities
    columns = [
        calibrate(node, calibrator, node.take(responses, [column], axis=1))
        for column, calibrator in enumerate(fold.calibrators)
    ]
    return normalised(node, node("Concat", *columns, axis=1), otherwise=1 / classes)


def _sigmoid(node: GraphBuilder, calibrator: Any, column: str) -> str:
    # onnxruntime's `Sigmoid` is inexact near zero, which normalising would magnify.
    logits = node("Gemm", column, [[float(calibrator.a_)]], [float(calibrator.b_)])
    return node("Reciprocal", node("Add", node("Exp", logits), [1.0]))


def _isotonic(node: GraphBuilder, calibrator: Any, column: str) -> str:
    """Linear interpolation, as a sum of ramps: one for each stretch on which the curve rises."""
    knots, heights = calibrator.X_thresholds_.astype(float), calibrator.y_thresholds_.astype(float)
    rising = np.flatnonzero(np.diff(heights))
    if not rising.size:
        return node("Gemm", column, [[0.0]], heights[:1])
    along = node("Div", node("Sub", column, knots[rising]), np.diff(knots)[rising])
    return node("Gemm", node("Clip", along, 0.0, 1.0), np.diff(heights)[rising, None], heights[:1])
