"""Build an `ImageSet` from batches of arrays and pictures."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from runtime.contract import NO_DIGIT, Array
from runtime.errors import ImageError, InputError, log
from runtime.files import DECODING_ERRORS, File, blaming, cause_of
from runtime.labels import one_for_each_row
from runtime.readers import Part, Pictures, Unread, folder_class, folder_digit
from runtime.threads import for_each

from ..images.full_size_store import FullSizeImages
from ..images.image_set import NO_LABEL, ImageSet
from ..images.image_stack import ImageStack, StackKey, as_stacks
from ..images.pixel_ops import in_chunks
from ..images.symlinks import follow_link
from .array_layouts import levels_of_array, levels_of_picture

_UNLABELLED = ("-1", "nan", "None")


class ImageSetBuilder:
    """Collects one split after another. Pictures that fail to decode are listed in `unread`."""

    def __init__(self, scale: int | None, threads: int) -> None:
        self.unread: list[Unread] = []
        self._scale, self._threads = scale, threads
        self._starts: list[int] = []
        self._labels: list[str] = []
        self._files: list[str] = []
        self._is_picture: list[bool] = []
        self._stacks: dict[StackKey, list[ImageStack]] = defaultdict(list)
        self._full_size = FullSizeImages()
        self._links: dict[int, list[str]] = {}
        self._has_warned = False

    def __len__(self) -> int:
        return len(self._files)

    def start_split(self) -> None:
        self._starts.append(len(self))

    def add_part(self, part: Part) -> None:
        """Read one part of a source into the current split."""
        with blaming(part.name):
            for stored in part.read(True):
                if isinstance(stored, Pictures):
                    self._add_pictures(stored, part)
                    continue
                labels = stored.labels
                if labels is None and (digit := self._digit_of(part)) != NO_DIGIT:
                    labels = np.full(len(stored), digit)
                self.add_array(stored.images, labels, part.name)

    def add_array(self, images: Array, labels: Array | None, file: str = "") -> None:
        """Add images of one shape to the current split."""
        for chunk in in_chunks(images) if len(images) else []:
            try:
                levels = levels_of_array(chunk, self._scale)
            except ImageError as error:
                row = len(self) - self._starts[-1] + error.index
                raise InputError(f"row {row}: {error.cause}") from error
            for stack in as_stacks(levels, len(self)):
                self._stacks[stack.key].append(stack)
                for row in stack.rows.tolist() if stack.is_downscaled else ():
                    self._full_size.add(row, levels[row - len(self)])
            self._files += [file] * len(chunk)
            self._is_picture += [False] * len(chunk)
        self._labels += [NO_LABEL] * len(images) if labels is None else _as_text(labels)

    def _add_pictures(self, pictures: Pictures, part: Part) -> None:
        files, first_row = pictures.files, len(self)
        decoded: dict[int, ImageStack | str] = {}

        def decode(index: int) -> None:
            try:
                levels = levels_of_picture(files[index])
                [stack] = as_stacks(levels, first_row + index)
            except DECODING_ERRORS as error:
                decoded[index] = cause_of(error)
                return
            decoded[index] = stack
            if stack.is_downscaled:
                self._full_size.add(first_row + index, levels[0], files[index])

        for_each(decode, range(len(files)), self._threads)
        for index, file in enumerate(files):
            if file.path and (entries := follow_link(file.path)):
                self._links[first_row + index] = entries
            if isinstance(outcome := decoded[index], ImageStack):
                self._stacks[outcome.key].append(outcome)
            else:
                name = file.name or f"{part.name}, row {first_row - self._starts[-1] + index}"
                self.unread.append(Unread(name, outcome, may_hold_images=True))
        self._files += [file.name or part.name for file in files]
        self._is_picture += [bool(file.name) for file in files]
        if pictures.labels is None:
            self._labels += [self._class_of(file, part.split) for file in files]
        else:
            self._labels += _as_text(pictures.labels)

    def _digit_of(self, part: Part) -> int:
        try:
            return max(map(folder_digit, part.files))
        except InputError as error:
            self._warn_of_labels(error)
            return NO_DIGIT

    def _class_of(self, file: File, split: str) -> str:
        try:
            return folder_class(file, split)
        except InputError as error:
            self._warn_of_labels(error)
            return NO_LABEL

    def _warn_of_labels(self, error: InputError) -> None:
        """Labels are optional in an audit, so an unclear one gives a single warning."""
        if not self._has_warned:
            log.warning("%s. Such files are audited without a label", error)
        self._has_warned = True

    def finish(self, names: Sequence[str]) -> ImageSet:
        """The set of everything added, with these names for its splits."""
        stacks = {key: ImageStack.join(self._stacks.pop(key)) for key in list(self._stacks)}
        starts, labels = np.array(self._starts), np.array(self._labels, object)
        return ImageSet(
            list(names),
            starts,
            labels,
            self._files,
            np.array(self._is_picture),
            stacks,
            self._full_size,
            self._links,
        )


def _as_text(labels: Array) -> list[str]:
    """Labels as text, so that 7, 7.0, a folder named 7 and a one-hot 7 all become "7"."""
    try:
        values = one_for_each_row(labels).tolist()
    except InputError:  # Multi-label rows.
        return [" ".join(map(_text_of, row)) for row in labels.reshape(len(labels), -1).tolist()]
    if labels.dtype.kind == "O":
        values = list(map(_text_of, values))
    texts = {value: _text_of(value) for value in set(values)}
    return [NO_LABEL if texts[value] in _UNLABELLED else texts[value] for value in values]


def _text_of(label: object) -> str:
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    if isinstance(label, float | bool) and float(label).is_integer():
        return str(int(label))
    return str(label)
