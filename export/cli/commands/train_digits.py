"""`tenpixels train-digits`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import export

from ...models.cli_defaults import DIGITS_EPOCHS
from ..training_command import add_network_options, train_and_report

SUMMARY = "train the digits model, for whole digits by anyone"
EXTRA = "export"


def add_arguments(parser: ArgumentParser) -> None:
    add_network_options(parser, DIGITS_EPOCHS)
    parser.add_argument("--fonts", type=Path, metavar="DIR", help="fonts besides matplotlib's")


def run(options: Namespace) -> int:
    return train_and_report(partial(export.train_digits, fonts=options.fonts), options)
