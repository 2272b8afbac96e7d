"""Plot an audit's matched pairs side by side."""

import textwrap
from collections import defaultdict
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from matplotlib.figure import SubFigure

from runtime.cli.plots import saved_figure, shorten
from runtime.writing import printable

from ..audit import Audit, Kind, SetAudit
from .audit_csv import name_kind
from .audit_text import name_image

_COLUMNS, _MOST_PAIRS = 4, 12
_NAME_LENGTH, _CAPTION_LENGTH = 21, 34


def plot_matches(path: Path, audit: Audit) -> None:
    """Save up to twelve pairs, covering as many kinds of match and changes as possible."""
    pairs = _choose_pairs(audit)
    lines = max(-(-len(pairs) // _COLUMNS), 1)
    found = f"{len(audit.leaked):,} of {len(audit.queries):,}"
    if isinstance(audit, SetAudit):
        title = f"{found} copy another"
    else:
        title = f"{shorten(audit.queries.names[0], 50)}: {found} leaked"
    with saved_figure(path, title, 11, 0.5 + 1.9 * lines) as figure:
        if not pairs:
            figure.text(0.5, 0.45, "No image has a match.", ha="center")
        panels = figure.subfigures(lines, _COLUMNS, squeeze=False, wspace=0.06).flat
        for (query, row), panel in zip(pairs, panels, strict=False):
            _show_pair(panel, audit, query, row)


def _show_pair(panel: SubFigure, audit: Audit, query: int, row: int) -> None:
    panel.suptitle(textwrap.fill(_caption(audit, query), _CAPTION_LENGTH), fontweight="bold")
    images = audit.queries.image(query), audit.references.image(row)
    members = zip((audit.queries, audit.references), (query, row), images, strict=True)
    for axes, (owner, place, image) in zip(panel.subplots(1, 2), members, strict=True):
        height, width = owner.sizes[place]
        extent = (-0.5, width - 0.5, height - 0.5, -0.5)
        if image.shape[2] == 1:
            axes.imshow(
                image[..., 0], "gray", vmin=0, vmax=_white(audit, query, row), extent=extent
            )
        else:
            axes.imshow(image, extent=extent)
        axes.set_title(printable(shorten(name_image(owner, place), _NAME_LENGTH)), fontsize=7)
        axes.set_axis_off()
        if audit.kinds[query] == Kind.MASKED:
            down, across = np.nonzero(min(images, key=np.count_nonzero).any(axis=2))
            axes.scatter(across, down, 22, facecolors="none", edgecolors="C1", linewidths=0.8)


def _white(audit: Audit, query: int, row: int) -> int:
    """The value drawn as white. Both images share it, so that a change of brightness shows."""
    return int(max(audit.queries.image(query).max(), audit.references.image(row).max(), 1))


def _caption(audit: Audit, query: int) -> str:
    if audit.kinds[query] == Kind.SIMILAR:
        return f"similar, score {audit.scores[query]:.3f}"
    caption = audit.changes[query] or name_kind(audit.kinds[query])
    if audit.kinds[query] in (Kind.NONE, Kind.NEAR):
        caption += f", {audit.distance(query):.0f} apart"
    if audit.ambiguous[query]:
        caption += ", ambiguous"
    if audit.kinds[query] != Kind.NONE and not audit.is_leak[query]:
        caption += ", not counted"
    return str(caption)


def _choose_pairs(audit: Audit) -> list[tuple[int, int]]:
    """Take matches round-robin by kind and change, then similar pairs; or else the nearest."""
    if audit.neighbours and not len(audit.matched) and not len(audit.similar):
        closest = np.argsort(audit.neighbours.distances, kind="stable")[:_MOST_PAIRS]
        return [(query, audit.neighbours.rows[query]) for query in closest]
    by_change = defaultdict(list)
    for query in audit.matched:
        by_change[audit.kinds[query], audit.changes[query]].append(query)
    in_turn = chain.from_iterable(zip_longest(*(by_change[key] for key in sorted(by_change))))
    room = _MOST_PAIRS - min(len(audit.similar), _COLUMNS)
    queries = [query for query in in_turn if query is not None][:room]
    queries += audit.similar[: _MOST_PAIRS - len(queries)].tolist()
    return [(query, audit.rows[query]) for query in queries]
