"""Fresh training examples: the user's digits, drawn and printed ones, and non-digits."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from runtime.contract import DIGITS, PIXELS, SIDE, Array, Digits

from ...data.cursive_styles import CURSIVE_STYLES
from ...data.pen import draw
from ...data.styles import STYLES
from ...data.world_styles import WORLD_STYLES
from ..training.recipe import Epoch
from . import degrading, non_digits
from .network import brighten
from .printed import printed_digits, printed_symbols
from .warping import warp

Stage = Mapping[Callable[[Tensor, Generator], Tensor], float]

# How many of each kind an epoch has, for each real digit.
_DRAWN, _DRAWN_WORLDWIDE, _DRAWN_CURSIVE, _PRINTED, _MASKED = 0.02, 0.13, 0.06, 0.1, 0.07
_PRINTED_SYMBOLS, _WRITTEN_SIGNS, _SCRIBBLES, _SPECKS = 0.03, 0.018, 0.01, 0.003

# An image gets at most one degradation of each stage, with these chances.
_STAGES: list[Stage] = [
    {degrading.embolden: 0.09, degrading.sharpen: 0.08, degrading.skeletonise: 0.03},
    {degrading.coarsen: 0.08, degrading.blur: 0.05, degrading.binarise: 0.05},
    {degrading.fade: 0.06, degrading.soil: 0.04, degrading.rule: 0.04},
]
# Only real digits are occluded: generated ones would teach the wrong odds for a partial stroke.
_MISSING_INK: Stage = {degrading.hide: 0.04, degrading.scatter: 0.015}
# Studies mask digits that are otherwise untouched. Without these the model is underconfident.
_MASKING: Stage = {degrading.hide: 0.625, degrading.scatter: 0.375}

_LAST_WARP_STRENGTH = 0.5  # It falls from 1 over the run, to end near digits as they are written.
_FEWEST_DIGITS = 1000  # Fewer are repeated, so that the pen and the fonts still get their turn.
_CHUNK = 1024


def epochs_of_examples(
    digits: Array, labels: Digits, fonts: Sequence[Path], seed: int, epochs: range
) -> Iterator[Epoch]:
    """Examples for each epoch, that depend only on the seed, the epoch and the run's length."""
    if len(digits) < _FEWEST_DIGITS:
        repeated = np.arange(_FEWEST_DIGITS) % len(digits)
        digits, labels = digits[repeated], labels[repeated]
    printed, printed_labels = printed_digits(fonts)
    symbols = printed_symbols(fonts)

    def count(share: float) -> int:
        return math.ceil(share * len(digits))

    for epoch in epochs:
        rng = np.random.default_rng([seed, 1, epoch])
        strength = 1 - (1 - _LAST_WARP_STRENGTH) * epoch / epochs.stop
        masked = rng.integers(len(digits), size=count(_MASKED))
        glyphs = rng.integers(len(printed), size=count(_PRINTED))
        made = [
            draw(STYLES, count(_DRAWN), rng, variation=0.8),
            draw(WORLD_STYLES, count(_DRAWN_WORLDWIDE), rng, variation=0.75, width=2.2),
            draw(CURSIVE_STYLES, count(_DRAWN_CURSIVE), rng, variation=0.6, width=2.0),
            (printed[glyphs], printed_labels[glyphs]),
        ]
        others = [
            rng.choice(symbols, count(_PRINTED_SYMBOLS)),
            non_digits.written_signs(count(_WRITTEN_SIGNS), rng),
            non_digits.scribbles(count(_SCRIBBLES), rng),
            non_digits.specks(count(_SPECKS), rng),
        ]
        parts = [
            _certain(_vary(digits, strength, [*_STAGES, _MISSING_INK], rng), labels),
            _certain(_vary(digits[masked], 0, [_MASKING], rng), labels[masked]),
            *(_certain(_vary(images, strength, _STAGES, rng), answers) for images, answers in made),
            *(_flat(_vary(images, strength, _STAGES, rng)) for images in others),
        ]
        yield Epoch(*map(np.concatenate, zip(*parts, strict=True)))


def _certain(images: Array, labels: Digits) -> Epoch:
    return Epoch(images, np.eye(DIGITS, dtype=np.float32)[labels])


def _flat(images: Array) -> Epoch:
    """Uniform targets (outlier exposure): they lower confidence, and favour no digit."""
    return Epoch(images, np.full((len(images), DIGITS), 1 / DIGITS, np.float32))


def _vary(levels: Array, warp_strength: float, stages: list[Stage], rng: Generator) -> Array:
    """Warped and degraded copies, as rows of 784 bytes."""
    varied = []
    for chunk in torch.from_numpy(levels).reshape(-1, SIDE, SIDE).split(_CHUNK):
        images = brighten(chunk / 255)
        if warp_strength:
            images = warp(images, warp_strength, rng)
        for stage in stages:
            chances = list(stage.values())
            choices = rng.choice(len(stage) + 1, len(images), p=[*chances, 1 - sum(chances)])
            for index, degrade in enumerate(stage):
                if len(rows := torch.from_numpy(np.flatnonzero(choices == index))):
                    images[rows] = degrade(images[rows], rng)
        varied.append((brighten(images).clamp_(min=0) * 255).round_().byte())
    return torch.cat(varied).reshape(-1, PIXELS).numpy()
