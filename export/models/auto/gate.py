"""The gate: a small network that predicts whether `digits` would answer better than `points`."""

import torch
from torch import Tensor, nn

from runtime.contract import OLYMPIAD_PIXELS, PIXELS, SIDE

_HIDDEN = 64
_STATISTICS = 6
_LEAST_DOUBT = 1e-5  # Float32 rounding blurs a smaller one, differently in each engine.


def gate_inputs(images: Tensor, features: Tensor, probabilities: Tensor) -> Tensor:
    """The last hidden state of `points`, its doubt, and five statistics of the image."""
    doubt = 1 + _LEAST_DOUBT - probabilities.amax(dim=1, keepdim=True)
    pixels, visible = images.flatten(1), _visible(images)
    count, peak = _total(visible), pixels.amax(dim=1, keepdim=True)
    # A broken stroke has more adjacent pixels than a random mask of as many.
    adjacent = [_total(visible[:, :-step] * visible[:, step:]) for step in (1, SIDE)]
    per_pixel = [3 * each / count.clamp(min=1) for each in (*adjacent, _total(pixels))]
    return torch.cat([features, doubt.log(), count / (PIXELS / 8), peak, *per_pixel], dim=1)


def _visible(images: Tensor) -> Tensor:
    """1 for each nonzero pixel, by Ceil, which is faster than a comparison."""
    return (images.flatten(1) * 0.5).ceil()


def _total(pixels: Tensor) -> Tensor:
    return pixels.sum(dim=1, keepdim=True)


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
        return (torch.minimum(logit, _total(_visible(images)) - OLYMPIAD_PIXELS) > 0).float()
