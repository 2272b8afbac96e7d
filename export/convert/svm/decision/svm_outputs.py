"""An SVM's labels, scores and probabilities, from its margins."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor

from ..graph.graph_builder import GraphBuilder, Tensor
from ..graph.output_tensors import Outputs, argmax_label, binary_label
from .kernel_margins import add_margins
from .pairwise_coupling import add_coupling
from .pairwise_votes import add_scores, add_votes
from .svm_parameters import LINEAR_SVMS, SvmParameters, dense, refuse_overrides


def add_svm(node: GraphBuilder, svm: Any, blocks: list[Tensor]) -> Outputs:
    """Convert one SVM: a classifier, a regressor or a OneClassSVM."""
    rows = node.join(blocks)
    node.svms.append(svm)
    node.finite.append(rows)
    if isinstance(svm, LINEAR_SVMS):
        return _add_linear(node, svm, rows.name)
    margins = add_margins(node, SvmParameters.of(svm), rows.name)
    if is_classifier(svm):
        return _classify(node, svm, margins)
    if is_regressor(svm):
        return Outputs(margins)
    is_inlier = node("Greater", margins, [0.0])
    return Outputs(binary_label(node, is_inlier, np.array([-1, 1])), margins)


def _add_linear(node: GraphBuilder, svm: Any, rows: str) -> Outputs:
    """LinearSVC and LinearSVR: one hyperplane, or one per class for one-vs-rest."""
    refuse_overrides(svm)
    planes = np.atleast_2d(dense(svm.coef_)).astype(float)
    scores = node("Gemm", rows, planes.T, np.zeros(len(planes)) + svm.intercept_)
    if is_regressor(svm):
        return Outputs(scores)
    if len(planes) == 1:
        return Outputs(binary_label(node, node("Greater", scores, [0.0]), svm.classes_), scores)
    return Outputs(argmax_label(node, scores, svm.classes_), scores)


def _classify(node: GraphBuilder, svc: Any, margins: str) -> Outputs:
    count = len(svc.classes_)
    if count == 2:
        scores = margins
        label = binary_label(node, node("Less", scores, [0.0]), svc.classes_[::-1])
    else:
        one_vs_rest = svc.decision_function_shape == "ovr"
        scores = add_scores(node, margins, count) if one_vs_rest else margins
        ranked = scores if svc.break_ties else add_votes(node, margins, count)
        label = argmax_label(node, ranked, svc.classes_)
    if not hasattr(svc, "predict_proba"):
        return Outputs(label, scores)
    # With two classes, scikit-learn negates libsvm's margin.
    slopes = -svc._probA if count == 2 else svc._probA
    return Outputs(label, scores, add_coupling(node, margins, slopes, svc._probB, count))
