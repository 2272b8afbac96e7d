"""The network: five convolutions and a global maximum."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from runtime.contract import DIGITS

_FAINTEST_PEAK = 1 / 255  # Keeps a blank image from being divided by zero.


def brighten(images: Tensor) -> Tensor:
    """Divide each image by its brightest pixel, so that faint ink reads as any other."""
    return images / images.amax(dim=(-2, -1), keepdim=True).clamp(min=_FAINTEST_PEAK)


def _layer(convolution: nn.Conv2d, *pooling: nn.Module) -> nn.Sequential:
    """Pooling comes first, which leaves the rest a quarter of the work."""
    return nn.Sequential(
        convolution, *pooling, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(inplace=True)
    )


class _Brighten(nn.Module):
    def forward(self, images: Tensor) -> Tensor:
        return brighten(images)


class DigitsNetwork(nn.Sequential):
    """Logits for images from 0 to 1. Global max pooling makes it nearly invariant to a shift."""

    def __init__(self, channels: Sequence[int]) -> None:
        first, second, third, fourth, fifth = channels
        super().__init__(
            _Brighten(),
            _layer(nn.Conv2d(1, first, 5, padding=2, bias=False), nn.MaxPool2d(2)),  # To 14×14.
            _layer(nn.Conv2d(first, second, 3, padding=1, bias=False), nn.MaxPool2d(2)),  # To 7×7.
            _layer(nn.Conv2d(second, third, 3, padding=1, bias=False)),
            _layer(nn.Conv2d(third, fourth, 3, bias=False)),  # To 5×5.
            _layer(nn.Conv2d(fourth, fifth, 3, bias=False)),  # To 3×3.
            nn.MaxPool2d(3),
            nn.Flatten(),
            nn.Linear(fifth, DIGITS),
        )
        self.to(memory_format=torch.channels_last)  # Trains faster.
