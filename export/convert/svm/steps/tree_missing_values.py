"""Work around skl2onnx's handling of missing values in decision trees."""

from copy import deepcopy
from typing import Any

import numpy as np
import onnx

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


def route_missing_values(graph: onnx.GraphProto, model: Any) -> None:
    """Send NaN down each split as scikit-learn does. skl2onnx always sends it right."""
    trees = _trees_of(model)
    ensembles = [node for node in graph.node if node.op_type.startswith("TreeEnsemble")]
    if trees and len(ensembles) == 1:
        fields = {attribute.name: attribute.ints for attribute in ensembles[0].attribute}
        goes_left = [tree.missing_go_to_left.tolist() for tree in trees]
        places = zip(fields["nodes_treeids"], fields["nodes_nodeids"], strict=True)
        fields["nodes_missing_value_tracks_true"][:] = [goes_left[tree][at] for tree, at in places]
