"""Fingerprints: hashes of a model's training images, which its bundle carries."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from ..bundle import Bundle
from ..contract import PIXELS, Array, Levels

# Part of the bundle format. With 48 bits, the chance of any collision between 28,000 new images
# and 70,000 known ones is under 1 in 100,000.
_BYTES = 6
_MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"tenpixels").digest(8 * PIXELS // 2), "<u8")


def fingerprint(levels: Levels) -> Array:
    """A 48-bit hash of each 28×28 image's exact grey levels."""
    pairs = np.ascontiguousarray(levels).reshape(-1, PIXELS).view("<u2")
    return np.asarray(np.einsum("ij,j->i", pairs, _MULTIPLIERS) >> np.uint64(64 - 8 * _BYTES))


@dataclass(frozen=True)
class Seen:
    """The set of a model's training images, as fingerprints.

    Attributes:
        fingerprints: Sorted and unique.
        is_complete: Whether they cover every real digit that the model was trained on.
    """

    fingerprints: Array = field(default_factory=lambda: np.empty(0, np.uint64))
    is_complete: bool = False

    @classmethod
    def of(cls, bundle: Bundle) -> Seen:
        """A bundle's set. It is empty for a bundle written before fingerprints existed."""
        if bundle.choices:
            first, second = map(cls.of, bundle.choices)
            return first | second
        return cls.unpack(bundle.seen, bundle.manifest.seen_is_complete)

    @classmethod
    def unpack(cls, packed: bytes, is_complete: bool) -> Seen:
        """The reverse of `pack`."""
        count = len(packed) // _BYTES
        wide = np.zeros((count, 8), np.uint8)
        wide[:, :_BYTES] = np.frombuffer(packed, np.uint8, count * _BYTES).reshape(count, _BYTES)
        return cls(wide.view("<u8").ravel(), is_complete)

    def pack(self) -> bytes:
        """Six bytes for each image, least significant first."""
        return self.fingerprints.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :_BYTES].tobytes()

    def holds(self, fingerprints: Array) -> Array:
        """For each of these fingerprints, whether it is in the set."""
        places = np.searchsorted(self.fingerprints, fingerprints)
        found = places < len(self.fingerprints)
        found[found] = self.fingerprints[places[found]] == fingerprints[found]
        return np.asarray(found)

    def __or__(self, other: Seen) -> Seen:
        both = np.union1d(self.fingerprints, other.fingerprints)
        return Seen(both, self.is_complete and other.is_complete)
