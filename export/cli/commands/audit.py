"""`tenpixels audit`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from runtime import InputError
from runtime.cli import (
    FINDING,
    SUCCESS,
    add_json_option,
    add_plot_option,
    add_reading_options,
    add_threads_option,
    note,
)
from runtime.writing import check_outputs, encode, replacing

from ...audit import audit
from ...audit.cleaning import check_clean_path, write_clean
from ...audit.images.image_set import NO_LABEL
from ...audit.loading.input_splits import opened
from ..audit_csv import matches_csv, recovered_csv
from ..audit_text import describe

SUMMARY = "find copies of images: in the reference data, or within one set"
EXTRA = "cli"

_SETTINGS = ("nearest", "altered", "radius", "split", "against_split", "scale", "threads")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", metavar="QUERY", help="the test images, or a set to search for duplicates")
    add(
        "--against",
        nargs="+",
        action="extend",
        metavar="REFERENCE",
        help="files, folders, or mnist (default: look within QUERY)",
    )
    add("--against-split", metavar="NAME", help="only this split of the references (default: all)")
    add("--no-altered", dest="altered", action="store_false", help="skip altered copies")
    add("--nearest", action="store_true", help="also find each query's nearest neighbour")
    add("--radius", type=float, metavar="D", help="near-copy distance (default: 120 at 28×28)")
    add("--matches", type=Path, metavar="F.csv", help="write each match")
    add("--recovered", type=Path, metavar="F.csv", help="write the leaked rows' true labels")
    add(
        "--write-clean",
        type=Path,
        metavar="F",
        help="write the rows that did not leak; for pictures, list the files to drop",
    )
    add_plot_option(parser, "matched pairs")
    add_json_option(parser)
    add_threads_option(parser)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    if options.recovered and not options.against:
        raise InputError("--recovered needs a reference with labels: give --against")
    outputs = [options.matches, options.recovered, options.write_clean, options.plot]
    check_outputs(outputs, [options.query, *(options.against or [])])
    with opened(options.query) as source:
        if options.write_clean:
            check_clean_path(options.write_clean, source)
        result = audit(source, options.against, **{name: vars(options)[name] for name in _SETTINGS})
        if options.recovered and (result.references.labels == NO_LABEL).all():
            raise InputError("--recovered needs a reference with labels")
        if options.write_clean:
            note(write_clean(options.write_clean, source, options.split, result))

    if options.matches:
        _write_lines(options.matches, matches_csv(result))
    if options.recovered:
        _write_lines(options.recovered, recovered_csv(result))
        note(
            f"{options.recovered} holds labels looked up in the reference data, not predicted. "
            "Any that it holds prove a leak, and must not be submitted."
        )
    if options.plot:
        from ..audit_plot import plot_matches

        plot_matches(options.plot, result)
    print(json.dumps(result.summary()) if options.json else describe(result))
    return FINDING if len(result.leaked) else SUCCESS


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(map(encode, lines))
