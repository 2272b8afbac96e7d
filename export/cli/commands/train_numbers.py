"""`tenpixels train-numbers`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import export
from runtime.cli import SUCCESS

from ...models.cli_defaults import NUMBERS_EPOCHS
from ..bundle_reports import describe_held_out, describe_verification, loading_advice
from ..options import MNIST_HELP, add_seed_option
from ..training_command import add_run_options

SUMMARY = "train the numbers model, for any picture of a number"
EXTRA = "scenes"


def add_arguments(parser: ArgumentParser) -> None:
    add_run_options(parser, NUMBERS_EPOCHS, "rounds of fresh scenes")
    parser.add_argument("--fonts", type=Path, metavar="DIR", help="default: matplotlib's")
    parser.add_argument("--mnist", metavar="DIR", help=MNIST_HELP)
    add_seed_option(parser)


def run(options: Namespace) -> int:
    names = "out", "fonts", "epochs", "seed", "mnist"
    bundle = export.train_numbers(**{name: getattr(options, name) for name in names}).bundle
    print(describe_verification(bundle))
    if "measured" in bundle.manifest:
        print(describe_held_out(bundle, "generated scenes of held-out digits"))
    print(loading_advice(options.out, "NumberReader", "reader"))
    return SUCCESS
