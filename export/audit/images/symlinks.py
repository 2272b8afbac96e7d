"""Resolve pictures that are symbolic links, so that cleaning never breaks a link."""

from pathlib import Path

import numpy as np

from .image_set import ImageSet


def follow_link(path: str) -> list[str]:
    """The chain of paths from a link to its real file. Empty if the path is not a link."""
    if not Path(path).is_symlink():
        return []
    entries = [_entry_of(Path(path))]
    while entries[-1].is_symlink() and entries[-1] not in entries[:-1]:
        entries.append(_entry_of(entries[-1].parent / entries[-1].readlink()))
    return list(map(str, entries[1:]))


def find_link_targets(links: ImageSet, targets: ImageSet) -> list[tuple[int, int]]:
    """Pairs of rows: a link in `links`, and a file in `targets` that is on its chain."""
    if not links.links:
        return []
    pictures = np.flatnonzero(targets.is_picture).tolist()
    rows = {str(_entry_of(Path(targets.files[row]))): row for row in pictures}
    return [
        (link, rows[path]) for link, paths in links.links.items() for path in paths if path in rows
    ]


def _entry_of(path: Path) -> Path:
    """The canonical path, without following the last component if that is a link."""
    return path.parent.resolve() / path.name
