"""Tell which of the arrays in an NPZ or a folder are images, and which are their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat

from ..contract import IMAGE_SHAPES, PIXELS, Array
from ..errors import InputError
from ..labels import check_label_count
from ..manifest import Origin
from .npy import StoredArray
from .parts import USUAL_SPLITS, Contents, Part, Unread, words_of
from .stored import LABEL_NAMES, Pixels, rows_at_once

_IMAGE_WORDS = {"images", "image", "imgs", "x", "data", "pixels"}
_SMALLEST_SIDE = 4
_LONGEST_LABEL = 2**13  # Bytes: a one-hot row of a thousand classes.


@dataclass
class _Set:
    """An array of images, and the arrays that go with it."""

    images: StoredArray
    split: str
    is_aside: bool = False
    labels: StoredArray | None = None
    origin: StoredArray | None = None
    fingerprints: StoredArray | None = None

    @property
    def arrays(self) -> list[StoredArray]:
        return [each for each in (self.images, self.labels, self.origin, self.fingerprints) if each]

    @property
    def layout(self) -> tuple[int, tuple[int, ...]]:
        """How many images there are, and the shape of each."""
        shape = self.images.shape
        is_batch = shape[1:] in IMAGE_SHAPES or (shape not in IMAGE_SHAPES and len(shape) > 1)
        return (shape[0], shape[1:]) if is_batch else (1, shape)


def pair_arrays(arrays: Sequence[StoredArray]) -> Contents:
    """Every array of images as a part, in a split named for what else its name says."""
    images = [array for array in arrays if _is_image_shaped(array)]
    images = images or [array for array in arrays if _IMAGE_WORDS & set(words_of(array.name))]
    sets = [_Set(array, _split_of(array)) for array in images]
    _tell_splits_apart(sets)
    others = [array for array in arrays if not any(array is each for each in images)]
    _find_labels(sets, others)
    by_name = {array.name: array for array in others}
    main = [each for each in sets if not each.is_aside]
    if len(main) == 1:
        main[0].origin, main[0].fingerprints = by_name.get("origin"), by_name.get("fingerprints")

    used = {id(array) for each in sets for array in each.arrays}
    unread = [
        Unread(array.file.name, "is an array of neither images nor labels", _may_be_images(array))
        for array in arrays
        if id(array) not in used
    ]
    return Contents([_as_part(each) for each in sets], unread)


def lone_array(array: StoredArray) -> Part:
    """An NPY file, which is images whatever its name."""
    return _as_part(_Set(array, ""))


def _is_image_shaped(array: StoredArray) -> bool:
    sides = [side for side in array.shape[1:] if side >= _SMALLEST_SIDE]
    return array.shape in IMAGE_SHAPES or array.shape[1:] in IMAGE_SHAPES or len(sides) >= 2


def _may_be_images(array: StoredArray) -> bool:
    is_wide = (
        len(array.shape) > 1 and array.nbytes >= array.shape[0] * PIXELS * array.dtype.itemsize
    )
    return array.dtype.hasobject or is_wide


def _split_of(array: StoredArray) -> str:
    """`x_train` and `train_labels` give `train`; `images` gives nothing."""
    roles = {*_IMAGE_WORDS, *LABEL_NAMES}
    return "_".join(word for word in words_of(array.name) if word not in roles)


def _tell_splits_apart(sets: list[_Set]) -> None:
    usual = [each for each in sets if each.split in ("", *USUAL_SPLITS)]
    splits = [each.split for each in sets]
    for each in sets:
        each.is_aside = len(usual) == 1 and each is not usual[0]
        if splits.count(each.split) > 1:
            each.split = each.images.name.lower()
        elif len(sets) == 1 and not usual:
            each.split = ""
        elif not each.split and len(usual) > 1:  # As in X and X_test.
            each.split = "all" if "train" in splits else "train"


def _find_labels(sets: list[_Set], others: list[StoredArray]) -> None:
    """By name where the names agree, and else by length, in the order that they were saved."""

    def meaning(array: StoredArray) -> str:
        return USUAL_SPLITS.get(_split_of(array), _split_of(array))

    named = [array for word in LABEL_NAMES for array in others if word in words_of(array.name)]
    for each in sets:
        each.labels = next((one for one in named if meaning(one) == meaning(each.images)), None)

    taken = {id(each.labels) for each in sets}
    plain = [array for array in named if not _split_of(array)]
    numbered = [array for array in others if array.name.startswith("arr_")]
    spare = [array for array in (*plain, *numbered) if id(array) not in taken]
    lacking = [each for each in sets if not each.labels and not each.is_aside]
    for count in {each.layout[0] for each in lacking}:
        rivals = [each for each in lacking if each.layout[0] == count]
        fitting = [array for array in spare if _length(array) == count]
        if len(rivals) == len(fitting):
            for each, labels in zip(rivals, fitting, strict=True):
                each.labels = labels
    if len(sets) == len(lacking) == len(spare) == 1:  # Of another length, which reading reports.
        sets[0].labels = spare[0]


def _length(array: StoredArray) -> int:
    return array.shape[0] if array.shape else 1


def _as_part(found: _Set) -> Part:
    files = [array.file for array in found.arrays]
    return Part(files[0].name, files, partial(_stream, found), found.split, found.is_aside)


def _stream(found: _Set, with_labels: bool) -> Iterator[Pixels]:
    images = found.images
    if images.dtype.kind not in "buifO":
        raise InputError(f"the images must hold real numbers, not {images.dtype.name}")
    if not with_labels:
        found = replace(found, labels=None)
    count, shape = found.layout
    step = rows_at_once(shape)
    origin = Origin(str(next(_beside(found.origin, 1, 1))[0])) if found.origin else None
    labels, fingerprints = (
        _beside(array, count, step) if array else repeat(None)
        for array in (found.labels, found.fingerprints)
    )
    for rows in images.rows(count, shape, step):
        yield Pixels(rows, next(labels), origin, next(fingerprints))


def _beside(array: StoredArray, count: int, step: int) -> Iterator[Array]:
    """An array with one small row for each image."""
    check_label_count(_length(array), count)
    if array.nbytes > count * _LONGEST_LABEL:
        raise InputError(f"{array.name} is too large to hold one label for each image")
    return array.rows(count, array.shape[1:], step)
