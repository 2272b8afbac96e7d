"""Work around skl2onnx's handling of missing values in decision trees."""

from copy import deepcopy
from typing import Any

import numpy as np

_HUGE = 1e37  # Finite in float32.


def _trees_of(model: Any) -> list[Any]:
    members = np.array(getattr(model, "estimators_", [model]), object).ravel()
    return [member.tree_ for member in members if hasattr(member, "tree_")]


def with_finite_thresholds(model: Any) -> Any:
    """Clip infinite thresholds, which split NaN from all numbers and make skl2onnx hang."""
    if all(np.isfinite(tree.threshold).all() for tree in _trees_of(model)):
        return model
    model = deepcopy(model)
    for tree in _trees_of(model):
        np.clip(tree.threshold, -_HUGE, _HUGE, out=tree.threshold)
    return model
