"""Name the digit in a sparse MNIST image, on numpy and onnxruntime alone."""

from .classifier import Classifier, Prediction
from .errors import BundleError, ImageError, InputError, ProviderError, TenpixelsError
from .version import __version__

__all__ = [
    "BundleError",
    "Classifier",
    "ImageError",
    "InputError",
    "Prediction",
    "ProviderError",
    "TenpixelsError",
    "__version__",
]
