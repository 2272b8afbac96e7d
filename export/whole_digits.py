"""The whole digits that the training commands learn from."""

from argparse import Namespace
from dataclasses import replace

from runtime.errors import InputError
from runtime.preprocess import has_strokes
from runtime.readers import list_splits

from .datasets import Dataset
from .mnist import find_mnist
from .origins import UNKNOWN, USER, recognise

_SAMPLE = 1000


def load_whole_digits(options: Namespace) -> tuple[Dataset, Dataset | None]:
    """The training set that the options name, and the test split of an MNIST folder."""
    if options.split and not options.train:
        raise InputError("--split goes with --train; MNIST is always trained on its train split")
    if options.train:
        train, test = Dataset.read(options.train, options.split, options.scale), None
    else:
        folder = options.mnist or find_mnist()
        train = Dataset.read(folder, "train")
        test = Dataset.read(folder, "test") if "test" in list_splits(folder) else None
    train.require_each_digit()
    if has_strokes(train.images[:_SAMPLE] > 0).mean() < 0.9:
        raise InputError(f"{train.source}: holds masks, but this command learns from whole digits")
    if train.origin == UNKNOWN:
        origin = recognise(train.images)
        # A folder given as MNIST that is not all of it may still be a part.
        train = replace(train, origin=UNKNOWN if origin == USER and not options.train else origin)
    if test and (origin := recognise(test.images)) != USER:
        test = replace(test, origin=origin)
    return train, test
