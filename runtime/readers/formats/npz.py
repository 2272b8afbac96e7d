"""NPZ: pair the arrays of images with the arrays of labels. Also used for folders of NPY files."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat

import numpy as np

from ...contract import IMAGE_SHAPES, PIXELS, Array
from ...errors import InputError
from ...labels import check_label_count
from ...manifest import Origin
from ..chunks import LABEL_NAMES, Pixels, rows_per_chunk
from ..parts import SPLIT_ALIASES, Contents, Part, Unread, words_of
from .npy import NpyArray

# Both in order of preference.
_IMAGE_WORDS = ("images", "image", "imgs", "img", "x", "data", "pixels")
_LABEL_WORDS = (*LABEL_NAMES, "lbls", "lbl")
_SMALLEST_SIDE = 4
_LONGEST_LABEL = 2**13  # Bytes: a one-hot row of a thousand classes.


@dataclass
class _ArrayGroup:
    """An array of images, with its labels and provenance."""

    images: NpyArray
    split: str
    is_aside: bool = False
    labels: NpyArray | None = None
    origin: NpyArray | None = None
    fingerprints: NpyArray | None = None

    @property
    def arrays(self) -> list[NpyArray]:
        return [each for each in (self.images, self.labels, self.origin, self.fingerprints) if each]

    @property
    def layout(self) -> tuple[int, tuple[int, ...]]:
        """How many images there are, and the shape of each."""
        shape = self.images.shape
        is_batch = shape[1:] in IMAGE_SHAPES or (shape not in IMAGE_SHAPES and len(shape) > 1)
        return (shape[0], shape[1:]) if is_batch else (1, shape)


def pair_arrays(arrays: Sequence[NpyArray]) -> Contents:
    """One part for each array of images. Its name gives its split: `x_train` is `train`."""
    images = _find_images(arrays)
    sets = [_ArrayGroup(array, _split_of(array)) for array in images]
    _name_splits(sets)
    others = [array for array in arrays if not any(array is each for each in images)]
    _find_labels(sets, others)
    main = [each for each in sets if not each.is_aside]
    if len(main) == 1:
        _find_provenance(main[0], others)

    used = {id(array) for each in sets for array in each.arrays}
    unread = [
        Unread(array.file.name, "is an array of neither images nor labels", _may_be_images(array))
        for array in arrays
        if id(array) not in used
    ]
    return Contents([_as_part(each) for each in sets], unread)


def npy_part(array: NpyArray) -> Part:
    """A single NPY file, which is read as images whatever its name."""
    return _as_part(_ArrayGroup(array, ""))


def _find_images(arrays: Sequence[NpyArray]) -> list[NpyArray]:
    """Choose by shape. If none fits, choose by name, so that reading gives a specific error."""
    numeric = [array for array in arrays if array.dtype.kind in "buifO"]
    batches = [array for array in numeric if _has_images(array.shape)]
    flat = [array for array in numeric if array.shape == (PIXELS,)]  # Could also be 784 labels.
    named = [array for array in arrays if set(_IMAGE_WORDS) & set(words_of(array.name))]
    return batches or flat or named


def _has_images(shape: tuple[int, ...]) -> bool:
    sides = [side for side in shape[1:] if side >= _SMALLEST_SIDE]
    return (len(shape) > 1 and shape in IMAGE_SHAPES) or shape[1:] in IMAGE_SHAPES or len(sides) > 1


def _may_be_images(array: NpyArray) -> bool:
    size = math.prod(array.shape)
    is_wide = len(array.shape) > 1 and size >= array.shape[0] * PIXELS
    is_flattened = len(array.shape) == 1 and size > PIXELS and size % PIXELS == 0
    return array.dtype.hasobject or (array.dtype.kind in "uif" and (is_wide or is_flattened))


def _find_provenance(found: _ArrayGroup, others: Sequence[NpyArray]) -> None:
    """Attach the arrays that `mask` saves. Check their types, since the names are common."""
    for array in others:
        if array.name == "origin" and array.dtype.kind == "U" and array.shape == ():
            found.origin = array
        one_for_each = array.shape == found.layout[:1]
        if array.name == "fingerprints" and array.dtype == np.uint64 and one_for_each:
            found.fingerprints = array


def _split_of(array: NpyArray) -> str:
    """`x_train` and `train_labels` give `train`; `images` gives nothing."""
    roles = {*_IMAGE_WORDS, *_LABEL_WORDS}
    return "_".join(word for word in words_of(array.name) if word not in roles)


def _name_splits(sets: list[_ArrayGroup]) -> None:
    """Make the splits' names unique, and set aside extra arrays beside a single main one.

    If two arrays give the same split, the one whose name ranks first in `_IMAGE_WORDS` keeps it.
    """
    taken: set[str] = set()
    for each in sorted(sets, key=lambda each: _name_rank(each.images)):
        if each.split in taken:
            each.split = each.images.name.lower()
        taken.add(each.split)
    usual = [each for each in sets if each.split in ("", *SPLIT_ALIASES)]
    for each in sets:
        each.is_aside = len(usual) == 1 and each is not usual[0]
        if len(sets) == 1 and not usual:
            each.split = ""
        elif not each.split and len(usual) > 1:  # As in X and X_test.
            each.split = "all" if "train" in taken else "train"


def _name_rank(array: NpyArray) -> list[bool]:
    return [word not in words_of(array.name) for word in _IMAGE_WORDS]


def _find_labels(sets: list[_ArrayGroup], others: list[NpyArray]) -> None:
    """Match labels to images by name, and the rest by length, in the order they were saved."""

    def meaning(array: NpyArray) -> str:
        return SPLIT_ALIASES.get(_split_of(array), _split_of(array))

    named = [array for word in _LABEL_WORDS for array in others if word in words_of(array.name)]
    for each in sets:
        each.labels = next((one for one in named if meaning(one) == meaning(each.images)), None)

    taken = {id(each.labels) for each in sets}
    # Never pair labels named for one split with images named for another.
    is_one_set = [each.split for each in sets if not each.is_aside] == [""]
    plain = [array for array in named if is_one_set or _split_of(array) not in SPLIT_ALIASES]
    numbered = [array for array in others if array.name.startswith("arr_")]
    spare = list({id(one): one for one in (*plain, *numbered) if id(one) not in taken}.values())
    lacking = [each for each in sets if not each.labels and not each.is_aside]
    for count in {each.layout[0] for each in lacking}:
        same_length = [each for each in lacking if each.layout[0] == count]
        candidates = [array for array in spare if _length(array) == count]
        if len(same_length) == len(candidates):
            for each, labels in zip(same_length, candidates, strict=True):
                each.labels = labels
    if len(sets) == len(lacking) == len(spare) == 1 and numbered:
        sets[0].labels = spare[0]  # A wrong length is reported on reading.


def _length(array: NpyArray) -> int:
    return array.shape[0] if array.shape else 1


def _as_part(found: _ArrayGroup) -> Part:
    files = [array.file for array in found.arrays]
    return Part(files[0].name, files, partial(_stream, found), found.split, found.is_aside)


def _stream(found: _ArrayGroup, with_labels: bool) -> Iterator[Pixels]:
    images = found.images
    if images.dtype.kind not in "buifO":
        raise InputError(f"the images must hold real numbers, not {images.dtype.name}")
    if not with_labels:
        found = replace(found, labels=None)
    count, shape = found.layout
    step = rows_per_chunk(shape)
    origin = Origin(str(next(_per_image_rows(found.origin, 1, 1))[0])) if found.origin else None
    labels, fingerprints = (
        _per_image_rows(array, count, step) if array else repeat(None)
        for array in (found.labels, found.fingerprints)
    )
    for rows in images.rows(count, shape, step):
        yield Pixels(rows, next(labels), origin, next(fingerprints))


def _per_image_rows(array: NpyArray, count: int, step: int) -> Iterator[Array]:
    """Stream an array that has one short row per image, such as the labels."""
    check_label_count(_length(array), count)
    if array.nbytes > count * _LONGEST_LABEL:
        raise InputError(f"{array.name} is too large to hold one label for each image")
    return array.rows(count, array.shape[1:], step)
