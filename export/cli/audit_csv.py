"""An audit's result as CSV, for `--matches` and `--recovered`."""

from collections.abc import Iterator

import numpy as np

from runtime.writing import as_csv, as_text_cell

from ..audit import Audit, Kind, SetAudit
from ..audit.images.image_set import NO_LABEL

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
    "change",
    "query_file",
    "reference_file",
)
_SET_COLUMNS = ("query_split", "group", "crosses_splits")


def name_kind(kind: int) -> str:
    """The kind's name. A query with no match is listed with its nearest neighbour."""
    return "nearest" if kind == Kind.NONE else Kind(kind).name.lower()


def matches_csv(audit: Audit) -> Iterator[str]:
    """One line per match, with the similar pairs last and their highest score first.

    If nearest neighbours were asked for, each unmatched query gets a line too.
    """
    queries, rows = audit.matched, audit.rows
    if audit.neighbours:
        queries = np.flatnonzero(audit.kinds != Kind.SIMILAR)
        rows = np.where(audit.kinds == Kind.NONE, audit.neighbours.rows, rows)
    queries = np.concatenate([queries, audit.similar])
    groups = _cells_of_groups(audit) if isinstance(audit, SetAudit) else None
    yield as_csv([_MATCH_COLUMNS + (() if groups is None else _SET_COLUMNS) + ("score",)])

    places = *audit.queries.locate(queries), *audit.references.locate(rows[queries])
    for query, query_split, query_row, split, reference_row in zip(queries, *places, strict=True):
        cells = [
            query_row,
            name_kind(audit.kinds[query]),
            as_text_cell(audit.references.names[split]),
            reference_row,
            f"{audit.distance(query):.4f}",
            as_text_cell(audit.references.labels[rows[query]]),
            as_text_cell(audit.queries.labels[query]),
            int(audit.ambiguous[query]),
            int(audit.is_leak[query]),
            audit.changes[query],
            as_text_cell(audit.queries.files[query]),
            as_text_cell(audit.references.files[rows[query]]),
        ]
        if groups is not None:
            cells += [as_text_cell(audit.queries.names[query_split]), *groups.get(query, ("", ""))]
        cells.append("" if audit.kinds[query] == Kind.NONE else f"{audit.scores[query]:.4f}")
        yield as_csv([cells])


def _cells_of_groups(audit: SetAudit) -> dict[int, tuple[int, int]]:
    """For each row in a group: the group's number, and whether it crosses splits."""
    crossing = set(audit.crossing)
    return {
        row: (number, int(number in crossing))
        for number, group in enumerate(audit.groups)
        for row in group.tolist()
    }


def recovered_csv(audit: Audit) -> Iterator[str]:
    """One line per leaked row, with the label of its source."""
    yield as_csv([("ImageId", "Label")])
    for query in audit.leaked:
        if (label := audit.references.labels[audit.rows[query]]) != NO_LABEL:
            yield as_csv([(query + 1, as_text_cell(label))])
