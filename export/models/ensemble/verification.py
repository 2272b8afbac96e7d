"""Compare the ensemble's graphs with torch and scikit-learn."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.svm import SVC

from runtime import Classifier
from runtime.contract import Array, Floats

from ...publishing import TOLERANCE, Outputs, differences, require_agreement
from .model import Ensemble, extract_features
from .recipe import MEMBERS

_FLOAT32_ERROR = 2e-6  # In a pairwise margin, for each unit of its coefficients' length.


def verify_ensemble(classifier: Classifier, ensemble: Ensemble, images: Floats) -> dict[str, Any]:
    """Require agreement, leaving out only rows where an SVC's vote hangs on rounding."""
    features = extract_features(ensemble.trunk, images)
    actual, expected = Outputs.of(classifier.classify(images)), ensemble.run(images, features)
    differs = differences(actual.shares, expected.shares) > TOLERANCE  # Images × members.
    explained = np.zeros_like(differs)
    if (rows := np.flatnonzero(differs.any(axis=1))).size:
        blur, blur_svc = ensemble.blur_svc
        explained[rows, MEMBERS.index("blur_svc")] = near_tie(
            blur_svc, blur.transform(images[rows])
        )
        explained[rows, MEMBERS.index("feature_svc")] = near_tie(
            ensemble.feature_svc, features[rows]
        )
    excused = np.asarray(differs.any(axis=1) & (explained | ~differs).all(axis=1))
    return require_agreement(actual, expected, "torch and scikit-learn", excused)


def near_tie(svc: SVC, rows: Array) -> Array:
    """Where a pairwise margin is so near zero that float32 may move a whole vote."""
    pairwise = copy(svc).set_params(decision_function_shape="ovo")
    reach = _FLOAT32_ERROR * max(np.linalg.norm(svc.dual_coef_, axis=1).max(), 1)
    return np.asarray(np.abs(pairwise.decision_function(rows)).min(axis=1) < reach)
