"""Check whether test images overlap with a model's training data."""

from enum import IntEnum

import numpy as np

from ..bundle import Bundle
from ..contract import PIXELS, Array, Levels
from ..manifest import Origin
from ..masks import are_whole_digits
from ..preprocess import examine, to_bytes
from ..readers import Examples
from .fingerprints import Seen, fingerprint

_LEVEL_TOLERANCE = 0.15  # In grey levels: just above float16's rounding error.
_LOSSY_SUFFIXES = (".jpg", ".jpeg", ".webp")
_SAMPLE = 100


class Novelty(IntEnum):
    """How certain it is that some images are held out, from best to worst."""

    NEW = 0
    UNCHECKED = 1  # Fingerprints cannot tell, and nothing suggests an overlap.
    DOUBTFUL = 2  # They are from MNIST, and the training data of the model's CNN is unknown.
    SAME_SPLIT = 3  # They are from a split of MNIST that the model was trained on.
    SEEN = 4


class Overlap:
    """A running count of the images that are in a model's training data, whole or masked.

    Attributes:
        images: How many were checked.
        seen: How many of those are in the training data.
        novelty: The worst verdict on any chunk.
    """

    def __init__(self, bundle: Bundle, scale: int | None = None) -> None:
        self._known, self._scale = Seen.of(bundle), scale
        manifest = bundle.manifest
        self._splits = {split for origin in manifest.origins for split in origin.mnist_splits}
        cnn = manifest.get("learned_from", {}).get("checkpoint")
        self._cnn_origin_is_unknown = bool(cnn) and not Origin(cnn.get("origin")).mnist_splits
        self.images = self.seen = 0
        self.novelty = Novelty.NEW

    def add(self, examples: Examples) -> Array:
        """Count a chunk, and return which of its images are in the training data."""
        levels = self._levels(examples.images)
        seen = self._known.holds(fingerprint(levels))
        if examples.fingerprints is not None:
            seen |= self._known.holds(examples.fingerprints)
        self.images += len(seen)
        self.seen += int(seen.sum())
        novelty = Novelty.SEEN if seen.any() else self._judge_unseen(examples, levels)
        self.novelty = max(self.novelty, novelty)
        return seen

    @property
    def objection(self) -> str | None:
        """Why a score on these images is not held out, if there is any sign of that."""
        return {
            Novelty.SEEN: f"the model learned from {self.seen:,} of these {self.images:,} digits",
            Novelty.SAME_SPLIT: "these digits are from an MNIST split that the model learned from",
            Novelty.DOUBTFUL: "the model may have learned from these MNIST digits",
        }.get(self.novelty)

    def _judge_unseen(self, examples: Examples, levels: Levels) -> Novelty:
        are_traceable = examples.fingerprints is not None or _are_unaltered(examples, levels)
        if self._known.is_complete and are_traceable:
            return Novelty.NEW
        splits = examples.origin.mnist_splits if examples.origin else set()
        if splits & self._splits:
            return Novelty.SAME_SPLIT
        if splits and self._cnn_origin_is_unknown and not self._known.is_complete:
            return Novelty.DOUBTFUL
        return Novelty.UNCHECKED

    def _levels(self, images: Array) -> Levels:
        if images.dtype == np.uint8 and (images.reshape(-1, PIXELS).max(axis=1) > 1).all():
            return images
        return to_bytes(examine(images, self._scale)[0])


def _are_unaltered(examples: Examples, levels: Levels) -> bool:
    """Whether fingerprints can be trusted: the images are not masked, rescaled, binary or lossy."""
    stored = examples.images[:_SAMPLE].reshape(-1, PIXELS).astype(np.float32)
    sample = levels[:_SAMPLE].reshape(-1, PIXELS)
    distance = np.minimum(np.abs(stored - sample), np.abs(stored * 255 - sample))
    is_binary = np.isin(sample, (0, 255)).all()
    is_lossy = any(name.lower().endswith(_LOSSY_SUFFIXES) for name in examples.files)
    return are_whole_digits(levels) and not (
        distance.max() > _LEVEL_TOLERANCE or is_binary or is_lossy
    )
