"""Matched pairs, side by side."""

from pathlib import Path

import numpy as np

from runtime.cli.plots import saved_figure, shorten, show_image
from runtime.contract import SIDE

from ..audit import Audit, Kind
from .audit_reports import distance

_COLUMNS, _MOST_PAIRS = 4, 12


def plot_matches(path: Path, audit: Audit) -> None:
    pairs = _choose_pairs(audit)
    lines = max(-(-len(pairs) // _COLUMNS), 1)
    found = f"{len(audit.leaked):,} of {len(audit.queries):,} leaked"
    with saved_figure(
        path, f"{shorten(audit.queries.names[0], 50)}: {found}", 11, 0.5 + 1.9 * lines
    ) as figure:
        if not pairs:
            figure.text(0.5, 0.45, "No query matches a reference.", ha="center")
        panels = figure.subfigures(lines, _COLUMNS, squeeze=False, wspace=0.06).flat
        for (query, row), panel in zip(pairs, panels, strict=False):
            images = audit.queries.levels[query], audit.references.levels[row]
            kind = Kind(audit.kinds[query])
            apart = distance(*images, kind)
            caption = (kind.name.lower() if kind else "nearest") + (
                f", {apart:.0f} apart" if apart else ""
            )
            panel.suptitle(
                caption + ", ambiguous" * bool(audit.ambiguous[query]), fontweight="bold"
            )
            [part], [part_row] = audit.references.locate(np.array([row]))
            names = f"query {query}", f"{shorten(audit.references.names[part], 12)} {part_row}"
            visible = np.nonzero(min(images, key=np.count_nonzero).reshape(SIDE, SIDE))
            for axes, image, name in zip(panel.subplots(1, 2), images, names, strict=True):
                show_image(axes, image, name)
                if kind == Kind.MASKED:
                    axes.scatter(
                        *visible[::-1], 22, facecolors="none", edgecolors="C1", linewidths=0.8
                    )


def _choose_pairs(audit: Audit) -> list[tuple[int, int]]:
    """Some of each kind; with no match at all, the closest neighbours."""
    if audit.neighbours and not len(audit.matched):
        closest = np.argsort(audit.neighbours.distances, kind="stable")[:_MOST_PAIRS]
        return [(query, audit.neighbours.rows[query]) for query in closest]
    by_kind = [rows for kind in Kind if kind and len(rows := np.flatnonzero(audit.kinds == kind))]
    return [
        (query, audit.rows[query])
        for rows in by_kind
        for query in rows[: _MOST_PAIRS // len(by_kind)]
    ]
