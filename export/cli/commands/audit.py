"""`tenpixels audit`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from runtime import InputError
from runtime.cli import (
    FINDING,
    SUCCESS,
    add_json_option,
    add_plot_option,
    add_reading_options,
    add_threads_option,
    check_outputs,
    encode,
    note,
    replacing,
)
from runtime.readers import Examples

from ...audit import Audit, audit
from ...audit.sides import NO_LABEL, read_query
from ...data.saving import save_npz
from ..audit_reports import describe, matches_csv, recovered_csv
from ..options import npz_path

SUMMARY = "find query images that are already in the reference data"
EXTRA = "cli"

_SETTINGS = ("nearest", "radius", "against_split", "scale", "threads")


def add_arguments(parser: ArgumentParser) -> None:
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
    add("--write-clean", type=npz_path, metavar="F.npz", help="write the rows that did not leak")
    add_plot_option(parser, "matched pairs")
    add_json_option(parser)
    add_threads_option(parser)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    outputs = [options.matches, options.recovered, options.write_clean, options.plot]
    check_outputs(outputs, [options.query, *options.against])
    query = read_query(options.query, options.split)
    given = {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    result = audit(query, options.against, **given)
    if options.recovered and (result.references.labels == NO_LABEL).all():
        raise InputError("--recovered needs a reference with labels")

    if options.matches:
        _write_lines(options.matches, matches_csv(result))
    if options.recovered:
        _write_lines(options.recovered, recovered_csv(result))
        note(
            f"{options.recovered} holds labels looked up in the reference data, not predicted. "
            "Any that it holds prove a leak, and must not be submitted."
        )
    if options.write_clean:
        _write_clean(options.write_clean, query, result)
    if options.plot:
        from ..audit_plot import plot_matches

        plot_matches(options.plot, result)
    print(json.dumps(result.summary()) if options.json else describe(result))
    return FINDING if len(result.leaked) else SUCCESS


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(map(encode, lines))


def _write_clean(path: Path, query: Examples, result: Audit) -> None:
    kept = np.delete(np.arange(len(query)), result.leaked)
    if not len(kept):
        note(f"Every row leaked, so {path} was not written")
        return
    clean = query.take(kept)
    save_npz(
        path,
        [clean.images[:, np.newaxis]],
        len(clean),
        labels=clean.labels,
        origin=clean.origin and clean.origin.value,
        fingerprints=clean.fingerprints,
    )
    note(f"Wrote the {len(kept):,} rows that did not leak to {path}")
