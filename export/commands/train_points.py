"""`python -m export train-points`."""

import glob
import json
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from runtime import Classifier, __version__
from runtime.bundle import sha256
from runtime.console import SUCCESS, note
from runtime.engine import OUTPUTS
from runtime.errors import InputError
from runtime.evaluation import Evaluation
from runtime.preprocess import DIGITS, IMAGE_SHAPE, OLYMPIAD_PIXELS, Floats, to_bytes

from ..agreement import Outputs, require_agreement
from ..audit.exact import first_copies
from ..convert.finishing import finish
from ..convert.tracing import trace
from ..datasets import Dataset
from ..masking import RULES, Masker
from ..points.network import PointsGraph
from ..points.training import PointsRecipe, train_points
from ..publishing import SINGLE_GRAPH, check_destination, loading_advice, make_bundle, publish
from ..whole_digits import load_whole_digits

_LIBRARIES = ("numpy", "onnx", "onnxscript", "torch")
_BUNDLE = {"kind": "points", "members": ["points"], "chunk_sizes": [256]}
_SAMPLE = 500


def run(options: Namespace) -> int:
    out = options.out
    check_destination(out, _BUNDLE)
    train, test = load_whole_digits(options)
    if np.median(Masker(train.images[:_SAMPLE], 0.5).ink_counts) < OLYMPIAD_PIXELS:
        raise InputError(f"{train.source}: is too dim: most digits lack ten pixels above 0.5")
    if options.hold_out:
        train, test = _hold_out(train, options.hold_out)
    recipe = PointsRecipe(options.epochs, options.seed)
    fields = {**_BUNDLE, "recipe": asdict(recipe), "learned_from": {"train": train.describe()}}
    progress_file = _progress_file(out, fields)
    note(f"Training on {len(train.labels):,} digits. If stopped, the same command carries on")
    graph = PointsGraph(train_points(train, recipe, progress_file)).eval()
    model = finish(trace(graph, {"images": IMAGE_SHAPE}, OUTPUTS), "points")
    bundle = make_bundle(out, {SINGLE_GRAPH: model}, _LIBRARIES, fields)

    classifier = Classifier(bundle, scale=1)
    verdict = _verify(classifier, graph, train.images[:_SAMPLE])
    evaluations = _evaluate(classifier, test) if test else {}
    if test:
        summaries = {rule: evaluation.summary() for rule, evaluation in evaluations.items()}
        bundle.manifest["measured"] = {"held_out": test.describe(), **summaries}
    publish(bundle, out)
    progress_file.unlink()

    print(f"Built {bundle}\n{verdict}\n")
    print("Accuracy on held-out digits" if test else "Not scored: --hold-out N keeps digits back")
    for rule, evaluation in evaluations.items():
        print(f"  {rule:<21}{evaluation.accuracy}")
    print(f"\n{loading_advice(out)}")
    return SUCCESS


def _hold_out(digits: Dataset, count: int) -> list[Dataset]:
    """At random, since a file may be sorted by label, and the same ones for every seed."""
    # An image that occurs twice could not be held out.
    levels = to_bytes(digits.images)
    single = np.flatnonzero(np.bincount(first_copies(levels, levels)) == 1)
    held = np.isin(np.arange(len(levels)), np.random.default_rng(0).permutation(single)[:count])
    if held.sum() < count or len(set(digits.labels[~held])) < DIGITS:
        raise InputError(f"{digits.source}: has too few different digits for --hold-out {count}")
    return [
        replace(digits, images=digits.images[rows], labels=digits.labels[rows])
        for rows in (~held, held)
    ]


def _progress_file(out: Path, fields: dict[str, Any]) -> Path:
    """Named for the recipe and the data, so that no other run resumes from it or replaces it."""
    out, key = out.resolve(), sha256(json.dumps([__version__, fields]).encode())[:12]
    ours = out.with_name(f"{out.name}-{key}.progress")
    any_run = f"{glob.escape(out.name)}-{'?' * len(key)}.progress"
    for other in set(out.parent.glob(any_run)) - {ours}:
        note(f"{other.name} is of a run with other options or data, and is left as it is")
    return ours


def _verify(classifier: Classifier, graph: PointsGraph, digits: Floats) -> str:
    probes = np.concatenate([masks for masks, _ in _mask_by_each_rule(digits).values()])
    expected = Outputs(*(output.numpy() for output in graph(torch.from_numpy(probes))))
    gap = require_agreement(Outputs.of(classifier.classify(probes)), expected, "torch")
    return f"Verified against torch on {len(probes):,} images, to {gap:.0e}"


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
