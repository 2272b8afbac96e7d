"""Fine-tune the reader on a user's cells, mixed with generated scenes so that it forgets little.

The finder stays as it is, since cells have no boxes to learn from. It supplies the boxes instead.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import cv2
import numpy as np

from runtime.contract import LINE_HEIGHT, Content
from runtime.errors import InputError, log
from runtime.geometry import Box
from runtime.manifest import NUMBERS
from runtime.number_engine import NumberEngine, Observation
from runtime.reading import digits_of

from ....data import pen
from ....data.fonts import find_fonts
from ....data.scenes import Rng, Scene, SceneGenerator
from ....data.styles import STYLES
from ...training.recipe import Recipe
from ...training.trainer import Trainer
from ..batches import SMALLEST_LEGIBLE
from ..network import Reader
from ..training_loop import train_reader
from .augmentation import augment
from .cells import Cell
from .weights import load_reader

_PEN_DIGITS = 500
_TALLEST_WRITING = 1.5 * LINE_HEIGHT  # Pixels. More would only slow the augmentation down.


@dataclass(frozen=True)
class TuningRecipe(Recipe):
    """An epoch is a pass over the cells, or over a random sample of them if they are many."""

    kind = NUMBERS

    batch: int = 48
    rate: float = 7e-4
    weight_decay: float = 0
    most_cells_per_epoch: int = 1000
    scenes_per_cell: float = 0.5
    start: bytes = field(kw_only=True, repr=False)  # The reader graph that has the first weights.

    def network(self) -> Reader:
        return load_reader(self.start)

    def describe(self) -> dict[str, Any]:
        return {name: value for name, value in super().describe().items() if name != "start"}


def _scene_generator(seed: int) -> SceneGenerator:
    """Needs no download: the pen's digits stand in for MNIST's, and the fonts are matplotlib's."""
    digits, labels = pen.draw(STYLES, _PEN_DIGITS, np.random.default_rng(seed))
    return SceneGenerator(digits.reshape(_PEN_DIGITS, -1), labels, find_fonts(None), seed)


def as_scenes(cells: Sequence[Cell], engine: NumberEngine) -> list[Scene]:
    """The cells that reach the reader, each with the finder's box. That leaves out plain blanks."""
    scenes = []
    for cell in cells:
        [observation] = engine.observe([cell.pixels])
        if observation.box:
            scenes.append(_as_scene(cell, observation.box, _text_to_learn(cell.value, observation)))
        elif cell.value:
            log.warning(f"{cell.name}: no writing is found in it, which tuning cannot mend")
    if not any(scene.text for scene in scenes):
        raise InputError("no cell with a number is left to tune on: give more cells")
    return scenes


def tune_reader(recipe: TuningRecipe, cells: Sequence[Scene], engine: NumberEngine) -> Reader:
    """The tuned reader. `engine` runs the bundle that the tuning starts from."""
    trainer, generator = Trainer(recipe), _scene_generator(recipe.seed)
    reader = cast(Reader, trainer.network)

    def make_epochs(epochs: range) -> Iterator[Rng]:
        return (Rng(f"tuning {recipe.seed} {epoch}") for epoch in epochs)

    def run_epoch(rng: Rng) -> float:
        chosen = rng.sample(cells, min(len(cells), recipe.most_cells_per_epoch))
        scenes = [
            generator.make(rng) for _ in range(math.ceil(recipe.scenes_per_cell * len(chosen)))
        ]
        observations = engine.observe([scene.pixels for scene in scenes])
        found = [
            (each.box, 1.0) if each.box else (Box.of(scene.pixels), 0.0)
            for scene, each in zip(scenes, observations, strict=True)
        ]
        scenes += [augment(cell, rng) for cell in chosen]
        found += [(Box(*cell.boxes[0]), 1.0) for cell in chosen]
        return train_reader(trainer, reader, scenes, found, engine.cropper, rng)

    trainer.run(make_epochs, run_epoch, progress_file=None)
    return reader.requires_grad_(False)


def _text_to_learn(value: str, observation: Observation) -> str:
    """A table of floats saves 7 as 7.0, so the model's count of digits decides which is written."""

    def chance_of_length(text: str) -> float:
        length = len(digits_of(text))
        return sum(p for each, p in observation.texts.items() if len(digits_of(each)) == length)

    return max(value, value.removesuffix(".0") or value, key=chance_of_length)


def _as_scene(cell: Cell, box: Box, text: str) -> Scene:
    """The part of the cell around its writing, reduced if that is large."""
    kept = box.grown(box.height, box.height).within(Box.of(cell.pixels))
    x, y = int(kept.left), int(kept.top)
    pixels = cell.pixels[y : math.ceil(kept.bottom), x : math.ceil(kept.right)]
    scale = min(_TALLEST_WRITING / box.height, 1)
    size = [math.ceil(scale * side) for side in pixels.shape[1::-1]]
    left, top = (round(scale * edge) for edge in (box.left - x, box.top - y))
    right, bottom = left + math.ceil(scale * box.width), top + math.ceil(scale * box.height)
    return Scene(
        cv2.resize(pixels, size, interpolation=cv2.INTER_AREA),
        Content.NUMBER if text else Content.BLANK,
        [(left, top, right, bottom)],
        text,
        max(bottom - top, SMALLEST_LEGIBLE),  # However small it is, someone has read it.
    )
