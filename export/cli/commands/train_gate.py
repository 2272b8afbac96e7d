"""`tenpixels train-gate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import export
from runtime.cli import SUCCESS

from ..bundle_reports import loading_advice
from ..options import MNIST_HELP, add_seed_option

SUMMARY = "fit the gate of auto, between the shipped points and digits"
EXTRA = "export"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    add("--mnist", metavar="DIR", help=MNIST_HELP)
    add_seed_option(parser)


def run(options: Namespace) -> int:
    export.train_gate(out=options.out, seed=options.seed, mnist=options.mnist)
    print(loading_advice(options.out))
    return SUCCESS
