"""`python -m export audit`."""

import json
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from runtime.console import FINDING, SUCCESS, note
from runtime.errors import InputError
from runtime.files import check_outputs, replacing
from runtime.formats import encode
from runtime.readers import Examples

from ..audit import Audit, audit
from ..audit.reports import describe, matches_csv, recovered_csv
from ..audit.sides import NO_LABEL, as_examples, resolve
from ..datasets import save_npz

_SETTINGS = ("nearest", "radius", "against_split", "scale", "threads")


def run(options: Namespace) -> int:
    outputs = [options.matches, options.recovered, options.write_clean, options.plot]
    if any(outputs):
        check_outputs(
            outputs, [Path(resolve(source)) for source in (options.query, *options.against)]
        )
    query = as_examples(options.query, options.query, options.split)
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
        from ..audit.plot import plot_matches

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
    labels = None if query.labels is None else query.labels[kept]
    with replacing(path) as file:
        save_npz(file, query.images[kept, np.newaxis], labels, query.origin)
    note(f"Wrote the {len(kept):,} rows that did not leak to {path}")
