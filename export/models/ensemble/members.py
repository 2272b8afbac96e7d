"""Fit the members that learn from masked examples."""

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from runtime.contract import DIGITS, PIXELS, Array, Digits, Floats

_DENSITY_FLOOR = 0.001


class Blur(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Images to flat rows, under a Gaussian filter."""

    def __init__(self, sigma: float) -> None:
        self.sigma = sigma

    def fit(self, images: Array, labels: Digits | None = None) -> Blur:
        return self

    def transform(self, images: Array) -> Array:
        return gaussian_filter(images, self.sigma, axes=(-2, -1)).reshape(-1, PIXELS)


def fit_log_density(images: Floats, labels: Digits, sigma: float) -> Floats:
    """For each digit, the log of how its ink is spread over the image: 10×784."""
    ink = np.stack([images[labels == digit].sum(0, dtype=np.float64) for digit in range(DIGITS)])
    smooth = Blur(sigma).transform(ink) + _DENSITY_FLOOR
    return np.asarray(np.log(smooth / smooth.sum(axis=1, keepdims=True)), np.float32)


def fit_blur_svc(images: Floats, labels: Digits, sigma: float, c: float) -> Pipeline:
    return make_pipeline(Blur(sigma), SVC(C=c, gamma="scale")).fit(images, labels)


def fit_feature_svc(features: Floats, labels: Digits, c: float) -> SVC:
    return SVC(C=c, gamma="scale").fit(features, labels)
