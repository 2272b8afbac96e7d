"""Find a difference that is slight beside a picture's strongest edges, as on a faint display.

Grain is even all over, and loss follows the edges. So each place has its own allowance, and a
strong edge elsewhere excuses nothing.
"""

import numpy as np

from runtime.contract import Array

from ..registration import blur, dot

_DENOISING, _NEIGHBOURHOOD, _TONE = 1, 2, 3  # Each is the σ of a blur, in pixels.
_FAINTEST = 2.5  # In band-passed levels. Print of 10 levels gives about as much.
_CLIPPED = 0.15  # What a change of tone can clip away, in the same units, for each of its levels.
_TIMES_EXPECTED = 4.3
_SHARE_OF_LOCAL_EDGES = 0.5  # Of the edges there. Less is the same thing, a little changed.
_TINY = 0.01


def visibility_threshold(ones: Array, others: Array, is_inside: Array) -> Array:
    """For aligned pairs, the least difference of edges that their tones cannot explain."""
    inside = is_inside.astype(np.float32)
    gaps = dot(np.abs(blur((ones - others) * inside, _TONE)), inside) / (dot(inside, inside) + 1)
    return np.asarray(_FAINTEST + _CLIPPED * gaps)


def differ_faintly(one: Array, other: Array, is_judged: Array, faintest: float) -> bool:
    """Whether two images' aligned edges differ, somewhere, by far more than grain and loss give."""
    if not is_judged.any():
        return False
    one, other = blur(np.stack([one, other]) * is_judged, _DENOISING)
    squares = np.stack([(one - other) ** 2, (one**2 + other**2) / 2])
    differences, edges = np.sqrt(blur(squares, _NEIGHBOURHOOD)[:, is_judged]) + _TINY
    loss = np.exp(np.average(np.log(differences / edges), weights=edges**2))
    expected = np.hypot(np.median(differences), loss * edges)
    allowed = np.maximum(_TIMES_EXPECTED * expected, _SHARE_OF_LOCAL_EDGES * edges)
    return bool((differences > allowed.clip(faintest)).any())
