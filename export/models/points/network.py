"""The network: two blurred planes of the image, then gated residual layers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from runtime.contract import DIGITS, SIDE

# Where the cells are centred. The little ink beyond the outer ones counts as on them.
_ROWS, _COLUMNS = torch.linspace(3.5, 24.5, 13), torch.linspace(4.5, 23.5, 12)
_CELLS = len(_ROWS) * len(_COLUMNS)
_BLUR_REACH = 4  # Pixels. The blur's standard deviation is one.
_GREY_LEVEL = 1 / 255
_GREY_GAIN = 200  # One pixel that is one level short of white is enough to make a mask grey.
_UNIT_COUNT = 64  # The projection of this many pixels keeps its size.


def _blur(centres: Tensor) -> Tensor:
    """A 1-D Gaussian downsampling matrix, from pixels to the cells at these centres."""
    positions = torch.arange(SIDE).clamp(centres[0], centres[-1])
    distances = (positions[:, None] - centres).abs()
    # Far tails would underflow into denormal numbers, which many processors are slow at.
    return torch.where(distances < _BLUR_REACH, -(distances**2) / 2, -torch.inf).softmax(dim=1)


class Cells(nn.Module):
    """Blurs a plane down to 13×12 cells, which sum to the plane's sum times `gain`."""

    across: Tensor
    down: Tensor

    def __init__(self, gain: float = 1) -> None:
        super().__init__()
        self.register_buffer("across", _blur(_COLUMNS) * gain)
        self.register_buffer("down", _blur(_ROWS))

    def forward(self, plane: Tensor) -> Tensor:
        # One tall matrix product is faster than a small one for each image.
        columns = (plane @ self.across).transpose(2, 3).reshape(-1, SIDE)
        return (columns @ self.down).reshape(-1, _CELLS)


class Stem(nn.Module):
    """Where pixels are visible and how bright they are, blurred down and projected."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.visible, self.core = Cells(gain=1 / _GREY_LEVEL), Cells()
        self.project = nn.Linear(2 * _CELLS, width)
        self.offset = nn.Linear(1, width)
        nn.init.zeros_(self.project.bias)
        nn.init.normal_(self.offset.weight, std=0.02)
        nn.init.zeros_(self.offset.bias)

    def forward(self, images: Tensor) -> Tensor:
        visible = self.visible(images.clamp(0.0, _GREY_LEVEL))  # A fainter pixel fades out.
        # Sets a stroke's saturated core apart from its edge. Pow would take twice as long.
        core = self.core(images * images * images)
        count = visible.sum(dim=1, keepdim=True)
        # In a mask of 0 and 1, a white pixel need not be in a stroke's core.
        shortfall = count - core.sum(dim=1, keepdim=True)
        is_grey = (shortfall * _GREY_GAIN - 0.5).clamp(0.0, 1.0)
        # Normalises for the pixel count, and gives the network that count as a feature.
        size = ((count + 1) / _UNIT_COUNT).sqrt()
        projected: Tensor = self.project(torch.cat([visible, core], dim=1))
        state: Tensor = projected / size + self.offset(is_grey)
        return state


class Block(nn.Module):
    """A residual gated linear unit, since evidence from separate pixels multiplies."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.gate, self.value = (nn.Linear(width, hidden) for _ in range(2))
        self.out = nn.Linear(hidden, width, bias=False)

    def forward(self, state: Tensor) -> Tensor:
        normal = self.norm(state)
        product = silu(self.gate(normal)) * self.value(normal)
        return torch.addmm(state, product, self.out.weight.T)  # One node, with the sum.


class PointsNetwork(nn.Sequential):
    """Logits for images from 0 to 1."""

    def __init__(self, width: int, hidden: int, blocks: int) -> None:
        super().__init__(
            Stem(width),
            *(Block(width, hidden) for _ in range(blocks)),
            nn.LayerNorm(width),
            nn.Linear(width, DIGITS),
        )
