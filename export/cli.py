"""The arguments of `python -m export`. Each command's module loads only when it runs."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from runtime import __version__, console
from runtime.console import add_reading_options, add_scale_option, whole_number
from runtime.errors import needs_extra


def main(arguments: Sequence[str] | None = None) -> int:
    parser = console.Parser(prog="python -m export", description="Make tenpixels bundles.")
    parser.add_argument("--version", action="version", version=f"tenpixels {__version__}")
    parser.add_commands(
        ("build", "fit the ensemble, then write, verify and score its bundle", _build),
        ("mask", "hide all but a few pixels of each image", _mask),
        ("train-cnn", "train the ensemble's CNN on whole digits", _train_cnn),
        ("train-points", "train the points model, for any number of pixels", _train_points),
        ("fuse", "wire a bundle's graphs into one file, for any ONNX engine", _fuse),
        ("audit", "find query images that are already in the reference data", _audit),
    )
    return console.run(parser, _dispatch, arguments)


def _dispatch(options: argparse.Namespace) -> int:
    with needs_extra("cli" if options.command in ("audit", "mask") else "export"):
        command = import_module(f"{__package__}.commands.{options.command.replace('-', '_')}")
        return int(command.run(options))


def _build(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="holds mnist_classifier.pth, train.npz, val.npz")
    add("--train", type=Path, metavar="F", help="masked examples to fit on")
    add("--val", type=Path, metavar="F", help="masked examples to score on")
    add("--checkpoint", type=Path, metavar="F", help="the CNN's state dict")
    add("--recipe", type=Path, metavar="F.toml", help="overrides the sigmas, Cs and weights")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="needed with any of the above; else artifacts/ensemble",
    )
    add("--train-split", metavar="NAME", help="the split of --train, if it has several")
    add("--val-split", metavar="NAME", help="the split of --val, if it has several")
    add_scale_option(parser)
    console.add_plot_option(parser, "the ten density maps")


def _mask(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="whole digits")
    add("--out", type=_npz_path, required=True, metavar="F.npz", help="in the olympiad's layout")
    add("--pixels", type=whole_number(1, 784), default=10, help="how many stay (default: 10)")
    add("--min-ink", type=float, default=0.5, help="draw from pixels above this (default: 0.5)")
    add(
        "--count",
        type=whole_number(1),
        metavar="N",
        help="a random sample (default: all, in order)",
    )
    _add_seed(parser)
    add_reading_options(parser)


def _train_cnn(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="F.pth", help="the state dict")
    parser.add_argument("--epochs", type=whole_number(1), default=6, help="default: 6")
    _add_training_data(parser)


def _train_points(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    add("--epochs", type=whole_number(1), default=1200, help="masks of each digit (default: 1200)")
    add("--hold-out", type=whole_number(1), metavar="N", help="keep N digits back to score on")
    _add_training_data(parser)


def _fuse(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bundle", metavar="BUNDLE", help="a shipped model's name, or a bundle's folder")
    add("--out", type=Path, required=True, metavar="DIR", help="the new bundle's folder")


def _audit(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", metavar="QUERY", help="the images to be scored on")
    add(
        "--against",
        nargs="+",
        action="extend",
        required=True,
        metavar="REFERENCE",
        help="files, or mnist",
    )
    add("--against-split", metavar="NAME", help="only this split of the references (default: all)")
    add("--nearest", action="store_true", help="also find each query's nearest neighbour")
    add("--radius", type=float, metavar="D", help="of a near copy, in grey levels (default: 120)")
    add("--matches", type=Path, metavar="F.csv", help="write each match")
    add("--recovered", type=Path, metavar="F.csv", help="write the labels that a lookup gives")
    add("--write-clean", type=_npz_path, metavar="F.npz", help="write the rows that did not leak")
    console.add_plot_option(parser, "matched pairs")
    console.add_json_option(parser)
    console.add_threads_option(parser)
    add_reading_options(parser)


def _add_training_data(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--mnist", type=Path, metavar="DIR", help="MNIST's IDX files (default: download)"
    )
    source.add_argument("--train", metavar="F", help="whole, labelled digits of your own")
    _add_seed(parser)
    add_reading_options(parser)


def _add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number(0), default=0, metavar="S", help="default: 0")


def _npz_path(text: str) -> Path:
    if not text.lower().endswith(".npz"):
        raise argparse.ArgumentTypeError("must end in .npz")
    return Path(text)
