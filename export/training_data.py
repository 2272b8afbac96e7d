"""The whole digits that the training commands learn from."""

from argparse import Namespace
from dataclasses import replace

from runtime.errors import InputError
from runtime.readers import list_splits

from .datasets import Dataset
from .mnist import find_mnist
from .origins import MNIST_TRAIN, UNKNOWN, recognise


def load_training_data(options: Namespace) -> tuple[Dataset, Dataset | None]:
    """The training set that the options name, and MNIST test where it is MNIST."""
    if options.train:
        train, test = Dataset.read(options.train, options.split, options.scale), None
        if train.origin == UNKNOWN:
            train = replace(train, origin=recognise(train.images))
    elif options.split:
        raise InputError("--split goes with --train; MNIST is always trained on its train split")
    else:
        folder = options.mnist or find_mnist()
        train = replace(Dataset.read(folder, "train"), origin=MNIST_TRAIN)
        test = Dataset.read(folder, "test") if "test" in list_splits(folder) else None
    train.require_each_digit()
    return train, test
