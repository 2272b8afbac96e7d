"""`tenpixels train-cnn`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import export
from runtime.cli import SUCCESS, describe_accuracy, whole_number
from runtime.writing import printable

from ...models.ensemble.cnn import DEFAULT_EPOCHS
from ..options import add_training_options, training_options

SUMMARY = "train the ensemble's CNN on whole digits"
EXTRA = "export"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="F.pth", help="the state dict")
    parser.add_argument(
        "--epochs", type=whole_number(1), default=DEFAULT_EPOCHS, help="default: %(default)s"
    )
    add_training_options(parser)


def run(options: Namespace) -> int:
    trained = export.train_cnn(**training_options(options), epochs=options.epochs, out=options.out)
    digits = "the test split" if trained.is_held_out else "the training digits, none held out"
    print(f"Accuracy on {digits}: {describe_accuracy(trained.accuracy)}")
    print(f"Wrote {printable(str(options.out))}")
    return SUCCESS
