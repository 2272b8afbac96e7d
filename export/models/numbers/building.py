"""Train the numbers model, and make a verified and scored bundle of it."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from runtime import CheckError, NumberReader
from runtime.bundle import Bundle
from runtime.contract import LINE_HEIGHT, VIEW_SIDE, Content
from runtime.errors import log
from runtime.geometry import Box
from runtime.number_engine import NumberEngine
from runtime.preprocess import to_bytes
from runtime.readers import SourceName
from runtime.scoring import NumberEvaluation
from runtime.sessions import CPU, open_session

from ...data.datasets import Dataset
from ...data.fonts import find_fonts
from ...data.scenes import Dice, Scene, SceneGenerator
from ...data.whole_digits import load_whole_digits
from ...publishing import TOLERANCE, Folder, check_destination, differences, make_bundle, publish
from ..epochs import NUMBERS_EPOCHS
from ..learning.bundling import progress_file_of
from ..torch_threads import on_one_thread
from .graphs import FinderGraph, ReaderGraph, make_graphs
from .network import NumbersNetwork
from .recipe import NumbersRecipe
from .training import train_networks

_LIBRARIES = ("numpy", "onnx", "onnxscript", "torch")
_VERIFIED_SCENES, _SCORED_SCENES, _SCORED_DIGITS = 64, 2000, 2000
_SMALLEST_SCORED = 11  # Pixels. Smaller digits are in the scenes to teach the finder.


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
        epochs: How many times it gets 6,144 fresh scenes.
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
        "recipe": asdict(recipe),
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
    dice = Dice("verification")
    bundle = bundle.with_fields(
        verified=_verify(bundle, network, [generator.make(dice) for _ in range(_VERIFIED_SCENES)])
    )
    if test:
        bundle = bundle.with_fields(measured=_score(bundle, test, font_files))
    if out is not None:
        publish(bundle, out)
    if progress_file:
        progress_file.unlink(missing_ok=True)
    return NumberReader(bundle)


def _verify(bundle: Bundle, network: NumbersNetwork, scenes: list[Scene]) -> dict[str, Any]:
    """At other sizes than the graphs were traced at, which shows that those axes are free."""
    cropper, largest = NumberEngine(bundle, {CPU: {}}).cropper, 0.0
    for file, module, size in [
        ("finder.onnx", FinderGraph(network.finder), (3 * VIEW_SIDE, VIEW_SIDE)),
        ("reader.onnx", ReaderGraph(network.reader), (LINE_HEIGHT, 3 * LINE_HEIGHT)),
    ]:
        crops = np.concatenate(
            [cropper.crop(each.pixels, Box.of(each.pixels), *size) for each in scenes]
        )
        session = open_session(file, bundle.graphs[file], {CPU: {}})
        actual = session.run(None, {session.get_inputs()[0].name: crops})
        for ours, expected in zip(actual, module(torch.from_numpy(crops)), strict=True):
            largest = max(largest, float(differences(ours, expected.numpy()).max()))
    if largest > TOLERANCE:
        raise CheckError(
            f"the new bundle disagrees with torch by up to {largest:.3g}, so it was not written"
        )
    return {
        "against": "torch",
        "images": len(scenes),
        "largest_difference": float(f"{largest:.0e}"),
        "near_ties": 0,
    }


def _score(bundle: Bundle, test: Dataset, fonts: list[Path]) -> dict[str, Any]:
    """On scenes whose real digits are new to the model. The fonts and the pen's styles are not."""
    test = test.take(np.arange(len(test.labels)) < _SCORED_DIGITS)
    generator, dice = (
        SceneGenerator(to_bytes(test.images), test.labels, fonts, seed=1),
        Dice("score"),
    )
    scenes = [generator.make(dice) for _ in range(_SCORED_SCENES)]
    scenes = [
        each for each in scenes if each.content <= Content.BLANK and each.size >= _SMALLEST_SCORED
    ]
    evaluation = NumberEvaluation()
    for scene, reading in zip(
        scenes, NumberReader(bundle).read([each.pixels for each in scenes]), strict=True
    ):
        evaluation.add(reading, scene.text)
    scores = {
        kind: {
            "images": each.total,
            "accuracy": round(each.value, 4),
            "interval": [round(bound, 4) for bound in each.interval],
        }
        for kind, each in evaluation.kinds.items()
    }
    return {"held_out": test.describe(), **scores}
