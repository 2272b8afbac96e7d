"""The arguments that several of these commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from runtime.cli import add_reading_options, whole_number

MNIST_HELP = "MNIST's IDX files (default: download)"


def add_seed_option(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number(0), default=0, metavar="S", help="default: 0")


def add_training_options(parser: ArgumentParser) -> None:
    """Add all that `training_options` reads."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--mnist", metavar="DIR", help=MNIST_HELP)
    source.add_argument("--train", metavar="F", help="whole, labelled digits of your own")
    add_seed_option(parser)
    add_reading_options(parser)


def training_options(options: Namespace) -> dict[str, Any]:
    """The keywords that every training function takes."""
    return {name: getattr(options, name) for name in ("train", "mnist", "seed", "split", "scale")}


def npz_path(text: str) -> Path:
    if not text.lower().endswith(".npz"):
        raise ArgumentTypeError("must end in .npz")
    return Path(text)
