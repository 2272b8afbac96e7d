"""Read digits in sparse MNIST images and numbers in pictures, on numpy and onnxruntime alone."""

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
from .number_reader import NumberReader
from .prediction import Prediction
from .reading import Reading
from .version import __version__

__all__ = [
    "BundleError",
    "CheckError",
    "Classifier",
    "ImageError",
    "InputError",
    "MissingExtraError",
    "NumberReader",
    "Prediction",
    "ProviderError",
    "Reading",
    "TenpixelsError",
    "__version__",
]
