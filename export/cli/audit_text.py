"""An audit's result as a text report."""

import textwrap
from collections import Counter
from typing import Any

import numpy as np

from runtime.readers import some_of
from runtime.writing import printable

from ..audit import Audit, Kind, SetAudit, name_rows
from ..audit.altered import SMALLEST_AFFINE_SIDE
from ..audit.images.image_set import ImageSet

_MOST_LISTED = 5
_WIDTH = 100


def describe(audit: Audit) -> str:
    """The verdict, followed by a paragraph for each finding."""
    summary = audit.summary()
    if isinstance(audit, SetAudit):
        paragraphs = [_set_verdict(audit), _kinds(audit, summary), _groups(audit)]
    else:
        paragraphs = [_verdict(audit), _kinds(audit, summary), _sources(summary), _examples(audit)]
        if len(conflicts := audit.label_conflicts):
            paragraphs.append(
                f"Label conflicts: {len(conflicts):,}, in query {name_rows(conflicts)}"
            )
    if summary["blank"]:
        paragraphs.append(
            f"Blank, so not compared: {summary['blank']:,} ({name_rows(audit.blank)})"
        )
    if audit.unread:
        paragraphs.append(f"Not read: {printable(some_of(summary['unread']))}")
    paragraphs += [_nearest(summary), _looked_for(audit)]
    return "\n\n".join(filter(None, paragraphs))


def name_image(images: ImageSet, row: int) -> str:
    """A picture's file, or else its split and its row there."""
    if images.is_picture[row]:
        return images.files[row]
    split, place = images.locate(np.array(row))
    return f"{images.names[split]} row {place}"


def _verdict(audit: Audit) -> str:
    total, leaked, name = len(audit.queries), len(audit.leaked), printable(audit.queries.names[0])
    if leaked:
        verdict = (
            f"LEAK: {leaked:,} of the {total:,} images in {name} ({leaked / total:.1%}) are in the "
            "reference data.\nA model that learned from it cannot be scored honestly on them."
        )
    else:
        verdict = f"CLEAN: none of {name} ({total:,} checked) is shown to be in the reference data."
    verdict += _not_counted(audit)
    if not leaked and audit.expected_by_chance is None and len(audit.queries.mask_rows):
        verdict += "\nDifferent masks of a digit do not match: audit against the whole digits too."
    return verdict


def _set_verdict(audit: SetAudit) -> str:
    total = len(audit.queries)
    if not audit.groups:
        return f"CLEAN: none of the {total:,} images is shown to copy another.{_not_counted(audit)}"
    lines = [
        f"{len(audit.leaked):,} of the {total:,} images copy another. "
        f"Groups of copies: {len(audit.groups):,}."
    ]
    if any(audit.in_train.values()):
        lines.insert(0, _in_train(audit))
    lines[0] = f"{'LEAK' if audit.crossing else 'DUPLICATES'}: {lines[0]}"
    if len(audit.queries.names) > 1:
        lines.append(f"Groups that cross splits: {len(audit.crossing):,}.")
    if audit.conflicting:
        lines.append(f"Groups with label conflicts: {len(audit.conflicting):,}.")
    return "\n".join(lines) + _not_counted(audit)


def _in_train(audit: SetAudit) -> str:
    shares = []
    for name, count in audit.in_train.items():
        total = len(audit.queries.rows_of(audit.queries.names.index(name)))
        shares.append(
            f"{count:,} of the {total:,} images in {printable(name)} ({count / total:.1%})"
        )
    return f"{' and '.join(shares)} are in train."


def _not_counted(audit: Audit) -> str:
    counts = Counter(audit.kinds[np.setdiff1d(audit.matched, audit.leaked)].tolist())
    listed = ", ".join(f"{counts[kind]:,} {kind.name.lower()}" for kind in Kind if counts[kind])
    text = f"\nNot counted, as too few to tell from chance: {listed}." if counts else ""
    if len(audit.similar):
        text += (
            f"\nSimilar, but not shown to be copies: {len(audit.similar):,}. "
            "--matches and --plot rank them."
        )
    return text


def _kinds(audit: Audit, summary: dict[str, Any]) -> str:
    notes = []
    if audit.expected_by_chance is not None:
        notes.append(f"{audit.expected_by_chance:,.1f} expected by chance")
    if summary["ambiguous"]:
        notes.append(f"{summary['ambiguous']:,} ambiguous, fitting more than one source")
    changes = [f"{count:,} {change}" for change, count in summary["changes"].items()]
    if len(changes) > _MOST_LISTED:
        changes[_MOST_LISTED:] = ["others"]
    lines = ["Matches, each image under its strongest kind"]
    for kind in [*audit.looked_for, *([Kind.SIMILAR] if summary["similar"] else [])]:
        remarks = "; ".join({Kind.MASKED: notes, Kind.ALTERED: changes}.get(kind, []))
        line = f"  {audit.count(kind):9,}  {kind.name.lower()}"
        lines.append(f"{line} ({remarks})" if remarks else line)
    return "\n".join(lines)


def _sources(summary: dict[str, Any]) -> str:
    counts = summary["by_reference"]
    if len(counts) > 2 * _MOST_LISTED:
        counts = {name: count for name, count in Counter(counts).most_common(_MOST_LISTED) if count}
        others = sum(summary["by_reference"].values()) - sum(counts.values())
        counts[f"{len(summary['by_reference']) - len(counts):,} other references"] = others
    lines = [f"  {count:9,}  {printable(name)}" for name, count in counts.items()]
    return "\n".join([f"Matches by reference ({summary['references']:,} images in all)", *lines])


def _examples(audit: Audit) -> str:
    lines = [
        f"  {printable(name_image(audit.queries, query))} copies "
        f"{printable(name_image(audit.references, audit.rows[query]))} ({_how(audit, query)})"
        for query in audit.leaked[:_MOST_LISTED]
    ]
    return _listed("Leaks", lines, len(audit.leaked))


def _groups(audit: SetAudit) -> str:
    """List the first groups, starting with those that cross splits or have label conflicts."""
    crossing, conflicting = set(audit.crossing), set(audit.conflicting)
    numbers = sorted(
        range(len(audit.groups)), key=lambda n: (n not in crossing, n not in conflicting)
    )
    lines = []
    for number in numbers[:_MOST_LISTED]:
        kept, *copies = audit.groups[number]
        names = [f"{name_image(audit.queries, row)} ({_how(audit, row)})" for row in copies]
        line = f"  {number}: {name_image(audit.queries, kept)}, {some_of(names)}"
        if number in crossing:
            line += "; crosses splits"
        if number in conflicting:
            labels = sorted(set(filter(None, audit.queries.labels[audit.groups[number]])))
            line += f"; labelled {some_of(labels)}"
        lines.append(printable(line))
    return _listed("Groups, with the image to keep first", lines, len(numbers))


def _listed(title: str, lines: list[str], total: int) -> str:
    if total > len(lines):
        lines.append(f"  and {total - len(lines):,} more, which --matches lists")
    return "\n".join([title, *lines]) if lines else ""


def _how(audit: Audit, query: int) -> str:
    return str(audit.changes[query] or Kind(audit.kinds[query]).name.lower())


def _nearest(summary: dict[str, Any]) -> str:
    if not (nearest := summary.get("nearest")):
        return ""
    quantiles = ", ".join(f"{name} {value:,.0f}" for name, value in nearest["distances"].items())
    text = f"Distance to the nearest neighbour, in grey levels: {quantiles}"
    if nearest["accuracy"] is not None:
        text += f"\nAccuracy of the nearest neighbour's label: {nearest['accuracy']:.2%}"
    return text


def _looked_for(audit: Audit) -> str:
    """State what was searched for, so that "clean" claims no more than that."""
    text = "Looked for: the same pixels"
    if Kind.NEAR in audit.looked_for:
        text += "; masks and slight noise, in images of one size"
    if Kind.ALTERED in audit.looked_for:
        text += (
            "; whole images that were mirrored, transposed, inverted, changed in brightness, "
            "binarised, resized or recompressed"
        )
        if audit.windows.side >= SMALLEST_AFFINE_SIDE:
            text += (
                "; and crops, padding and stretches of up to a quarter of a side, shifts, and "
                "tilts of up to 10°. Not looked for: tighter crops and other angles."
            )
        else:
            text += ". Not looked for: crops, zooms and tilts, as the images are too small."
    else:
        text += ". Not looked for: altered copies."
    return textwrap.fill(text, _WIDTH)
