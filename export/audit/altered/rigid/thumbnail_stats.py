"""Each thumbnail's brightness and contrast, which decide how its pairs are tested."""

from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from ...images.pixel_ops import has_two_levels, in_chunks
from ..dct_windows import DctWindows
from ..image_pairs import Columns

_FAINT = 16  # Below this standard deviation an image is "faint", and JPEG noise matters.
_FLAT = 1.2  # Below this one, an image shows only the banding of a rounded gradient.
_LIT = 2  # The least mean, in standard deviations. It excludes dim drawings on black.
_SAME_MEAN = 0.28  # On the scale of 0 to 255.
_SAME_CONTRAST = 0.15


@dataclass(frozen=True)
class ThumbnailStats(Columns):
    """The mean and standard deviation of each central window, and whether it is binary."""

    means: Array
    deviations: Array
    is_binary: Array

    @classmethod
    def of(cls, thumbnails: Array, windows: DctWindows) -> ThumbnailStats:
        """Measure each thumbnail."""
        chunks = []
        for chunk in in_chunks(thumbnails):
            levels = windows.cut(chunk, np.arange(len(chunk)), windows.unshifted)
            levels = levels.reshape(len(chunk), -1)
            values = levels.astype(np.float32)
            means = np.einsum("ij->i", values) / values.shape[1]
            values -= means[:, np.newaxis]
            deviations = np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1])
            chunks.append(cls(means, deviations, has_two_levels(levels)))
        return cls.join(chunks)

    def are_faint_like(self, others: ThumbnailStats) -> Array:
        """Whether these have low contrast, like sky, and match the others' mean and contrast."""
        is_faint = (self.deviations > _FLAT) & (self.deviations < _FAINT)
        is_faint &= self.means > _LIT * self.deviations
        has_same_mean = np.abs(self.means - others.means) < _SAME_MEAN
        gap = np.abs(self.deviations - others.deviations)
        return np.asarray(is_faint & has_same_mean & (gap < _SAME_CONTRAST * others.deviations))
