"""Voting, bagging, stacking and boosting classifiers.

In the first three, the members predict class indices, not the original labels.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..graph.graph_builder import GraphBuilder, Tensor
from ..graph.output_tensors import (
    METHODS,
    AddModel,
    Outputs,
    argmax_label,
    mean,
    one_hot,
    two_class_scores,
)
from .transformer_dispatch import select


def add_voting(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """Hard or soft voting."""
    members = [add_member(node, member, blocks) for member in model.estimators_]
    if model.voting == "soft":
        probabilities = mean(
            node, [each.probabilities for each in members], model._weights_not_none
        )
        return Outputs(
            argmax_label(node, probabilities, model.classes_), probabilities=probabilities
        )
    ballots = [one_hot(node, each.label, np.arange(len(model.classes_))) for each in members]
    return Outputs(argmax_label(node, mean(node, ballots, model._weights_not_none), model.classes_))


def add_bagging(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """A member without probabilities votes for its label."""
    scores, votes, places = [], [], np.arange(len(model.classes_))
    for member, features in zip(model.estimators_, model.estimators_features_, strict=True):
        answers = add_member(node, member, select(node, blocks, features))
        scores.append(answers.scores)
        if answers.probabilities:  # Its sample may have lacked some classes.
            spread = np.eye(len(places))[member.classes_]
            votes.append(node("MatMul", answers.probabilities, spread))
        else:
            votes.append(one_hot(node, answers.label, places))
    probabilities = mean(node, votes)
    label = argmax_label(node, probabilities, model.classes_)
    return Outputs(label, mean(node, scores) if all(scores) else None, probabilities)


def add_stacking(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """The final estimator, applied to the members' outputs."""
    outputs = {method: output for output, method in METHODS.items()}
    features, binary = [], len(model.classes_) == 2
    for member, method in zip(model.estimators_, model.stack_method_, strict=True):
        answer = getattr(add_member(node, member, blocks), outputs[method])
        if method == "predict_proba" and binary:
            answer = node.take(answer, [1], axis=1)
        elif method == "predict":
            answer = node.cast(answer)
        features.append(Tensor(answer, node.dtype, (None,)))
    if model.passthrough:
        features += blocks
    final = add_member(node, model.final_estimator_, features)
    chosen = one_hot(node, final.label, np.arange(len(model.classes_)))
    return replace(final, label=argmax_label(node, chosen, model.classes_))


def add_boosting(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """SAMME: a member's vote counts for its label, and in equal parts against the other classes."""
    labels = [add_member(node, member, blocks).label for member in model.estimators_]
    ballots = [one_hot(node, label, model.classes_) for label in labels]
    shares = mean(node, ballots, model.estimator_weights_[: len(ballots)])
    rivals = len(model.classes_) - 1
    if rivals == 1:
        scores = node("MatMul", shares, [[-2.0], [2.0]])
        logits = node("Mul", two_class_scores(node, scores), [0.5])
    else:
        scores = node("Sub", node("Mul", shares, [1 + 1 / rivals]), [1 / rivals])
        logits = node("Mul", scores, [1 / rivals])
    label = argmax_label(node, shares, model.classes_)
    return Outputs(label, scores, node("Softmax", logits, axis=1))
