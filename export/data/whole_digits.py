"""The whole digits that networks learn from, and those that they are scored on."""

from dataclasses import replace

import numpy as np

from runtime import InputError
from runtime.contract import DIGITS
from runtime.manifest import Origin
from runtime.masks import are_whole_digits
from runtime.preprocess import to_bytes
from runtime.readers import SourceName, find_mnist, list_splits, read
from runtime.scoring import fingerprint

from .datasets import Dataset
from .inputs import Data, check_whole_number, is_path
from .origins import recognise, signature_of


def load_whole_digits(
    train: Data,
    mnist: SourceName | None,
    split: str | None,
    scale: int | None,
    hold_out: int | None = None,
) -> tuple[Dataset, Dataset | None]:
    """The digits to train on, and those to score on: the held-out ones, or else a test split.

    With no `train`, they are MNIST's, from the folder `mnist` or the download.
    """
    is_own = train is not None
    if is_own and mnist is not None:
        raise InputError("give --train or --mnist, not both")
    if split and not is_own:
        raise InputError("--split goes with --train; MNIST is always trained on its train split")
    if not is_own:
        train, split = find_mnist() if mnist is None else mnist, "train"
    splits = list_splits(train) if is_path(train) else []
    if split is None and len(splits) > 1 and "train" in splits:
        split = "train"
    digits = _recognised(Dataset.read(train, split, scale), is_own)
    digits.require_each_digit()
    if not are_whole_digits(digits.images):
        raise InputError(f"{digits.source}: holds masks, but this learns from whole digits")

    if hold_out is not None:
        return _hold_out(digits, hold_out)
    if "test" not in splits:
        return digits, None
    return digits, _test_split(train, scale, digits)


def _recognised(digits: Dataset, is_own: bool) -> Dataset:
    if digits.origin != Origin.UNKNOWN:
        return digits
    origin = recognise(signature_of(to_bytes(digits.images)))
    # A folder given as MNIST that is not all of it may still be a part.
    return replace(digits, origin=origin) if is_own or origin != Origin.USER else digits


def _test_split(source: SourceName, scale: int | None, train: Dataset) -> Dataset | None:
    """Those of its images that are not in `train`. Kaggle's has no labels, and is no use."""
    examples = read(source, "test")
    if examples.labels is None:
        return None
    test = _recognised(Dataset.read(examples, None, scale), is_own=False)
    is_new = ~train.seen().holds(fingerprint(to_bytes(test.images)))
    return test.take(is_new) if is_new.any() else None


def _hold_out(digits: Dataset, count: int) -> tuple[Dataset, Dataset]:
    """At random, since a file may be sorted by label, and the same ones for every seed."""
    check_whole_number("hold_out", count, 1)
    # An image that occurs twice could not be held out.
    _, first, copies = np.unique(
        fingerprint(to_bytes(digits.images)), return_index=True, return_counts=True
    )
    single = np.sort(first[copies == 1])
    held = np.zeros(len(digits.labels), bool)
    held[np.random.default_rng(0).permutation(single)[:count]] = True
    if held.sum() < count or len(set(digits.labels[~held])) < DIGITS:
        raise InputError(f"{digits.source}: has too few different digits for --hold-out {count}")
    return digits.take(~held), digits.take(held)
