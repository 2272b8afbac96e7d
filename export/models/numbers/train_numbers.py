"""Train the numbers model, and make a verified and scored bundle of it."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from runtime import NumberReader
from runtime.bundle import Bundle
from runtime.contract import Content
from runtime.errors import log
from runtime.preprocess import to_bytes
from runtime.readers import SourceName
from runtime.scoring import NumberEvaluation

from ...data.datasets import Dataset
from ...data.fonts import find_fonts
from ...data.scenes import Rng, SceneGenerator
from ...data.whole_digits import load_whole_digits
from ...publishing import Folder, check_destination, make_bundle, publish
from ..cli_defaults import NUMBERS_EPOCHS
from ..torch_threads import on_one_thread
from ..training.train_grid_model import progress_file_of
from .graphs import FinderGraph, ReaderGraph, make_graphs
from .recipe import NumbersRecipe
from .training_loop import train_networks
from .verification import FINDER, READER, VERIFIED_PICTURES, summarise, verify

_LIBRARIES = ("numpy", "onnx", "onnxscript", "torch")
_SCORED_SCENES, _SCORED_DIGITS = 2000, 2000
_SMALLEST_SCORED = 11  # Pixels. Smaller digits are only there to train the finder.


def train_numbers(
    *,
    out: Folder | None = None,
    fonts: str | os.PathLike[str] | None = None,
    epochs: int = NUMBERS_EPOCHS,
    seed: int = 0,
    mnist: SourceName | None = None,
) -> NumberReader:
    """Train the numbers model on generated scenes of MNIST train, the pen's digits and fonts.

    Args:
        out: The bundle's folder. Progress is kept beside it, so the same call carries on after an
            interruption. Without it, nothing is written.
        fonts: A folder with TrueType or OpenType fonts, at any depth. Default: matplotlib's.
        epochs: The number of epochs, of 6,144 fresh scenes each.
        seed: The same seed gives the same weights on one machine.
        mnist: A folder with MNIST's IDX files, in place of the download.

    Returns:
        The new model. `bundle.manifest["measured"]` has its accuracy on scenes of MNIST test.

    Raises:
        InputError: An argument cannot be used, or `out` holds something else.
        CheckError: A graph disagrees with torch. Nothing is written.
    """
    recipe = NumbersRecipe(epochs, seed)
    check_destination(out, {"kind": recipe.kind})
    font_files = find_fonts(fonts)
    train, test = load_whole_digits(None, mnist, None, None)
    generator = SceneGenerator(to_bytes(train.images), train.labels, font_files, seed)
    fields = {
        "kind": recipe.kind,
        "members": [recipe.kind],
        "chunk_sizes": [1, 32, 32],
        "recipe": recipe.describe(),
        "learned_from": {"train": train.describe()},
        "fonts": sorted({typeface.family for typeface in generator.typefaces}),
    }
    progress_file = None if out is None else progress_file_of(Path(out), fields)
    advice = ". If stopped, the same command carries on" if progress_file else ""
    log.info(
        f"Training on {len(train.labels):,} digits and {len(generator.typefaces):,} fonts{advice}"
    )
    with on_one_thread():  # The networks are too small for a second thread to help.
        network = train_networks(recipe, generator, progress_file)

    bundle = make_bundle(out, make_graphs(network), _LIBRARIES, fields)
    rng = Rng("verification")
    pictures = [generator.make(rng).pixels for _ in range(VERIFIED_PICTURES)]
    modules = {FINDER: FinderGraph(network.finder), READER: ReaderGraph(network.reader)}
    bundle = bundle.with_fields(verified=verify(bundle, modules, pictures))
    if test:
        bundle = bundle.with_fields(measured=_score(bundle, test, font_files))
    if out is not None:
        publish(bundle, out)
    if progress_file:
        progress_file.unlink(missing_ok=True)
    return NumberReader(bundle)


def _score(bundle: Bundle, test: Dataset, fonts: list[Path]) -> dict[str, Any]:
    """Accuracy on scenes of held-out digits. The fonts and the pen's styles are not held out."""
    test = test.take(np.arange(len(test.labels)) < _SCORED_DIGITS)
    generator = SceneGenerator(to_bytes(test.images), test.labels, fonts, seed=1)
    rng = Rng("score")
    scenes = [generator.make(rng) for _ in range(_SCORED_SCENES)]
    scenes = [
        each for each in scenes if each.content <= Content.BLANK and each.size >= _SMALLEST_SCORED
    ]
    evaluation = NumberEvaluation()
    for scene, reading in zip(
        scenes, NumberReader(bundle).read([each.pixels for each in scenes]), strict=True
    ):
        evaluation.add(reading, scene.text)
    scores = {kind: summarise(each) for kind, each in evaluation.kinds.items()}
    return {"held_out": test.describe(), **scores}
