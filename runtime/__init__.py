"""Name the digit in a sparse MNIST image, on numpy and onnxruntime alone."""

from .classifier import Classifier
from .errors import (
    BundleError,
    CheckError,
    ImageError,
    InputError,
    MissingExtraError,
    ProviderError,
    TenpixelsError,
)
from .prediction import Prediction
from .version import __version__

__all__ = [
    "BundleError",
    "CheckError",
    "Classifier",
    "ImageError",
    "InputError",
    "MissingExtraError",
    "Prediction",
    "ProviderError",
    "TenpixelsError",
    "__version__",
]
