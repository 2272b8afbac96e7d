"""Train the finder and the reader together, on fresh scenes."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import cast

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, ctc_loss

from runtime.contract import Content
from runtime.cropping import Cropper
from runtime.geometry import Box
from runtime.sessions import CPU, open_session

from ...data.scenes import Dice, Scene, SceneGenerator
from ..learning.trainer import Trainer
from .crop_graph import crop_graph
from .examples import Lines, Views, finder_batch, reader_batches
from .graphs import box_of
from .network import NumbersNetwork, Reader
from .recipe import NumbersRecipe

_COLUMNS_PER_LINE = 64  # Of a usual line.
_WIDTHS_PER_STEP = 2  # A step on lines of one width alone would favour numbers of one length.
# The reader's batch norm sees one width at a time, but has one set of statistics in use. Much of
# the run freezes them, or it would take the narrowest lines, the bare 1s, for blanks.
_FROZEN_SHARE, _NORM_MOMENTUM = 0.62, 0.01


def train_networks(
    recipe: NumbersRecipe, generator: SceneGenerator, progress_file: Path | None
) -> NumbersNetwork:
    """The trained networks. Carries on from `progress_file` if it is there, and updates it."""
    trainer = Trainer(recipe)
    network = cast(NumbersNetwork, trainer.network)
    cropper = Cropper(open_session("the crop graph", crop_graph(), {CPU: {}}))
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = _NORM_MOMENTUM

    def make_epochs(epochs: range) -> Iterator[Dice]:
        return (Dice(f"{recipe.seed} {epoch}") for epoch in epochs)

    def run_epoch(dice: Dice) -> float:
        network.reader.train(trainer.epoch < (1 - _FROZEN_SHARE) * recipe.epochs)
        scenes = [generator.make(dice) for _ in range(recipe.scenes)]
        found = _train_finder(trainer, network, scenes, cropper)
        columns = recipe.batch * _COLUMNS_PER_LINE // _WIDTHS_PER_STEP
        batches = list(reader_batches(scenes, found, cropper, columns, dice))
        dice.shuffle(batches)
        losses = []
        for start in range(0, len(batches), _WIDTHS_PER_STEP):
            with _fast_arithmetic():
                parts = [
                    _reader_loss(network.reader, each)
                    for each in batches[start : start + _WIDTHS_PER_STEP]
                ]
                trainer.learn(
                    loss := torch.stack(parts).sum() / recipe.batch,
                    (start + 1) / (len(batches) + 1),
                )
            losses.append(loss.item())
        return fmean(losses)

    trainer.run(make_epochs, run_epoch, progress_file)
    return network.eval().requires_grad_(False)


def _fast_arithmetic() -> torch.autocast:
    """bfloat16 where the processor has it: half as fast again there, and far slower elsewhere."""
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.autocast("cpu", torch.bfloat16, enabled=is_native)


def _train_finder(
    trainer: Trainer, network: NumbersNetwork, scenes: list[Scene], cropper: Cropper
) -> list[tuple[Box, float]]:
    """One pass over the scenes. Gives the box that the finder saw in each, and how surely."""
    found: list[tuple[Box, float]] = []
    size = trainer.recipe.batch
    for start in range(0, len(scenes), size):
        batch = scenes[start : start + size]
        examples = finder_batch(batch, cropper)
        with _fast_arithmetic():
            maps, presence = (output.float() for output in network.finder(examples.views))
            trainer.learn(_finder_loss(maps, presence, examples), (start + 1) / (len(scenes) + 1))
        shares = box_of(maps.detach()).tolist()
        boxes = [Box.of(scene.pixels).part(*box) for scene, box in zip(batch, shares, strict=True)]
        found += zip(boxes, presence.sigmoid().tolist(), strict=True)
    return found


def _finder_loss(maps: Tensor, presence: Tensor, examples: Views) -> Tensor:
    """The box comes from the maxima along rows and columns, so those are scored too."""
    pairs = [
        (maps, examples.maps),
        *((maps.amax(axis), examples.maps.amax(axis)) for axis in (1, 2)),
    ]
    losses = [binary_cross_entropy_with_logits(*pair) for pair in pairs]
    return torch.stack(losses).sum() + 0.5 * binary_cross_entropy_with_logits(
        presence, examples.presence
    )


def _reader_loss(reader: Reader, batch: Lines) -> Tensor:
    """Summed over the lines. Only numbers have characters to learn."""
    steps, contents = (output.float() for output in reader(batch.lines))
    log_chances = steps.log_softmax(dim=2).transpose(0, 1)
    step_counts = torch.full_like(batch.lengths, len(log_chances))
    texts = ctc_loss(
        log_chances, batch.codes, step_counts, batch.lengths, reduction="none", zero_infinity=True
    )
    is_number = batch.contents == Content.NUMBER
    return texts[is_number].sum() + cross_entropy(contents, batch.contents, reduction="sum")
