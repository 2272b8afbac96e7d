"""One-vs-rest and one-vs-one wrappers around binary classifiers."""

from typing import Any

import numpy as np

from runtime.errors import InputError

from ..decision.pairwise_votes import add_scores
from ..graph.graph_builder import GraphBuilder, Tensor
from ..graph.output_tensors import (
    AddModel,
    Outputs,
    argmax_label,
    binary_label,
    normalised,
    positive_response,
    with_complement,
)


def add_one_vs_rest(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """Binary, multiclass or multi-label one-vs-rest."""
    if any(
        not hasattr(member, "classes_") and hasattr(member, "y_") for member in model.estimators_
    ):
        raise InputError("OneVsRestClassifier has a label that is the same in every row: drop it")
    members = [add_member(node, member, blocks) for member in model.estimators_]
    binary = len(members) == 1
    responses = node("Concat", *(positive_response(node, member) for member in members), axis=1)
    scores = responses if members[0].scores else None

    if binary or model.multilabel_:
        is_positive = node("Greater", responses, [0.0 if scores else 0.5])
        label = binary_label(node, is_positive, model.classes_ if binary else np.array([0, 1]))
    else:
        label = argmax_label(node, responses, model.classes_)
    if not members[0].probabilities:
        return Outputs(label, scores)

    columns = [node.take(member.probabilities, [1], axis=1) for member in members]
    probabilities = node("Concat", *columns, axis=1)
    if binary:
        probabilities = with_complement(node, probabilities)
    elif not model.multilabel_:
        probabilities = normalised(node, probabilities, otherwise=0.0)
    return Outputs(label, scores, probabilities)


def add_one_vs_one(
    node: GraphBuilder, model: Any, blocks: list[Tensor], add_member: AddModel
) -> Outputs:
    """The same scores as an SVC's. Unlike an SVC, it breaks tied votes by those scores."""
    members = [add_member(node, member, blocks) for member in model.estimators_]
    if not members[0].scores:
        raise InputError("OneVsOneClassifier converts only around a model with a decision_function")
    responses = node("Concat", *(positive_response(node, member) for member in members), axis=1)
    scores = add_scores(node, node("Neg", responses), len(model.classes_))
    label = argmax_label(node, scores, model.classes_)
    if len(members) == 1:
        scores = node.take(scores, [1], axis=1)
    return Outputs(label, scores)
