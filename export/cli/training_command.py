"""The options and the report that the training commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from runtime import Classifier
from runtime.cli import SUCCESS, whole_number

from .bundle_reports import describe_held_out, describe_verification, loading_advice
from .options import add_training_options, training_options


def add_run_options(parser: ArgumentParser, epochs: int, meaning: str) -> None:
    """Add `--out`, and `--epochs` with its default and what it counts."""
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    epochs_help = f"{meaning} (default: {epochs})"
    add("--epochs", type=whole_number(1), default=epochs, metavar="N", help=epochs_help)


def add_network_options(parser: ArgumentParser, epochs: int) -> None:
    """Add all that `train_and_report` reads. `epochs` is the default."""
    add_run_options(parser, epochs, "passes over the digits")
    parser.add_argument(
        "--hold-out", type=whole_number(1), metavar="N", help="keep N digits back to score on"
    )
    add_training_options(parser)


def train_and_report(train: Callable[..., Classifier], options: Namespace) -> int:
    """Call a public training function, and print what it made."""
    bundle = train(
        **training_options(options),
        epochs=options.epochs,
        hold_out=options.hold_out,
        out=options.out,
    ).bundle
    print(describe_verification(bundle))
    print(describe_held_out(bundle))
    print(loading_advice(options.out))
    return SUCCESS
