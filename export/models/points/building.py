"""Train the points model, and make a verified and scored bundle of it."""

import glob
import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from runtime import Classifier, InputError, __version__
from runtime.bundle import sha256
from runtime.contract import IMAGE_SHAPE, INPUT, OLYMPIAD_PIXELS, OUTPUTS, Floats
from runtime.errors import log
from runtime.readers import SourceName
from runtime.scoring import Evaluation

from ...convert.finishing import finish
from ...convert.tracing import trace
from ...data.datasets import Dataset
from ...data.inputs import Data, check_whole_number
from ...data.masking import RULES, Masker
from ...data.whole_digits import load_whole_digits
from ...publishing import (
    SINGLE_GRAPH,
    Folder,
    Outputs,
    check_destination,
    make_bundle,
    publish,
    require_agreement,
)
from .network import PointsGraph
from .training import PointsRecipe, train_network

_LIBRARIES = ("numpy", "onnx", "onnxscript", "torch")
_BUNDLE = {"kind": "points", "members": ["points"], "chunk_sizes": [256]}
_SAMPLE = 500


def train_points(
    train: Data = None,
    *,
    out: Folder | None = None,
    epochs: int = 1200,
    seed: int = 0,
    hold_out: int | None = None,
    mnist: SourceName | None = None,
    split: str | None = None,
    scale: int | None = None,
) -> Classifier:
    """Train the points model on fresh masks of whole digits.

    Args:
        train: A path, or `(images, labels)`. Default: MNIST train.
        out: The bundle's folder. Progress is kept beside it, so the same call carries on after an
            interruption. Without it, nothing is written.
        epochs: How many masks of each digit it sees.
        seed: The same seed gives the same weights on one machine.
        hold_out: How many digits to keep back and score on. Default: a test split, if there is one.
        mnist: A folder with MNIST's IDX files, in place of the download.
        split: The split of `train`. Default: its only one, or `train`.
        scale: 1 or 255, to state the images' range.

    Returns:
        The new model. `bundle.manifest["measured"]` has its accuracy, if it was scored.

    Raises:
        InputError: An argument or an image cannot be used, or `out` holds something else.
        CheckError: The graph disagrees with torch. Nothing is written.
    """
    check_whole_number("epochs", epochs, 1)
    check_whole_number("seed", seed, 0)
    check_destination(out, _BUNDLE)
    digits, test = load_whole_digits(train, mnist, split, scale, hold_out)
    if np.median(Masker(digits.images[:_SAMPLE], 0.5).ink_counts) < OLYMPIAD_PIXELS:
        raise InputError(f"{digits.source}: is too dim: most digits lack ten pixels above 0.5")
    recipe = PointsRecipe(int(epochs), int(seed))
    fields = {**_BUNDLE, "recipe": asdict(recipe), "learned_from": {"train": digits.describe()}}
    log.info(f"Training on {len(digits.labels):,} digits. If stopped, the same command carries on")
    with tempfile.TemporaryDirectory() as scratch, torch.random.fork_rng(devices=[]):
        progress_file = _progress_file(
            Path(scratch, "points") if out is None else Path(out), fields
        )
        graph = PointsGraph(train_network(digits, recipe, progress_file)).eval()
    model = finish(trace(graph, {INPUT: IMAGE_SHAPE}, OUTPUTS), "points")
    bundle = make_bundle(out, {SINGLE_GRAPH: model}, _LIBRARIES, fields, digits.seen())

    classifier = Classifier(bundle, scale=1)
    bundle = bundle.with_fields(verified=_verify(classifier, graph, digits.images[:_SAMPLE]))
    if test:
        summaries = {rule: each.summary() for rule, each in _evaluate(classifier, test).items()}
        bundle = bundle.with_fields(measured={"held_out": test.describe(), **summaries})
    if out is not None:
        publish(bundle, out)
    progress_file.unlink(missing_ok=True)
    return Classifier(bundle, scale=scale)


def _progress_file(out: Path, fields: dict[str, Any]) -> Path:
    """Named for the recipe and the data, so that no other run resumes from it or replaces it."""
    out, key = out.resolve(), sha256(json.dumps([__version__, fields]).encode())[:12]
    ours = out.with_name(f"{out.name}-{key}.progress")
    any_run = f"{glob.escape(out.name)}-{'?' * len(key)}.progress"
    for other in set(out.parent.glob(any_run)) - {ours}:
        log.warning(f"{other.name} is of a run with other options or data, and is left as it is")
    return ours


def _verify(classifier: Classifier, graph: PointsGraph, digits: Floats) -> dict[str, Any]:
    probes = np.concatenate([masks for masks, _ in _mask_by_each_rule(digits).values()])
    expected = Outputs(*(output.numpy() for output in graph(torch.from_numpy(probes))))
    return require_agreement(Outputs.of(classifier.classify(probes)), expected, "torch")


def _mask_by_each_rule(images: Floats) -> dict[str, tuple[Floats, Any]]:
    """Masks, and the rows that they are of: a digit with no pixel to show has none."""
    rng, drawn = np.random.default_rng(0), {}
    for rule, (pixels, min_ink) in RULES.items():
        masker = Masker(images, min_ink)
        if (rows := np.flatnonzero(masker.ink_counts)).size:
            drawn[rule] = masker.draw(pixels, rng)[rows], rows
    return drawn


def _evaluate(classifier: Classifier, test: Dataset) -> dict[str, Evaluation]:
    evaluations = {}
    for rule, (masks, rows) in _mask_by_each_rule(test.images).items():
        evaluations[rule] = Evaluation(classifier.bundle)
        evaluations[rule].add(masks, test.labels[rows], classifier.classify(masks))
    return evaluations
