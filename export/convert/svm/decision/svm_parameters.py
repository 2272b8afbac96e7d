"""Read a fitted SVM's parameters into plain arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

from runtime.contract import Array
from runtime.errors import InputError

KERNEL_SVMS = (SVC, NuSVC, SVR, NuSVR, OneClassSVM)
LINEAR_SVMS = (LinearSVC, LinearSVR)
SVMS = (*KERNEL_SVMS, *LINEAR_SVMS)
_KERNELS = ("rbf", "linear", "poly", "sigmoid")
_OUTPUT_METHODS = ("predict", "decision_function", "predict_proba")


@dataclass(frozen=True)
class SvmParameters:
    """A kernel SVM. Each of its *margins* is a weighted sum of kernel values plus an intercept.

    With three or more classes there is one margin per pair of classes, positive for the pair's
    first. Otherwise there is a single margin: the decision function, or a regressor's prediction.
    """

    kernel: str
    gamma: float
    coef0: float
    degree: int
    vectors: Any  # Support vectors × features; sparse if the fit was.
    coefficients: Array  # `dual_coef_`: (classes − 1) × support vectors.
    intercepts: Array  # One for each margin.
    owners: Array  # Each vector's class.

    @classmethod
    def of(cls, svm: Any) -> SvmParameters:
        """Read a fitted SVM. Raises `InputError` if it cannot be converted."""
        _require_convertible(svm)
        parameters = cls(
            kernel=svm.kernel,
            gamma=float(svm._gamma),
            coef0=float(svm.coef0),
            degree=int(svm.degree),
            vectors=svm.support_vectors_,
            coefficients=dense(svm.dual_coef_),
            intercepts=svm.intercept_,
            owners=np.repeat(np.arange(len(svm.n_support_)), svm.n_support_),
        )
        if not parameters.vectors.shape[0]:
            # A regressor with all examples inside its ε-tube has no support vectors. Use one of
            # zero weight.
            return replace(
                parameters,
                kernel="linear",
                vectors=np.zeros((1, svm.n_features_in_)),
                coefficients=np.zeros((1, 1)),
                owners=np.zeros(1, int),
            )
        if svm.kernel == "poly" and svm.degree == 0:
            return replace(parameters, gamma=0.0, coef0=1.0, degree=1)
        return parameters

    @property
    def class_count(self) -> int:
        """Two for any SVM with one margin."""
        return len(self.coefficients) + 1

    def weights(self, chosen: Array) -> Array:
        """The chosen vectors × margins: zero where a pair leaves out the vector's class."""
        weights = np.zeros((len(chosen), len(self.intercepts)))
        pairs = pairs_by_class(self.class_count)[self.owners[chosen]]
        np.put_along_axis(weights, pairs, self.coefficients[:, chosen].T, axis=1)
        return weights

    def hyperplanes(self) -> Array:
        """Features × margins: the primal weights, for a linear kernel."""
        planes = np.zeros((self.vectors.shape[1], len(self.intercepts)))
        for owner, pairs in enumerate(pairs_by_class(self.class_count)):
            own = np.flatnonzero(self.owners == owner)
            planes[:, pairs] += self.vectors[own].T @ self.coefficients[:, own].T
        return planes


def pairs_by_class(class_count: int) -> Array:
    """Classes × other classes: the index of each pair's margin."""
    first, second = np.triu_indices(class_count, 1)
    places = np.empty((class_count, class_count - 1), np.int64)
    places[first, second - 1] = places[second, first] = np.arange(len(first))
    return places


def comes_first(class_count: int) -> Array:
    """Classes × other classes: whether the class is the first of that pair."""
    return np.triu(np.ones((class_count, class_count - 1), bool))


def dense(matrix: Any) -> Array:
    """An array, from an array or a sparse matrix."""
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


def _require_convertible(svm: Any) -> None:
    name = type(svm).__name__
    if svm.kernel not in _KERNELS:
        kind = "callable" if callable(svm.kernel) else svm.kernel
        raise InputError(
            f"{name} has a {kind} kernel; those that convert are {', '.join(_KERNELS)}"
        )
    refuse_overrides(svm)
    if is_classifier(svm) and len(svm.n_support_) != len(svm.classes_):
        raise InputError(f"{name} has a class whose sample weights are all 0: fit it without them")


def refuse_overrides(svm: Any) -> None:
    """Refuse a subclass that overrides a prediction method."""
    base = next(base for base in SVMS if isinstance(svm, base))
    for subclass in type(svm).__mro__[: type(svm).__mro__.index(base)]:
        for method in _OUTPUT_METHODS:
            if method in vars(subclass):
                name = type(svm).__name__
                raise InputError(f"{name} has a {method} of its own, which cannot be converted")
