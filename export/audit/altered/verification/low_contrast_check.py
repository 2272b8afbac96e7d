"""Detect a local difference that is weak next to the image's strongest edges, as on a dim display.

Sensor noise is uniform, and compression error scales with the local edges. So each pixel gets its
own threshold, which a strong edge elsewhere does not raise.
"""

import numpy as np

from runtime.contract import Array

from ..registration import blur, dot

_DENOISING, _NEIGHBOURHOOD, _TONE = 1, 2, 3  # Each is the σ of a blur, in pixels.
_FAINTEST = 2.5  # The least band-passed difference that counts: that of text with a contrast of 10.
_CLIPPED = 0.15  # Added to it per level of brightness difference, for detail lost to clipping.
_TIMES_EXPECTED = 4.3
_SHARE_OF_LOCAL_EDGES = 0.5  # A difference must also be this share of the local edge strength.
_TINY = 0.01


def visibility_threshold(ones: Array, others: Array, is_inside: Array) -> Array:
    """For aligned pairs, the least edge difference that a change of exposure cannot explain."""
    inside = is_inside.astype(np.float32)
    gaps = dot(np.abs(blur((ones - others) * inside, _TONE)), inside) / (dot(inside, inside) + 1)
    return np.asarray(_FAINTEST + _CLIPPED * gaps)


def differ_faintly(one: Array, other: Array, is_judged: Array, faintest: float) -> bool:
    """Whether two aligned edge maps differ anywhere by far more than noise and compression give."""
    if not is_judged.any():
        return False
    one, other = blur(np.stack([one, other]) * is_judged, _DENOISING)
    squares = np.stack([(one - other) ** 2, (one**2 + other**2) / 2])
    differences, edges = np.sqrt(blur(squares, _NEIGHBOURHOOD)[:, is_judged]) + _TINY
    loss = np.exp(np.average(np.log(differences / edges), weights=edges**2))
    expected = np.hypot(np.median(differences), loss * edges)
    allowed = np.maximum(_TIMES_EXPECTED * expected, _SHARE_OF_LOCAL_EDGES * edges)
    return bool((differences > allowed.clip(faintest)).any())
