"""An audit in words, and as CSV."""

from collections.abc import Iterator

import numpy as np

from runtime.cli import as_csv, as_text_cell, printable
from runtime.contract import Array
from runtime.readers import some_of

from ..audit.findings import Audit, Kind, name_rows
from ..audit.sides import NO_LABEL
from ..audit.tracing import split_sparse

_MATCH_COLUMNS = (
    "query_row",
    "kind",
    "reference",
    "reference_row",
    "distance",
    "label",
    "query_label",
    "ambiguous",
    "leaked",
)
_KIND_NAMES = ["nearest" if kind == Kind.NONE else kind.name.lower() for kind in Kind]


def describe(audit: Audit) -> str:
    summary = audit.summary()
    expected = audit.expected_by_chance
    masked_notes = [] if expected is None else [f"{expected:,.1f} expected by chance"]
    if summary["ambiguous"]:
        masked_notes.append(f"{summary['ambiguous']:,} ambiguous, fitting more than one source")
    lines = [
        _verdict(audit),
        "\nMatches, each query under its strongest kind",
        f"  {summary['exact']:9,}  exact",
        f"  {summary['masked']:9,}  masked"
        + (f" ({'; '.join(masked_notes)})" if masked_notes else ""),
        f"  {summary['near']:9,}  near",
        f"\nFound in, of {summary['references']:,} reference images",
        *(f"  {count:9,}  {printable(name)}" for name, count in summary["by_reference"].items()),
    ]
    if audit.unread:
        lines.append(f"\nNot read: {printable(some_of(summary['unread']))}")
    if len(conflicts := audit.label_conflicts):
        lines.append(f"\nLabel conflicts: {len(conflicts):,}, in query {name_rows(conflicts)}")
    if nearest := summary.get("nearest"):
        quantiles = ", ".join(
            f"{name} {value:,.0f}" for name, value in nearest["distances"].items()
        )
        lines.append(f"\nDistance to the nearest neighbour, in grey levels: {quantiles}")
        if nearest["accuracy"] is not None:
            lines.append(f"Accuracy of the nearest neighbour's label: {nearest['accuracy']:.2%}")
    return "\n".join(lines)


def _verdict(audit: Audit) -> str:
    total, leaked, name = len(audit.queries), len(audit.leaked), printable(audit.queries.names[0])
    if leaked:
        verdict = (
            f"LEAK: {leaked:,} of the {total:,} images in {name} ({leaked / total:.1%}) are in the "
            "reference data.\nA model that learned from it cannot be scored honestly on them."
        )
    else:
        verdict = f"CLEAN: none of {name} ({total:,} checked) is shown to be in the reference data."
    if doubtful := len(audit.matched) - leaked:
        verdict += f"\nNot counted, as too few to tell from chance: {doubtful:,} masked."
    if (
        not leaked
        and audit.expected_by_chance is None
        and len(split_sparse(audit.queries.levels)[0])
    ):
        verdict += "\nTwo masks of one digit cannot be linked: audit against the whole digits too."
    return verdict


def matches_csv(audit: Audit) -> Iterator[str]:
    """Lines. With neighbours, a query that matches nothing has its nearest reference."""
    queries, rows = audit.matched, audit.rows
    if audit.neighbours:
        queries = np.arange(len(rows))
        rows = np.where(audit.kinds == Kind.NONE, audit.neighbours.rows, rows)
    names = list(map(as_text_cell, audit.references.names))
    yield as_csv([_MATCH_COLUMNS])
    for query, part, part_row in zip(queries, *audit.references.locate(rows[queries]), strict=True):
        row = rows[query]
        apart = distance(
            audit.queries.levels[query], audit.references.levels[row], audit.kinds[query]
        )
        labels = _label(audit.references.labels[row]), _label(audit.queries.labels[query])
        cells = (
            query,
            _KIND_NAMES[audit.kinds[query]],
            names[part],
            part_row,
            f"{apart:.4f}",
            *labels,
            int(audit.ambiguous[query]),
            int(audit.is_leak[query]),
        )
        yield as_csv([cells])


def recovered_csv(audit: Audit) -> Iterator[str]:
    yield as_csv([("ImageId", "Label")])
    for query in audit.leaked:
        if (label := audit.references.labels[audit.rows[query]]) != NO_LABEL:
            yield as_csv([(query + 1, label)])


def distance(query: Array, reference: Array, kind: int) -> float:
    """In grey levels. A masked match agrees on every visible pixel, so its distance is 0."""
    if kind in (Kind.EXACT, Kind.MASKED):
        return 0.0
    return float(np.linalg.norm(query.astype(np.float64) - reference))


def _label(label: int) -> str:
    return "" if label == NO_LABEL else str(label)
