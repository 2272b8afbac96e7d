"""`tenpixels train-points`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import export
from runtime.cli import SUCCESS, whole_number

from ..bundle_reports import describe_held_out, describe_verification, loading_advice
from ..options import add_training_options, training_options

SUMMARY = "train the points model, for any number of pixels"
EXTRA = "export"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    add("--epochs", type=whole_number(1), default=1200, help="masks of each digit (default: 1200)")
    add("--hold-out", type=whole_number(1), metavar="N", help="keep N digits back to score on")
    add_training_options(parser)


def run(options: Namespace) -> int:
    bundle = export.train_points(
        **training_options(options),
        epochs=options.epochs,
        hold_out=options.hold_out,
        out=options.out,
    ).bundle
    print(describe_verification(bundle))
    print(describe_held_out(bundle))
    print(loading_advice(options.out))
    return SUCCESS
