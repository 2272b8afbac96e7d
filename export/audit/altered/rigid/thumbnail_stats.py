"""What is known of each thumbnail on its own, for judging the pairs that it is in."""

from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from ...images.pixel_ops import has_two_levels, in_chunks
from ..dct_windows import DctWindows
from ..image_pairs import Columns

_FAINT = 16  # A standard deviation in levels, at which JPEG's noise starts to matter.
_FLAT = 1.2  # Under this, an image shows only the bands that rounding makes of a slope.
_LIT = 2  # Standard deviations above black. A dim drawing on black is not faint.
_SAME_MEAN = 0.28  # In levels.
_SAME_CONTRAST = 0.15


@dataclass(frozen=True)
class ThumbnailStats(Columns):
    """For the central windows of some thumbnails: their levels' mean and deviation."""

    means: Array
    deviations: Array
    is_binary: Array

    @classmethod
    def of(cls, thumbnails: Array, windows: DctWindows) -> "ThumbnailStats":
        """The traits of each thumbnail."""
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

    def are_faint_like(self, others: "ThumbnailStats") -> Array:
        """Whether these are faint, such as a patch of sky, and of the same tone as the others."""
        is_faint = (self.deviations > _FLAT) & (self.deviations < _FAINT)
        is_faint &= self.means > _LIT * self.deviations
        has_same_mean = np.abs(self.means - others.means) < _SAME_MEAN
        gap = np.abs(self.deviations - others.deviations)
        return np.asarray(is_faint & has_same_mean & (gap < _SAME_CONTRAST * others.deviations))
