"""The network: two blurred planes of the image, then gated residual layers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from runtime.contract import DIGITS, SIDE

_CELLS = 14  # Along each side of a blurred plane.
_MARGIN = 2.5  # MNIST has next to no ink outside it.


class Stem(nn.Module):
    """Where pixels are visible and how bright they are, blurred down and projected."""

    blur: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        centres = torch.linspace(_MARGIN, SIDE - _MARGIN, _CELLS)
        distances = torch.arange(SIDE)[:, None] - centres
        self.register_buffer("blur", 2 * torch.exp(-(distances**2) / 2))
        self.project = nn.Linear(2 * _CELLS * _CELLS, width)
        self.offset = nn.Parameter(torch.zeros(width))

    def forward(self, images: Tensor) -> Tensor:
        visible = (images * 255).clamp(max=1)  # Under one grey level, a pixel fades out.
        core = images**3  # Sets a stroke's saturated core apart from its edge.
        planes = torch.cat([visible, core], dim=1)
        cells = (planes @ self.blur).transpose(2, 3) @ self.blur
        # Keeps one pixel and a whole digit to a like size, and tells the network which it has.
        size = (visible.sum(dim=(2, 3)) + 1).sqrt()
        projected: Tensor = self.project(cells.flatten(1))
        return projected / size + self.offset


class Block(nn.Module):
    """A product of two projections, since evidence from separate pixels multiplies."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.gate, self.value, self.out = (nn.Linear(width, width) for _ in range(3))

    def forward(self, state: Tensor) -> Tensor:
        normal = self.norm(state)
        update: Tensor = self.out(silu(self.gate(normal)) * self.value(normal))
        return state + update


class PointsNetwork(nn.Sequential):
    """Logits for images from 0 to 1."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__(
            Stem(width),
            *(Block(width) for _ in range(blocks)),
            nn.LayerNorm(width),
            nn.Linear(width, DIGITS),
        )


class PointsGraph(nn.Module):
    """The network with a bundle's outputs: scores, probabilities and its one member's share."""

    def __init__(self, network: PointsNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scores = self.network(images)
        return scores, scores.softmax(dim=1), scores.reshape(-1, 1, DIGITS)
