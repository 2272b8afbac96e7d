"""Assign the files of a folder or a zip to splits, by their names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..files import File
from .parts import SPLIT_ALIASES, Part, pictures_part, words_of

_LOOSE_PICTURES = "other"
_SPLIT_FOLDER = re.compile(rf"({'|'.join(SPLIT_ALIASES)})[-_ ]?(set|data|images)?")


def assign_splits(name: str, pictures: Sequence[File], parts: Sequence[Part]) -> list[Part]:
    """Group a folder's pictures into parts, and give those and its data `parts` their splits.

    The folder has splits if its contents name two or more, or if everything names the same one.
    Anything else in it then becomes a split with its own name. Otherwise the folder is one set: its
    pictures if it has any, with data files set aside, or else all its data files.
    """
    pictures_split = [_split_of_folders(picture) for picture in pictures]
    parts = [replace(part, split=_split_of_data(part)) for part in parts]
    names = {*pictures_split, *(part.split for part in parts if not part.is_aside)}
    if "" not in names or len(names - {""}) > 1:
        groups: dict[str, list[File]] = {}
        for picture, split in zip(pictures, pictures_split, strict=True):
            is_loose = len(picture.place) == 1
            own_name = _LOOSE_PICTURES if is_loose else picture.place[0].lower()
            groups.setdefault(split or own_name, []).append(picture)
        parts.sort(key=lambda part: "train" not in part.split)
        of_pictures = [pictures_part(name, group, split) for split, group in groups.items()]
        return of_pictures + list(map(_with_default_split, parts))
    if pictures:
        asides = [replace(_with_default_split(part), is_aside=True) for part in parts]
        return [pictures_part(name, pictures), *asides]
    return [part if part.is_aside else replace(part, split="") for part in parts]


def _split_of_folders(file: File) -> str:
    """The outermost of its folders that is named for a split, such as `train` or `testSet`."""
    found = (_SPLIT_FOLDER.fullmatch(folder.lower()) for folder in file.place[:-1])
    return next((folder[1] for folder in found if folder), "")


def _split_of_data(part: Part) -> str:
    """From its folders, or else from its content, or else from a word in its file name."""
    if part.is_aside:
        return part.split
    file = part.files[0]
    words = [word for word in words_of(file.place[-1]) if word in SPLIT_ALIASES]
    return _split_of_folders(file) or part.split or next(iter(words), "")


def _with_default_split(part: Part) -> Part:
    return replace(part, split=part.split or part.files[0].place[0].lower().partition(".")[0])
