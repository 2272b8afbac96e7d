"""The answers of an SVM itself."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor

from ..graph.graph_builder import Nodes, Tensor
from ..graph.output_tensors import Answers, best_label, either_label
from .kernel_margins import add_margins
from .pairwise_coupling import add_coupling
from .pairwise_votes import add_scores, add_votes
from .svm_parameters import LINEAR_SVMS, Parameters, dense, refuse_overrides


def add_svm(node: Nodes, svm: Any, blocks: list[Tensor]) -> Answers:
    """A classifier's, a regressor's or a OneClassSVM's."""
    rows = node.join(blocks)
    node.svms.append(svm)
    node.finite.append(rows)
    if isinstance(svm, LINEAR_SVMS):
        return _add_linear(node, svm, rows.name)
    margins = add_margins(node, Parameters.of(svm), rows.name)
    if is_classifier(svm):
        return _classify(node, svm, margins)
    if is_regressor(svm):
        return Answers(margins)
    is_inlier = node("Greater", margins, [0.0])
    return Answers(either_label(node, is_inlier, np.array([-1, 1])), margins)


def _add_linear(node: Nodes, svm: Any, rows: str) -> Answers:
    """liblinear's: one hyperplane, or one for each class against the rest."""
    refuse_overrides(svm)
    planes = np.atleast_2d(dense(svm.coef_)).astype(float)
    scores = node("Gemm", rows, planes.T, np.zeros(len(planes)) + svm.intercept_)
    if is_regressor(svm):
        return Answers(scores)
    if len(planes) == 1:
        return Answers(either_label(node, node("Greater", scores, [0.0]), svm.classes_), scores)
    return Answers(best_label(node, scores, svm.classes_), scores)


def _classify(node: Nodes, svc: Any, margins: str) -> Answers:
    count = len(svc.classes_)
    if count == 2:
        scores = margins
        label = either_label(node, node("Less", scores, [0.0]), svc.classes_[::-1])
    else:
        one_vs_rest = svc.decision_function_shape == "ovr"
        scores = add_scores(node, margins, count) if one_vs_rest else margins
        ranked = scores if svc.break_ties else add_votes(node, margins, count)
        label = best_label(node, ranked, svc.classes_)
    if not hasattr(svc, "predict_proba"):
        return Answers(label, scores)
    # With two classes, scikit-learn turns libsvm's margin round.
    slopes = -svc._probA if count == 2 else svc._probA
    return Answers(label, scores, add_coupling(node, margins, slopes, svc._probB, count))
