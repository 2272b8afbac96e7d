"""`tenpixels train-points`."""

from argparse import ArgumentParser, Namespace

import export

from ...models.cli_defaults import POINTS_EPOCHS
from ..training_command import add_network_options, train_and_report

SUMMARY = "train the points model, for any number of pixels"
EXTRA = "export"


def add_arguments(parser: ArgumentParser) -> None:
    add_network_options(parser, POINTS_EPOCHS)


def run(options: Namespace) -> int:
    return train_and_report(export.train_points, options)
