"""Train the finder and the reader together, on fresh scenes."""

from collections.abc import Iterator, Sequence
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

from ...data.scenes import Rng, Scene, SceneGenerator
from ..training.precision import mixed_precision
from ..training.trainer import Trainer
from .batches import FinderBatch, ReaderBatch, finder_batch, reader_batches
from .crop_graph import crop_graph
from .graphs import box_of
from .network import NumbersNetwork, Reader
from .recipe import NumbersRecipe

_COLUMNS_PER_LINE = 64  # A typical line's width, in pixels.
_WIDTHS_PER_STEP = 2  # A step on lines of one width alone would favour numbers of one length.
# Each batch has lines of one width, so its batch norm statistics differ from the running ones that
# inference uses. The last part of the run freezes them, or narrow 1s would be read as blanks.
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

    def make_epochs(epochs: range) -> Iterator[Rng]:
        return (Rng(f"{recipe.seed} {epoch}") for epoch in epochs)

    def run_epoch(rng: Rng) -> float:
        network.reader.train(trainer.epoch < (1 - _FROZEN_SHARE) * recipe.epochs)
        scenes = [generator.make(rng) for _ in range(recipe.scenes)]
        found = _train_finder(trainer, network, scenes, cropper)
        return train_reader(trainer, network.reader, scenes, found, cropper, rng)

    trainer.run(make_epochs, run_epoch, progress_file)
    return network.eval().requires_grad_(False)


def train_reader(
    trainer: Trainer,
    reader: Reader,
    scenes: Sequence[Scene],
    found: Sequence[tuple[Box, float]],
    cropper: Cropper,
    rng: Rng,
) -> float:
    """One pass over the scenes, with the finder's box and presence for each. Gives the loss."""
    batch_size = trainer.recipe.batch
    columns = batch_size * _COLUMNS_PER_LINE // _WIDTHS_PER_STEP
    batches = list(reader_batches(scenes, found, cropper, columns, rng))
    rng.shuffle(batches)
    losses = []
    for start in range(0, len(batches), _WIDTHS_PER_STEP):
        with mixed_precision():
            parts = [
                _reader_loss(reader, each) for each in batches[start : start + _WIDTHS_PER_STEP]
            ]
            loss = torch.stack(parts).sum() / batch_size
            trainer.learn(loss, (start + 1) / (len(batches) + 1))
        losses.append(loss.item())
    return fmean(losses)


def _train_finder(
    trainer: Trainer, network: NumbersNetwork, scenes: list[Scene], cropper: Cropper
) -> list[tuple[Box, float]]:
    """One pass over the scenes. Gives the finder's box and presence probability for each."""
    found: list[tuple[Box, float]] = []
    size = trainer.recipe.batch
    for start in range(0, len(scenes), size):
        batch = scenes[start : start + size]
        examples = finder_batch(batch, cropper)
        with mixed_precision():
            maps, presence = (output.float() for output in network.finder(examples.views))
            trainer.learn(_finder_loss(maps, presence, examples), (start + 1) / (len(scenes) + 1))
        fractions = box_of(maps.detach()).tolist()
        boxes = [
            Box.of(scene.pixels).part(*box) for scene, box in zip(batch, fractions, strict=True)
        ]
        found += zip(boxes, presence.sigmoid().tolist(), strict=True)
    return found


def _finder_loss(maps: Tensor, presence: Tensor, examples: FinderBatch) -> Tensor:
    """The box comes from the maxima along rows and columns, so those are scored too."""
    pairs = [
        (maps, examples.maps),
        *((maps.amax(axis), examples.maps.amax(axis)) for axis in (1, 2)),
    ]
    losses = [binary_cross_entropy_with_logits(*pair) for pair in pairs]
    return torch.stack(losses).sum() + 0.5 * binary_cross_entropy_with_logits(
        presence, examples.presence
    )


def _reader_loss(reader: Reader, batch: ReaderBatch) -> Tensor:
    """Summed over the lines. The CTC loss counts only for numbers."""
    steps, contents = (output.float() for output in reader(batch.lines))
    log_probabilities = steps.log_softmax(dim=2).transpose(0, 1)
    step_counts = torch.full_like(batch.lengths, len(log_probabilities))
    texts = ctc_loss(
        log_probabilities,
        batch.codes,
        step_counts,
        batch.lengths,
        reduction="none",
        zero_infinity=True,
    )
    is_number = batch.contents == Content.NUMBER
    return texts[is_number].sum() + cross_entropy(contents, batch.contents, reduction="sum")
