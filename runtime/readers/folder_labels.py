"""Take a file's label from the names of its parent folders."""

from ..contract import DIGITS, NO_DIGIT
from ..errors import InputError
from ..files import File
from .formats.yolo_labels import PICTURES_FOLDER

_DIGIT_FOLDERS = {str(digit): digit for digit in range(DIGITS)}


def folder_digit(file: File) -> int:
    """The digit that names one of its folders, or `NO_DIGIT`. Raises `InputError` if two do."""
    named = {_DIGIT_FOLDERS[folder] for folder in file.place[:-1] if folder in _DIGIT_FOLDERS}
    if len(named) > 1:
        raise InputError(
            f"{file.name} is in two digit-named subfolders, and either may be its label: "
            "rename the ones that are not labels"
        )
    return named.pop() if named else NO_DIGIT


def folder_class(file: File, split: str) -> str:
    """Its `folder_digit`, or else its innermost folder that is not a split or `images`, or ""."""
    if (digit := folder_digit(file)) != NO_DIGIT:
        return str(digit)
    folders = [each for each in file.place[:-1] if each.lower() not in (split, PICTURES_FOLDER)]
    return folders[-1] if folders else ""
