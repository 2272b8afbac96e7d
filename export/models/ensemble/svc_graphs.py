"""The graphs of the ensemble's two SVCs, made of `convert_svm`'s own parts.

A bundle wants their scores alone, under its own names, and always in float32. It is verified whole.
"""

from dataclasses import replace

import numpy as np
import onnx
from scipy.ndimage import gaussian_filter
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from runtime.contract import IMAGE_SHAPE, SIDE

from ...convert.svm.decision.kernel_margins import add_margins
from ...convert.svm.decision.pairwise_votes import add_scores
from ...convert.svm.decision.svm_parameters import SvmParameters
from ...convert.svm.graph.graph_builder import FLOAT32, GraphBuilder, Tensor
from ...convert.svm.graph.skl2onnx_adapter import write_graph

# Detail that the blur weakens more than this adds no more to a squared distance than rounding does.
_LEAST_GAIN = 1e-3
_USUAL_GAMMA = 2  # A larger one magnifies distances, so more detail is kept for it.


def convert_feature_svc(svc: SVC) -> onnx.ModelProto:
    """From `features` to `feature_scores`."""

    def write(node: GraphBuilder, inputs: list[Tensor]) -> dict[str, str]:
        return {"feature_scores": _add_scores(node, SvmParameters.of(svc), inputs[0].name)}

    features = Tensor("features", FLOAT32, (svc.n_features_in_,))
    scores = Tensor("feature_scores", FLOAT32, (len(svc.classes_),))
    return write_graph(write, [features], [scores])[0]


def convert_blur_svc(pipeline: Pipeline) -> onnx.ModelProto:
    """From `images` to `blur_scores`.

    Distances are the same in any orthonormal basis, so take the one that the blur shrinks.
    """
    blur, fitted = pipeline
    svc = SvmParameters.of(fitted)
    # The filter is linear and separable, so scipy's effect on the identity is its matrix.
    matrix = gaussian_filter(np.eye(SIDE), blur.sigma, axes=(0,))
    basis, gains, _ = np.linalg.svd(matrix)
    least = _LEAST_GAIN * min(_USUAL_GAMMA / svc.gamma, 1)
    basis, gains = basis[:, gains > least], gains[gains > least]
    shrink, kept = basis.T @ matrix, np.flatnonzero(np.outer(gains, gains) > least)
    shrunk = replace(svc, vectors=svc.vectors @ np.kron(basis, basis)[:, kept])

    def write(node: GraphBuilder, inputs: list[Tensor]) -> dict[str, str]:
        planes = node("MatMul", shrink, node("MatMul", inputs[0].name, shrink.T))
        rows = node("Gather", node("Flatten", planes), kept, axis=1)
        return {"blur_scores": _add_scores(node, shrunk, rows)}

    scores = Tensor("blur_scores", FLOAT32, (len(fitted.classes_),))
    return write_graph(write, [Tensor("images", FLOAT32, IMAGE_SHAPE)], [scores])[0]


def _add_scores(node: GraphBuilder, svc: SvmParameters, rows: str) -> str:
    # The engine takes a batch in chunks, so the support vectors need no blocks.
    margins = add_margins(node, svc, rows, block_size=len(svc.vectors))
    return add_scores(node, margins, svc.class_count)
