"""The fitted ensemble, in torch and scikit-learn: the graphs' source, and their reference."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from runtime.contract import Digits, Floats

from ...publishing import Outputs
from .cnn.network import Cnn
from .members import fit_blur_svc, fit_feature_svc, fit_log_density
from .networks import Head, Trunk
from .recipe import Recipe

_CHUNK_SIZE = 64  # More images at once would push the convolutions out of cache.


@dataclass(frozen=True)
class Ensemble:
    trunk: Trunk
    blur_svc: Pipeline
    feature_svc: SVC
    head: Head

    @classmethod
    def fit(
        cls,
        cnn: Cnn,
        images: Floats,
        features: Floats,
        labels: Digits,
        recipe: Recipe,
        temperature: float = 1.0,
    ) -> Ensemble:
        """`features` are passed in, because they are the same for every fold."""
        log_density = fit_log_density(images, labels, recipe.density_sigma)
        return cls(
            Trunk(cnn).eval(),
            fit_blur_svc(images, labels, recipe.blur_svc_sigma, recipe.blur_svc_c),
            fit_feature_svc(features, labels, recipe.feature_svc_c),
            Head(cnn, log_density, recipe.weights, temperature).eval(),
        )

    def run(self, images: Floats, features: Floats) -> Outputs:
        inputs = [
            images,
            features,
            self.blur_svc.decision_function(images).astype(np.float32),
            self.feature_svc.decision_function(features).astype(np.float32),
        ]
        return Outputs(*(output.numpy() for output in self.head(*map(torch.from_numpy, inputs))))


def extract_features(trunk: Trunk, images: Floats) -> Floats:
    return torch.cat(
        [trunk(chunk) for chunk in torch.from_numpy(images).split(_CHUNK_SIZE)]
    ).numpy()
