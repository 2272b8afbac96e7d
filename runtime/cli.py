"""The arguments of `python -m runtime`. Each command's module loads only when it runs."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from . import console
from .bundle import SHIPPED, load_bundle
from .formats import FORMATS
from .version import __version__

_MODEL_HELP = f"{' or '.join(SHIPPED)}, or a bundle's folder (default: the shipped ensemble)"
_FILE_HELP = "NPZ, NPY, IDX, CSV, TSV, Parquet, a picture, a folder, or - for standard input"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = console.Parser(prog=f"python -m {__package__}", description="Name digits in files.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and models")
    parser.add_commands(
        ("predict", "name the digit in each image", _predict),
        ("evaluate", "score a model on labelled images", _evaluate),
        ("info", "describe a model", _info),
    )
    return console.run(parser, _dispatch, arguments)


def _dispatch(options: argparse.Namespace) -> int:
    return int(import_module(f"{__package__}.commands.{options.command}").run(options))


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(
            f"tenpixels {__version__}, with", ", ".join(str(load_bundle(name)) for name in SHIPPED)
        )
        parser.exit()


def _predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=_FILE_HELP)
    add(
        "--format",
        choices=FORMATS,
        type=str.lower,
        help="default: by --output's suffix, else table",
    )
    add("--output", type=Path, metavar="F", help="write here, not to standard output")
    add("--allow-leak", action="store_true", help="let a model that may have seen MNIST do kaggle")
    console.add_plot_option(parser, "the first images, their probabilities and the members' shares")
    _add_model_options(parser)


def _evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=_FILE_HELP)
    console.add_json_option(parser)
    console.add_plot_option(parser, "the confusion matrix, reliability and the surest mistakes")
    _add_model_options(parser)


def _info(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help=_MODEL_HELP)
    console.add_json_option(parser)


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="M", help=_MODEL_HELP)
    parser.add_argument("--provider", action="append", metavar="P", help="default: the CPU's")
    console.add_threads_option(parser)
    console.add_reading_options(parser)
