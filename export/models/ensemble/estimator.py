"""The ensemble as a scikit-learn estimator, so that its recipe can be tuned."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from runtime import Classifier, InputError
from runtime.contract import DIGITS, Array, Floats
from runtime.labels import one_for_each_row
from runtime.preprocess import as_batch, prepare

from ...data.datasets import Dataset
from ...publishing import Folder, Outputs, check_destination, publish
from ..torch_threads import on_one_thread
from .build_ensemble import KIND, bundle_ensemble
from .cnn.checkpoint import Checkpoint, CheckpointSource
from .fit_ensemble import check_examples, fit_ensemble
from .model import Ensemble, extract_features
from .networks import Trunk
from .recipe import Recipe


class EnsembleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The ensemble, for `cross_val_score`, `GridSearchCV` and pipelines.

    `X` is images in any form that `runtime.Classifier` takes, and `y` their digits. Its methods
    raise `InputError` for either that cannot be used, and `fit` for a setting out of range.

    Args:
        density_sigma: The blur of each digit's ink, from 0 to 10.
        density_weight: Each member's weight in the blend is from 0.
        blur_svc_sigma: The blur in front of the first SVC, from 0 to 10.
        blur_svc_c: That SVC's C.
        blur_svc_weight: Its weight.
        feature_svc_c: The C of the SVC on the CNN's features.
        feature_svc_weight: Its weight.
        cnn_weight: The weight of the CNN's own logits.
        checkpoint: The CNN, as for `build`. Default: the one that comes with the package.
        scale: 1 or 255, to state the images' range.
    """

    def __init__(
        self,
        *,
        density_sigma: float = Recipe.density_sigma,
        density_weight: float = Recipe.density_weight,
        blur_svc_sigma: float = Recipe.blur_svc_sigma,
        blur_svc_c: float = Recipe.blur_svc_c,
        blur_svc_weight: float = Recipe.blur_svc_weight,
        feature_svc_c: float = Recipe.feature_svc_c,
        feature_svc_weight: float = Recipe.feature_svc_weight,
        cnn_weight: float = Recipe.cnn_weight,
        checkpoint: CheckpointSource = None,
        scale: int | None = None,
    ) -> None:
        self.density_sigma = density_sigma
        self.density_weight = density_weight
        self.blur_svc_sigma = blur_svc_sigma
        self.blur_svc_c = blur_svc_c
        self.blur_svc_weight = blur_svc_weight
        self.feature_svc_c = feature_svc_c
        self.feature_svc_weight = feature_svc_weight
        self.cnn_weight = cnn_weight
        self.checkpoint = checkpoint
        self.scale = scale

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the members on masked examples, at least two of each digit. Gives itself."""
        self.recipe_ = Recipe.of(
            {field.name: getattr(self, field.name) for field in fields(Recipe)}
        )
        self.checkpoint_ = Checkpoint.of(self.checkpoint)
        if y is None:
            raise InputError("y is needed: the digit of each image")
        self.train_ = Dataset.read((as_batch(X), np.asarray(y)), scale=self.scale, name="X")
        check_examples(self.train_)
        # Answers come back as the labels went in, such as OpenML's "0" to "9".
        given = one_for_each_row(np.asarray(y))
        self.classes_ = given[np.unique(self.train_.labels, return_index=True)[1]]

        cnn, images = self.checkpoint_.cnn, self.train_.images
        with on_one_thread():
            features = extract_features(Trunk(cnn), images)
            self._ensemble = Ensemble.fit(cnn, images, features, self.train_.labels, self.recipe_)
        # Calibrating takes twenty more fits, which a search by accuracy has no use for.
        self._calibrated: Ensemble | None = None
        return self

    def predict(self, X: Any) -> Array:
        """The digits, (N,)."""
        scores = self.decision_function(X)
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def decision_function(self, X: Any) -> Floats:
        """The blend, (N, 10)."""
        check_is_fitted(self)
        return self._run(self._ensemble, X).scores

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities, (N, 10). The first call fits the temperature."""
        return self._run(self._calibrate(), X).probabilities

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of images that get their label, from 0 to 1."""
        return float(super().score(X, one_for_each_row(np.asarray(y)), sample_weight))

    def save(self, out: Folder) -> Classifier:
        """Convert the fitted ensemble, verify its graphs and write them as a bundle.

        Args:
            out: A folder that is new, empty or holds an ensemble.

        Returns:
            The saved model.

        Raises:
            InputError: `out` holds something else.
            CheckError: The graphs disagree with this estimator. Nothing is written.
        """
        check_destination(out, KIND)
        ensemble, probes = self._calibrate(), self.train_.images
        bundle = bundle_ensemble(ensemble, self.recipe_, self.checkpoint_, self.train_, probes, out)
        publish(bundle, out)
        return Classifier(bundle, scale=self.scale)

    def _calibrate(self) -> Ensemble:
        check_is_fitted(self)
        if self._calibrated is None:
            with on_one_thread():
                self._calibrated = fit_ensemble(self.checkpoint_.cnn, self.train_, self.recipe_)
        return self._calibrated

    def _run(self, ensemble: Ensemble, X: Any) -> Outputs:
        images = prepare(as_batch(X), self.scale)
        if not len(images):
            nothing = np.empty((0, DIGITS), np.float32)
            return Outputs(nothing, nothing, nothing)
        return ensemble.run(images, extract_features(ensemble.trunk, images))
