"""Choose the converter for a fitted estimator.

A wrapper (meta-estimator) has a converter here if skl2onnx's own loses an output or disagrees with
scikit-learn. Any other goes to skl2onnx, which calls back here for the members that are listed.
"""

from collections.abc import Callable
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline

from ..decision.svm_outputs import add_svm
from ..decision.svm_parameters import SVMS
from ..graph.graph_builder import GraphBuilder, Tensor
from ..graph.output_tensors import AddModel, Outputs
from . import calibration_wrappers, ensemble_wrappers, multiclass_wrappers
from .skl2onnx_fallback import add_stock_model
from .transformer_dispatch import add_transformer

_WRAPPERS: dict[type, Callable[[GraphBuilder, Any, list[Tensor], AddModel], Outputs]] = {
    CalibratedClassifierCV: calibration_wrappers.add_calibrated,
    FixedThresholdClassifier: calibration_wrappers.add_threshold,
    TunedThresholdClassifierCV: calibration_wrappers.add_threshold,
    OneVsRestClassifier: multiclass_wrappers.add_one_vs_rest,
    OneVsOneClassifier: multiclass_wrappers.add_one_vs_one,
    AdaBoostClassifier: ensemble_wrappers.add_boosting,
    BaggingClassifier: ensemble_wrappers.add_bagging,
    StackingClassifier: ensemble_wrappers.add_stacking,
    VotingClassifier: ensemble_wrappers.add_voting,
}


def add_model(node: GraphBuilder, model: Any, blocks: list[Tensor]) -> Outputs:
    """Convert an estimator. Its input is the concatenation of `blocks`, each some columns."""
    if isinstance(model, SVMS):
        return add_svm(node, model, blocks)
    if isinstance(model, FrozenEstimator):
        return add_model(node, model.estimator, blocks)
    if hasattr(model, "best_estimator_"):  # Any kind of search.
        return add_model(node, model.best_estimator_, blocks)
    if isinstance(model, RFE):
        return add_model(node, model.estimator_, add_transformer(node, model, blocks))
    if isinstance(model, Pipeline):
        *transformers, last = (step for _, step in model.steps)
        for transformer in transformers:
            blocks = add_transformer(node, transformer, blocks)
        return add_model(node, last, blocks)
    for kind, add_wrapper in _WRAPPERS.items():
        if isinstance(model, kind):
            return add_wrapper(node, model, blocks, add_model)
    return add_stock_model(node, model, blocks, add_model, [*SVMS, Pipeline, *_WRAPPERS])
