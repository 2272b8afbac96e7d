"""The ensemble's two torch modules: the trunk runs first, and the head last."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, max_pool2d

from runtime.preprocess import DIGITS, OLYMPIAD_PIXELS, PIXELS, SIDE, Floats

from ..cnn.network import FEATURES, Cnn, normalise
from .recipe import MEMBERS

VIEWS = 3
_BRIGHT = 0.5  # Of the image's brightest pixel.
_WHOLE_CONTACT = 0.9  # Chosen on MNIST train, by `python -m benchmarks.switch`.


class Trunk(nn.Module):
    """The CNN's features for the image and its 3×3 and 5×5 maximum filters, joined: N×384."""

    def __init__(self, cnn: Cnn) -> None:
        super().__init__()
        self.layers = cnn.net[:-1]

    def forward(self, images: Tensor) -> Tensor:
        plain = normalise(images)
        thick = max_pool2d(plain, 3, stride=1, padding=1)
        thicker = max_pool2d(thick, 3, stride=1, padding=1)  # 3×3 twice is 5×5.
        views = torch.cat([plain, thick, thicker], dim=1).reshape(-1, 1, SIDE, SIDE)
        features: Tensor = self.layers(views)
        return features.reshape(-1, VIEWS * FEATURES)


class Head(nn.Module):
    """Scores, probabilities and shares, from the density, the CNN's last layer and the SVCs."""

    log_density: Tensor
    weights: Tensor
    cnn_only: Tensor

    def __init__(
        self, cnn: Cnn, log_density: Floats, weights: Sequence[float], temperature: float
    ) -> None:
        super().__init__()
        self.last_layer = cnn.net[-1]
        self.temperature = temperature
        self.register_buffer("log_density", torch.from_numpy(log_density))
        self.register_buffer("weights", torch.tensor(weights).reshape(1, -1, 1))
        is_cnn = [float(member == "cnn") for member in MEMBERS]
        self.register_buffer("cnn_only", torch.tensor(is_cnn).reshape(1, -1, 1))

    def forward(
        self, images: Tensor, features: Tensor, blur_scores: Tensor, feature_scores: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        pixels = images.reshape(-1, PIXELS)
        density_scores = linear(pixels.sqrt(), self.log_density)
        cnn_scores = self.last_layer(features[:, -FEATURES:])
        members = torch.cat([density_scores, blur_scores, feature_scores, cnn_scores], dim=1)
        blended = _standardise(members.reshape(-1, len(MEMBERS), DIGITS)) * self.weights
        whole_logits = self.last_layer(features[:, :FEATURES]).reshape(-1, 1, DIGITS)

        # A gate of exactly 0 or 1, since multiplying broadcasts alike in every engine.
        whole = is_whole(pixels).reshape(-1, 1, 1)
        shares = blended * (1 - whole) + whole_logits * (whole * self.cnn_only)
        scores = shares.sum(dim=1)
        whole = whole.reshape(-1, 1)
        temperature = whole + (1 - whole) * self.temperature  # The CNN keeps its own confidence.
        return scores, (scores / temperature).softmax(dim=1), shares


def count_contacts(pixels: Tensor) -> tuple[Tensor, Tensor]:
    """How many pixels are bright, and how many pairs of them are side by side or stacked.

    The last pixel of a row counts as beside the next row's first, where no digit has ink.
    """
    bright = (pixels > _BRIGHT * pixels.amax(dim=1, keepdim=True)).float()
    neighbours = bright[:, 1 : 1 - SIDE] + bright[:, SIDE:]
    return bright.sum(dim=1), (bright[:, :-SIDE] * neighbours).sum(dim=1)


def is_whole(pixels: Tensor) -> Tensor:
    """1 where the bright pixels join into strokes, and 0 for scattered ones or at most ten."""
    bright, contacts = count_contacts(pixels)
    return (bright > OLYMPIAD_PIXELS).float() * (contacts > bright * _WHOLE_CONTACT).float()


def _standardise(scores: Tensor) -> Tensor:
    centred = scores - scores.mean(dim=2, keepdim=True)
    return centred / ((centred * centred).mean(dim=2, keepdim=True).sqrt() + 1e-9)
