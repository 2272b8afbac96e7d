"""`tenpixels draw`."""

from argparse import ArgumentParser, Namespace

import export
from runtime.cli import SUCCESS, add_plot_option, add_reading_options, whole_number
from runtime.writing import check_outputs, printable

from ...models.cli_defaults import MOST_DRAWINGS
from ..options import add_seed_option, npz_path

SUMMARY = "draw labelled whole digits with a model of a pen"
EXTRA = "cli"

_SETTINGS = ("count", "seed", "fit", "split", "scale", "out")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=npz_path, required=True, metavar="F.npz", help="in the olympiad's layout")
    add(
        "--count",
        type=whole_number(1, MOST_DRAWINGS),
        default=60_000,
        metavar="N",
        help="default: %(default)s",
    )
    add("--fit", metavar="F", help="labelled masks to fit the pen to first")
    add_plot_option(parser, "a sheet of them")
    add_seed_option(parser)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    check_outputs([options.out, options.plot], [options.fit])
    images, labels = export.draw(**{name: getattr(options, name) for name in _SETTINGS})
    if options.plot:
        from ..sheet_plot import plot_sheet

        plot_sheet(options.plot, images, labels, options.fit)
    digits = "1 drawn digit" if len(labels) == 1 else f"{len(labels):,} drawn digits"
    print(f"Wrote {digits} to {printable(str(options.out))}")
    return SUCCESS
