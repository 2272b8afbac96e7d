"""The ensemble's two torch modules: the trunk runs first, and the head last."""

import math
from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear, max_pool2d, pad

from runtime.contract import DIGITS, OLYMPIAD_PIXELS, PIXELS, SIDE, Floats
from runtime.masks import BRIGHT, WHOLE_CONTACT

from .cnn.network import FEATURES, MEAN, SPREAD, Cnn
from .recipe import MEMBERS

VIEWS = 3
# Evidence grows as this power of the count of bright pixels, up to this many of them.
# Both were chosen on masks of MNIST train.
_EVIDENCE_POWER, _MOST_EVIDENCE = 0.55, 36


class Trunk(nn.Module):
    """The CNN's features for the image and its 3×3 and 5×5 maximum filters, joined: N×384."""

    def __init__(self, cnn: Cnn) -> None:
        super().__init__()
        self.layers = deepcopy(cnn.net[:-1])
        self.layers.get_parameter("0.weight").data /= SPREAD  # In place of dividing each image.

    def forward(self, images: Tensor) -> Tensor:
        plain = images - MEAN
        thick = max_pool2d(plain, 3, stride=1, padding=1)
        thicker = max_pool2d(thick, 3, stride=1, padding=1)  # 3×3 twice is 5×5.
        views = torch.cat([plain, thick, thicker], dim=1).reshape(-1, 1, SIDE, SIDE)
        features: Tensor = self.layers(views)
        return features.reshape(-1, VIEWS * FEATURES)


class Head(nn.Module):
    """Scores, probabilities and shares, from the density, the CNN's last layer and the SVCs.

    For a lone image each step costs more than its arithmetic, so matrices do the selecting.
    """

    log_density: Tensor
    weights: Tensor
    centring: Tensor
    cnn_only: Tensor

    def __init__(
        self, cnn: Cnn, log_density: Floats, weights: Sequence[float], temperature: float
    ) -> None:
        super().__init__()
        self.temperature = temperature
        self.register_buffer("log_density", torch.from_numpy(log_density))
        self.register_buffer("weights", torch.tensor(weights).reshape(1, -1, 1))
        self.register_buffer("centring", torch.eye(DIGITS) - 1 / DIGITS)
        self.thick_logits = _last_layer(cnn, view=VIEWS - 1)
        self.plain_logits = _last_layer(cnn, view=0)
        is_cnn = [float(member == "cnn") for member in MEMBERS]
        self.register_buffer("cnn_only", torch.tensor(is_cnn).reshape(1, -1, 1))

    def forward(
        self, images: Tensor, features: Tensor, blur_scores: Tensor, feature_scores: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        pixels = images.reshape(-1, PIXELS)
        density_scores = linear(pixels.sqrt(), self.log_density)
        members = [density_scores, blur_scores, feature_scores, self.thick_logits(features)]
        # Some engines take the variance in one pass, which is accurate only around zero.
        centred = torch.cat(members, dim=1).reshape(-1, len(MEMBERS), DIGITS) @ self.centring
        blended = layer_norm(centred, [DIGITS], eps=1e-18) * self.weights
        cnn_alone = self.plain_logits(features).reshape(-1, 1, DIGITS) * self.cnn_only

        whole = is_whole(pixels)
        shares = torch.where(whole.reshape(-1, 1, 1), cnn_alone, blended)
        scores = shares.sum(dim=1)
        # The CNN's logits need no temperature scaling.
        logits = torch.where(whole, scores, temper(scores, pixels, self.temperature))
        return scores, logits.softmax(dim=1), shares


def temper(blend: Tensor, pixels: Tensor, temperature: float) -> Tensor:
    """The blend as logits. `temperature` is its divisor at ten bright pixels.

    Standardising the members erased how much evidence they had, and this puts it back.
    """
    bright, _ = count_contacts(pixels)
    evidence = bright.clamp(max=_MOST_EVIDENCE).pow(_EVIDENCE_POWER)
    return blend * (evidence / (temperature * math.pow(OLYMPIAD_PIXELS, _EVIDENCE_POWER)))


def _last_layer(cnn: Cnn, view: int) -> nn.Linear:
    """The CNN's logits for one view, from the joined features of all."""
    last, layer = cnn.net[-1].state_dict(), nn.Linear(VIEWS * FEATURES, DIGITS, device="meta")
    weight = pad(last["weight"], (view * FEATURES, (VIEWS - 1 - view) * FEATURES))
    layer.load_state_dict({**last, "weight": weight}, assign=True)
    return layer.requires_grad_(False)


def count_contacts(pixels: Tensor) -> tuple[Tensor, Tensor]:
    """How many pixels are bright, and how many pairs of them are side by side or stacked."""
    bright = (pixels > BRIGHT * pixels.amax(dim=1, keepdim=True)).float()
    neighbours = bright[:, 1 : 1 - SIDE] + bright[:, SIDE:]
    return bright.sum(1, keepdim=True), (bright[:, :-SIDE] * neighbours).sum(1, keepdim=True)


def is_whole(pixels: Tensor) -> Tensor:
    """`runtime.masks.is_whole`, N×1, in operators that the graph can carry to any engine."""
    bright, contacts = count_contacts(pixels)
    # OpenCV 4 has no And.
    return torch.minimum(bright - OLYMPIAD_PIXELS, contacts - bright * WHOLE_CONTACT) > 0
