"""`tenpixels mask`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import export
from runtime.cli import SUCCESS, add_reading_options, whole_number
from runtime.contract import OLYMPIAD_PIXELS, PIXELS
from runtime.writing import printable

from ...data.mask_sampling import OLYMPIAD_INK
from ..options import add_seed_option

SUMMARY = "hide all but a few pixels of each image"
EXTRA = "cli"

_SETTINGS = ("pixels", "min_ink", "count", "seed", "split", "scale", "out")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="whole digits, or mnist")
    add("--out", type=Path, required=True, metavar="F.npz", help="in the olympiad's layout")
    add(
        "--pixels",
        type=whole_number(1, PIXELS),
        default=OLYMPIAD_PIXELS,
        help="how many stay (default: %(default)s)",
    )
    add("--min-ink", type=float, default=OLYMPIAD_INK, help="draw from above this (%(default)s)")
    add("--count", type=whole_number(1), metavar="N", help="a random sample (default: all)")
    add_seed_option(parser)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    masks = export.mask(options.file, **{name: getattr(options, name) for name in _SETTINGS})
    size = "1 pixel" if options.pixels == 1 else f"{options.pixels} pixels"
    print(f"Wrote {len(masks):,} masks of {size} to {printable(str(options.out))}")
    return SUCCESS
