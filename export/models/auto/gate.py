"""The gate: a small network that predicts whether `digits` would answer better than `points`."""

import torch
from torch import Tensor, nn

from runtime.contract import OLYMPIAD_PIXELS, PIXELS

_HIDDEN = 64
_STATISTICS = 3
_LEAST_DOUBT = 1e-5  # Float32 rounding blurs a smaller one, differently in each engine.


def gate_inputs(images: Tensor, features: Tensor, probabilities: Tensor) -> Tensor:
    """The last hidden state of `points`, its doubt, and the image's pixel count and peak."""
    doubt = 1 + _LEAST_DOUBT - probabilities.amax(dim=1, keepdim=True)
    peak = images.flatten(1).amax(dim=1, keepdim=True)
    return torch.cat([features, doubt.log(), _visible(images) / (PIXELS / 8), peak], dim=1)


def _visible(images: Tensor) -> Tensor:
    """Counts the nonzero pixels with Ceil, which is faster than a comparison."""
    return (images.flatten(1) * 0.5).ceil().sum(dim=1, keepdim=True)


class Gate(nn.Sequential):
    """From `gate_inputs` to a logit, which is positive where `digits` is worth asking."""

    def __init__(self, features: int) -> None:
        super().__init__(
            nn.Linear(features + _STATISTICS, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )


class GateGraph(nn.Module):
    """Gives 1 for an image that goes on to `digits`, which a ten-pixel mask never does."""

    def __init__(self, gate: Gate) -> None:
        super().__init__()
        self.gate = gate

    def forward(self, images: Tensor, features: Tensor, probabilities: Tensor) -> Tensor:
        logit = self.gate(gate_inputs(images, features, probabilities))
        # Min stands for And, which OpenCV 4 lacks.
        return (torch.minimum(logit, _visible(images) - OLYMPIAD_PIXELS) > 0).float()
