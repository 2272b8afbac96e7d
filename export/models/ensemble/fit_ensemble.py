"""Fit the ensemble, with a temperature from out-of-fold predictions."""

import numpy as np
import torch

from runtime.contract import DIGITS
from runtime.errors import InputError
from runtime.masks import is_whole

from ...data.datasets import Dataset
from ..calibration import fit_temperature
from .cnn.network import Cnn
from .model import Ensemble, extract_features
from .networks import Trunk, temper
from .recipe import Recipe

_ENOUGH_HELD_OUT = 1000  # One number needs no more, and each fold costs a fit.
_MOST_WHOLE = 0.5
MAX_EXAMPLES = 20_000  # An SVC's fitting time grows faster than the square of this.


def check_examples(train: Dataset) -> None:
    """Raise `InputError` unless the ensemble can learn from these."""
    train.require_each_digit(at_least=2)  # So that every fold is fitted on all ten.
    if len(train.labels) > MAX_EXAMPLES:
        raise InputError(
            f"{train.source}: has {len(train.labels):,} examples, over the limit of "
            f"{MAX_EXAMPLES:,}: take a sample with `tenpixels mask --count`"
        )
    if is_whole(train.images).mean() > _MOST_WHOLE:
        raise InputError(
            f"{train.source}: holds mostly whole digits, and the ensemble learns from sparse ones: "
            "mask them first, with `tenpixels mask` or `export.mask`"
        )


def fit_ensemble(cnn: Cnn, train: Dataset, recipe: Recipe) -> Ensemble:
    check_examples(train)
    images, labels = train.images, train.labels
    sparse = ~is_whole(images)
    features = extract_features(Trunk(cnn), images)

    # A small set gets more folds, since each held-out example then weakens the model more.
    fold_count = 20 if len(labels) <= _ENOUGH_HELD_OUT else 5
    # Stratified folds, so that every fold trains on all ten digits.
    folds = np.argsort(np.argsort(labels, kind="stable")) % fold_count
    scores = np.empty((len(labels), DIGITS), np.float32)
    for fold in range(fold_count):
        held = folds == fold
        partial = Ensemble.fit(cnn, images[~held], features[~held], labels[~held], recipe)
        scores[held] = partial.run(images[held], features[held]).scores
        scored = sparse & (folds <= fold)
        if scored.sum() >= _ENOUGH_HELD_OUT:
            break
    logits = temper(torch.from_numpy(scores), torch.from_numpy(images).flatten(1), temperature=1)
    temperature = fit_temperature(logits.numpy()[scored], labels[scored])
    return Ensemble.fit(cnn, images, features, labels, recipe, temperature)
