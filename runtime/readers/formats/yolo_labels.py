"""Recognise the label files of a YOLO data set, so that they are not read as tables of pixels."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from ...files import DECODING_ERRORS, File

PICTURES_FOLDER, _LABELS_FOLDER = "images", "labels"
# A class and at least four normalised coordinates, or an empty file for an image with no objects.
_FIRST_LINE = rb"\s*\Z|\d+( +[01]?\.\d+(e-\d+)?| +[01]\b){4}"
_START = 200


def find_label_files(pictures: Sequence[File], others: Sequence[File]) -> list[File]:
    """The text files in a `labels` folder parallel to `images`, or beside their picture."""
    texts = [file for file in others if file.plain_name.endswith((".txt", ".cache"))]
    if not texts:
        return []
    label_folders = {_labels_folder_for(picture.place[:-1]) for picture in pictures} - {None}
    beside = {_without_suffix(picture.place) for picture in pictures}

    def is_label_file(file: File) -> bool:
        if file.plain_name.endswith(".cache"):  # Training leaves one beside each folder of labels.
            return _without_suffix(file.place) in label_folders
        if file.place[:-1] in label_folders:
            return True
        return _without_suffix(file.place) in beside and _holds_boxes(file)

    return list(filter(is_label_file, texts))


def label_file_of(picture: str, listed: Collection[PurePath]) -> str | None:
    """The name of a picture's label file, among those `listed` or else on disk."""
    beside = Path(picture).with_suffix(".txt")
    if beside in listed:
        return str(beside)
    for path in (beside, beside.absolute()):  # A relative path may start below `images`.
        if folder := _labels_folder_for(path.parts[:-1]):
            mirrored = Path(*folder, path.name)
            if mirrored in listed or mirrored.is_file():
                return str(mirrored)
    return None


def _labels_folder_for(folder: tuple[str, ...]) -> tuple[str, ...] | None:
    """The folder with its innermost `images` changed to `labels`."""
    for depth in reversed(range(len(folder))):
        if folder[depth] == PICTURES_FOLDER:
            return (*folder[:depth], _LABELS_FOLDER, *folder[depth + 1 :])
    return None


def _without_suffix(place: tuple[str, ...]) -> tuple[str, ...]:
    return (*place[:-1], place[-1].rpartition(".")[0])


def _holds_boxes(file: File) -> bool:
    with suppress(*DECODING_ERRORS), file.open() as content:
        start = content.read(_START)
        return bool(re.match(_FIRST_LINE, start)) and (b"." in start or len(start) < _START)
    return False
