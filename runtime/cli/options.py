"""The arguments that several commands take."""

import argparse
import os
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from ..bundle import DEFAULT_MODEL, SHIPPED, Bundle
from ..classifier import Classifier
from ..errors import InputError, needs_extra
from ..writing import printable, replacing
from .console import note

FILE_HELP = "NPZ, NPY, IDX, CSV, Parquet, a picture, a zip, a folder, mnist, or - for stdin"
MODEL_HELP = f"{', '.join(SHIPPED)} or a bundle's folder (default: {DEFAULT_MODEL})"


def whole_number(lowest: int, highest: int = 2**31 - 1) -> Callable[[str], int]:
    """An argparse type for integers in a range."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(
                f"must be a whole number from {lowest} to {highest}, not {text!r}"
            )
        return int(text)

    return parse


def add_scale_option(parser: argparse.ArgumentParser) -> None:
    """Add `--scale`."""
    parser.add_argument(
        "--scale", type=int, choices=(1, 255), help="the input's range (default: inferred)"
    )


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add `--scale` and `--split`."""
    add_scale_option(parser)
    parser.add_argument("--split", metavar="NAME", help="the split to read, of a file with several")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    """Add `--threads`, which defaults to the cores that the process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    parser.add_argument(
        "--threads",
        type=whole_number(1, 1024),
        default=cores,
        metavar="N",
        help="default: all cores",
    )


def add_plot_option(parser: argparse.ArgumentParser, subject: str) -> None:
    """Add `--plot`, whose help says that it draws `subject`."""

    def plot_path(text: str) -> Path:
        if Path(text).suffix.lower() not in (".png", ".jpg", ".jpeg", ".svg", ".pdf"):
            raise argparse.ArgumentTypeError("must end in .png, .jpg, .svg or .pdf")
        with needs_extra("cli"):  # Fail now, not after the work is done.
            import matplotlib  # noqa: F401
        return Path(text)

    parser.add_argument("--plot", type=plot_path, metavar="F.png", help=f"draw {subject}")


def add_engine_options(parser: argparse.ArgumentParser, model_help: str) -> None:
    """Add `--model`, `--provider` and `--threads`."""
    parser.add_argument("--model", metavar="M", help=model_help)
    parser.add_argument(
        "--provider", action="append", metavar="P", help="onnxruntime provider (default: CPU)"
    )
    add_threads_option(parser)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `open_classifier` reads."""
    add_engine_options(parser, MODEL_HELP)
    add_reading_options(parser)


def open_classifier(options: argparse.Namespace, bundle: Bundle | None = None) -> Classifier:
    model = bundle or options.model
    return Classifier(
        model, threads=options.threads, providers=options.provider, scale=options.scale
    )


def add_output_options(parser: argparse.ArgumentParser, formats: Collection[str]) -> None:
    """Add `--format` and `--output`."""
    add = parser.add_argument
    add("--format", choices=formats, type=str.lower, help="default: --output's suffix, or table")
    add("--output", type=Path, metavar="F", help="write here, not to standard output")


def output_format(options: argparse.Namespace, model: str) -> str:
    """The chosen format. If it has no field for the model's name, print that on stderr."""
    suffix = options.output.suffix[1:].lower() if options.output else ""
    name = options.format or (suffix if suffix in ("csv", "jsonl") else "table")
    if name in ("csv", "kaggle"):
        note(f"Model: {printable(model)}")
    return name


def open_output(options: argparse.Namespace) -> AbstractContextManager[IO[bytes]]:
    """Standard output, or the `--output` file, which is written atomically."""
    if options.output:
        return replacing(options.output)
    if sys.__stdout__ is None:
        raise InputError("standard output is closed: name a file with --output")
    return nullcontext(sys.stdout.buffer)
