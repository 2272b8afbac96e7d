"""The two networks. Each takes standardised grey pixels, N×1×H×W, and is fully convolutional."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle

from runtime.contract import CHARACTERS, Content

Size = int | tuple[int, int]


def _conv_block(
    inputs: int, outputs: int, kernel: Size = 3, stride: Size = 1, pad: Size = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, pad, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int, kernel: Size = 3, pad: Size = 1) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, channels, kernel, 1, pad, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.norm(self.convolution(features)))


def _global_max(features: Tensor) -> Tensor:
    return features.amax(dim=(2, 3), keepdim=True)


class _GlobalContext(nn.Module):
    """Adds a global max pool of the features back to every position."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(channels, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.mix(_global_max(features)))


class Finder(nn.Module):
    """The detector: a heat map of the writing, and whether there is any."""

    STRIDE = 4  # Input pixels for each cell of the heat map.

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            _conv_block(1, 16, 5, stride=2, pad=2),
            _conv_block(16, 32, stride=2),
            _conv_block(32, channels, stride=2),
            _Residual(channels),
            _GlobalContext(channels),
            _Residual(channels),
            _Residual(channels),
        )
        self.map = nn.Conv2d(channels, 4, 1)
        self.presence = nn.Conv2d(channels, 1, 1)

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor]:
        """Logits: the heat map, N×H/4×W/4, and the presence of any writing, N."""
        features = self.features(views)
        return pixel_shuffle(self.map(features), 2)[:, 0], _global_max(
            self.presence(features)
        ).flatten()


class Reader(nn.Module):
    """The recogniser: CTC over a line 32 pixels high, and a classifier of its `Content`."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            _conv_block(1, 32, 5, stride=2, pad=2),
            _conv_block(32, 64, stride=2),
            _Residual(64),
            _conv_block(64, 96, stride=(2, 1)),
            _conv_block(
                96, channels, (4, 1), pad=0
            ),  # Leaves one row, with a CTC step for 4 columns.
            _Residual(channels, (1, 3), (0, 1)),
            _GlobalContext(channels),
            _Residual(channels, (1, 3), (0, 1)),
            _Residual(channels, (1, 3), (0, 1)),
        )
        self.characters = nn.Conv2d(channels, 1 + len(CHARACTERS), 1)
        self.content = nn.Conv2d(channels, len(Content), 1)

    def forward(self, lines: Tensor) -> tuple[Tensor, Tensor]:
        """Logits: for CTC, N×steps×14, and of each kind of content, N×5."""
        features = self.features(lines)
        steps = self.characters(features)[:, :, 0].transpose(1, 2)
        return steps, self.content(_global_max(features)).flatten(1)


class NumbersNetwork(nn.Module):
    """The finder and the reader as one module, so that one trainer handles both."""

    def __init__(self, finder_channels: int, reader_channels: int) -> None:
        super().__init__()
        self.finder, self.reader = Finder(finder_channels), Reader(reader_channels)
        self.to(memory_format=torch.channels_last)  # Trains faster.
