"""The ensemble's four graphs."""

from copy import deepcopy
from typing import Any

from torch import nn

from runtime.contract import DIGITS, IMAGE_SHAPE, OUTPUTS

from ...convert.finishing import finish
from ...convert.tracing import trace
from ...convert.winograd import PooledConvolution
from .cnn.network import FEATURES
from .model import Ensemble
from .networks import VIEWS, Trunk
from .svc_graphs import convert_blur_svc, convert_feature_svc

CHUNK_SIZES = [16, 128, 128, 128]  # More would push the trunk's convolutions out of cache.
JOINED_FEATURES = (VIEWS * FEATURES,)
HEAD_INPUTS = {
    "images": IMAGE_SHAPE,
    "features": JOINED_FEATURES,
    "blur_scores": (DIGITS,),
    "feature_scores": (DIGITS,),
}


def convert_ensemble(ensemble: Ensemble) -> dict[str, bytes]:
    """The graphs by file name, in running order."""
    models = {
        "trunk": trace(
            _with_less_arithmetic(ensemble.trunk), {"images": IMAGE_SHAPE}, ["features"]
        ),
        "blur_svc": convert_blur_svc(ensemble.blur_svc),
        "feature_svc": convert_feature_svc(ensemble.feature_svc),
        "head": trace(ensemble.head, HEAD_INPUTS, OUTPUTS),
    }
    return {f"{name}.onnx": finish(model, name) for name, model in models.items()}


def _with_less_arithmetic(trunk: Trunk) -> Trunk:
    """The second convolution is most of the ensemble's work."""
    faster = deepcopy(trunk)
    layers: list[Any] = list(faster.layers.children())
    faster.layers = nn.Sequential(*layers[:3], PooledConvolution(layers[3]), *layers[6:])
    return faster.eval().requires_grad_(False)
