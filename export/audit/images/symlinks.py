"""Pictures that are symbolic links, which dropping another file would break."""

from pathlib import Path

import numpy as np

from .image_set import ImageSet


def follow_link(path: str) -> list[str]:
    """Every entry that a link leads through, to the real file. Empty for any other path."""
    if not Path(path).is_symlink():
        return []
    entries = [_entry_of(Path(path))]
    while entries[-1].is_symlink() and entries[-1] not in entries[:-1]:
        entries.append(_entry_of(entries[-1].parent / entries[-1].readlink()))
    return list(map(str, entries[1:]))


def find_link_targets(links: ImageSet, targets: ImageSet) -> list[tuple[int, int]]:
    """Each row of `links` that is a link, with each row of `targets` that it leads through."""
    if not links.links:
        return []
    pictures = np.flatnonzero(targets.is_picture).tolist()
    rows = {str(_entry_of(Path(targets.files[row]))): row for row in pictures}
    return [
        (link, rows[path]) for link, paths in links.links.items() for path in paths if path in rows
    ]


def _entry_of(path: Path) -> Path:
    """The one name of a folder's entry, which may itself be a link."""
    return path.parent.resolve() / path.name
