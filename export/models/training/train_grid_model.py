"""From a recipe and digits to a verified, scored and published bundle."""

import glob
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from runtime import Classifier, __version__
from runtime.bundle import Bundle, sha256
from runtime.contract import DIGITS, FEATURES, IMAGE_SHAPE, INPUT, OUTPUTS
from runtime.errors import log
from runtime.preprocess import to_bytes
from runtime.scoring import Evaluation

from ...convert.finishing import finish
from ...convert.tracing import trace
from ...data.datasets import Dataset
from ...data.mask_sampling import RULES, Masker
from ...publishing import SINGLE_GRAPH, Folder, Outputs, make_bundle, publish, require_agreement
from .recipe import GridRecipe
from .trainer import train_network

_LIBRARIES = ("numpy", "onnx", "onnxscript", "torch")
_VERIFIED_DIGITS = 500
_KEY_LENGTH = 12


class _Graph(nn.Module):
    """A network with a bundle's outputs, and the features that its last layer reads."""

    def __init__(self, network: nn.Sequential) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        *body, head = self.network
        features = images
        for layer in body:
            features = layer(features)
        scores = head(features)
        return scores, scores.softmax(dim=1), scores.reshape(-1, 1, DIGITS), features


def train_grid_model(
    recipe: GridRecipe, train: Dataset, test: Dataset | None, out: Folder | None
) -> Bundle:
    """Train, verify, score on `test` and write to `out`, beside which the progress is kept."""
    fields = {
        "kind": recipe.kind,
        "members": [recipe.kind],
        "chunk_sizes": [recipe.chunk_size],
        "recipe": recipe.describe(),
        "learned_from": {"train": train.describe()},
    }
    progress_file = None if out is None else progress_file_of(Path(out), fields)
    advice = ". If stopped, the same command carries on" if progress_file else ""
    log.info(f"Training on {len(train.labels):,} digits{advice}")
    network = train_network(recipe, to_bytes(train.images), train.labels, progress_file)
    graph = _Graph(network).eval()
    model = finish(trace(graph, {INPUT: IMAGE_SHAPE}, [*OUTPUTS, FEATURES]), recipe.kind)
    bundle = make_bundle(out, {SINGLE_GRAPH: model}, _LIBRARIES, fields, train.seen())

    classifier = Classifier(bundle, scale=1)
    sample = train.take(np.arange(len(train.labels)) < _VERIFIED_DIGITS)
    bundle = bundle.with_fields(verified=_verify(classifier, graph, _masks(sample, recipe)))
    if test:
        scores = {rule: _score(classifier, masks) for rule, masks in _masks(test, recipe).items()}
        bundle = bundle.with_fields(measured={"held_out": test.describe(), **scores})
    if out is not None:
        publish(bundle, out)
    if progress_file:
        progress_file.unlink(missing_ok=True)
    return bundle


def progress_file_of(out: Path, fields: dict[str, Any]) -> Path:
    """Named for the recipe and the data, so that no other run resumes from it or replaces it."""
    out, key = out.resolve(), sha256(json.dumps([__version__, fields]).encode())[:_KEY_LENGTH]
    ours = out.with_name(f"{out.name}-{key}.progress")
    any_run = f"{glob.escape(out.name)}-{'?' * _KEY_LENGTH}.progress"
    for other in set(out.parent.glob(any_run)) - {ours}:
        log.warning(f"{other.name} is of a run with other options or data, and is left as it is")
    return ours


def _masks(digits: Dataset, recipe: GridRecipe) -> dict[str, Dataset]:
    """Under each of the recipe's rules, a mask of every digit that has a pixel to show."""
    rng, drawn = np.random.default_rng(0), {}
    for rule in recipe.rules:
        pixels, min_ink = RULES[rule]
        masker = Masker(digits.images, min_ink)
        if (has_ink := masker.ink_counts > 0).any():
            drawn[rule] = replace(digits, images=masker.draw(pixels, rng)).take(has_ink)
    return drawn


def _verify(classifier: Classifier, graph: _Graph, masks: dict[str, Dataset]) -> dict[str, Any]:
    probes = np.concatenate([each.images for each in masks.values()])
    expected = Outputs(*(output.numpy() for output in graph(torch.from_numpy(probes))[:-1]))
    return require_agreement(Outputs.of(classifier.classify(probes)), expected, "torch")


def _score(classifier: Classifier, masks: Dataset) -> dict[str, Any]:
    evaluation = Evaluation(classifier.bundle)
    evaluation.add(masks.images, masks.labels, classifier.classify(masks.images))
    return evaluation.summary()
