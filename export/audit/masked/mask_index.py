"""An inverted index that finds the whole images that contain all of a mask's pixels."""

from collections.abc import Iterator

import numpy as np

from runtime.contract import Array

# Mask rows, and the rows of images that they fit.
PairBatches = Iterator[
    tuple[Array, Array]
]  # Batches of masks' rows, and the rows of images they fit.

_LEVELS = 256
_MASKS_AT_ONCE = 8192
_PAIRS_AT_ONCE = 1_000_000
_COMMON = 1 / 256  # For a key in over this share of the images, a bitset beats a list of rows.


class MaskIndex:
    """Maps each key, which is a pixel position and its value, to the images that have it."""

    def __init__(self, images: Array) -> None:
        self.images = images
        lists, counts = [], []
        for column in np.ascontiguousarray(images.T):
            inked = np.flatnonzero(column != 0).astype(np.int32)
            lists.append(inked[np.argsort(column[inked], kind="stable")])
            counts.append(np.bincount(column[inked], minlength=_LEVELS))
        self._rows, self._counts = np.concatenate(lists), np.concatenate(counts)
        self._starts = np.cumsum(self._counts) - self._counts

    def fits(self, masks: Array) -> PairBatches:
        """Every pair of a mask and a whole image that it fits. A mask's pairs are in one batch."""
        for start in range(0, len(masks), _MASKS_AT_ONCE):
            keys = self._keys(masks[start : start + _MASKS_AT_ONCE])
            is_common = self._counts[keys[:, 0]] > _COMMON * len(self.images)
            for chosen, trace in ((~is_common, self._by_lists), (is_common, self._by_bits)):
                rows = np.flatnonzero(chosen)
                for mask_rows, image_rows in trace(keys[rows]) if len(rows) else ():
                    yield start + rows[mask_rows], image_rows

    def _keys(self, masks: Array) -> Array:
        """Each mask's keys, rarest first, padded by repeating the last."""
        owners, pixels = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
        keys = pixels * _LEVELS + masks[owners, pixels]
        keys = keys[np.lexsort((self._counts[keys], owners))]
        sizes = np.bincount(owners, minlength=len(masks))[:, np.newaxis]
        firsts = np.cumsum(sizes, axis=0) - sizes
        return np.asarray(keys[firsts + np.minimum(np.arange(sizes.max()), sizes - 1)])

    def _by_lists(self, keys: Array) -> PairBatches:
        """Start from the few images with a mask's rarest key, and check its other pixels."""
        candidates = self._counts[keys[:, 0]]
        cuts = np.flatnonzero(np.diff(np.cumsum(candidates) // _PAIRS_AT_ONCE)) + 1
        for batch in np.split(np.arange(len(keys)), cuts):
            counts = candidates[batch]
            mask_rows = np.repeat(batch, counts)
            offsets = self._starts[keys[batch, 0]] - (np.cumsum(counts) - counts)
            image_rows = self._rows[np.repeat(offsets, counts) + np.arange(len(mask_rows))]
            for column in keys.T[1:]:
                pixels, levels = np.divmod(column, _LEVELS)
                agrees = self.images[image_rows, pixels[mask_rows]] == levels[mask_rows]
                mask_rows, image_rows = mask_rows[agrees], image_rows[agrees]
            yield mask_rows, image_rows

    def _by_bits(self, keys: Array) -> PairBatches:
        """For masks with no rare key, such as binary ones: intersect the keys' bitsets."""
        used, numbers = np.unique(keys, return_inverse=True)
        numbers = numbers.reshape(keys.shape)
        bits = np.stack([self._as_bits(key) for key in used])
        step = 4 * _PAIRS_AT_ONCE // len(self.images) + 1
        for start in range(0, len(keys), step):
            first, *others = numbers[start : start + step].T
            fitting = bits[first]
            for column in others:
                fitting &= bits[column]
            words = np.flatnonzero(fitting != 0)
            set_bits = np.flatnonzero(np.unpackbits(fitting.take(words).view(np.uint8)).view(bool))
            places = words[set_bits >> 6] * 64 + (set_bits & 63)
            mask_rows, image_rows = np.divmod(places, bits.shape[1] * 64)
            yield start + mask_rows, image_rows

    def _as_bits(self, key: int) -> Array:
        has_key = np.zeros(len(self.images) // 64 * 64 + 64, bool)
        has_key[self._rows[self._starts[key] : self._starts[key] + self._counts[key]]] = True
        return np.packbits(has_key).view(np.uint64)
