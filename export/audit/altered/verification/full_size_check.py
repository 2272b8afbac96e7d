"""Verify pairs at their common resolution: thumbnails cannot tell two filled-in forms apart.

JPEG and resizing errors spread over all of an image's edges. So a pair that agrees everywhere
except in one spot shows different content, and is rejected.
"""

from collections import defaultdict

import numpy as np

from runtime.contract import Array
from runtime.threads import for_each

from ...images.full_size_store import LARGEST_COMPARED
from ...images.image_set import ImageSet
from ...images.pixel_ops import grey_of, has_two_levels, identity_transforms, resize, shrunk_to
from ..image_pairs import Pairs
from ..letterbox import bar_depths
from ..registration import (
    align,
    band_pass,
    blur,
    dot,
    edge_mismatches,
    edges_within,
    eroded,
    match_sharpness,
    warp,
    without_orientation,
)
from .colour_check import differ_in_colour
from .low_contrast_check import differ_faintly, visibility_threshold

# Coarse to fine: each size refines the alignment, and most false pairs fail before the last.
_SIDES = (128, 320, LARGEST_COMPARED)
_POINTS_ALIGNED = 200  # The most sample points along a side.
_SMALLEST_SIDE = 8
_NEVER_HALVED = 128  # Colour is not compared at less than this side, unless the images are smaller.
_PIXELS_AT_ONCE = 2**16
# Down to this ratio of resolutions, matching sharpness is enough without resizing.
_SAME_SIZE = 0.75

_NEIGHBOURHOOD = 1.5  # The σ of the Gaussian that pools differences, in pixels.
_NOISE = 1.5  # A band-passed difference below this can come from rounding or mild JPEG.
_TIMES_TYPICAL = 5.5  # The threshold for a local difference, as a multiple of the typical one.
_SHARES_OF_EDGE = (0.1, 0.5)  # That threshold's bounds, as shares of the strongest edge.
_SHARES_IF_DOWNSCALED = (0.3, 0.5)  # Looser, since downscaling adds differences of its own.
# The largest share of edge energy in the residual, interpolated by the longer side. Large images
# show more sensor noise.
_MOST_UNEXPLAINED = {32: 0.12, 128: 0.25}
_REFRAMED = 0.02  # A transform this far from the identity has moved or cropped the image.
# Border pixels ignored in such a pair: one per 16 of a side, up to 2.
_REFRAMED_RIM, _SIDE_PER_RIM = 2, 16
_BLURRED_EDGE = 2  # Pixels ignored beside a letterbox bar.


def verify_pairs(queries: ImageSet, references: ImageSet, pairs: Pairs, threads: int) -> Array:
    """Whether each pair still agrees at full size, and in colour."""
    agree = np.zeros(len(pairs), bool)
    areas = np.maximum(queries.sizes[pairs.queries], references.sizes[pairs.references]).prod(1)
    batches = np.cumsum(areas) // _PIXELS_AT_ONCE
    runs = np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(batches)) + 1)

    def compare_run(number: int) -> None:
        some = pairs.take(runs[number])
        ones = [queries.at_full_size(row) for row in some.queries.tolist()]
        others = [references.at_full_size(row) for row in some.references.tolist()]
        greys = [[grey_of(image) for image in each] for each in (ones, others)]
        agree_in_grey, refined = _agree_at_each_size(greys[0], greys[1], some.transforms)
        for place in np.flatnonzero(agree_in_grey).tolist():
            one, other = _as_compared_in_colour(ones[place], others[place], refined[place])
            agree[runs[number][place]] = _binary_pixels_agree(
                greys[0][place], greys[1][place], some.transforms[place]
            ) and not differ_in_colour(
                one, other, refined[place], "inverted" in some.changes[place]
            )

    for_each(compare_run, range(len(runs)), threads)
    return agree


def _as_compared_in_colour(one: Array, other: Array, transform: Array) -> list[Array]:
    """A large pair at half its common resolution, since JPEG subsamples chroma."""
    shapes = _common_shapes(one[..., 0], other[..., 0], transform)
    return [
        resize(image, shrunk_to(shape, max(max(shape) // 2, _NEVER_HALVED)))
        for image, shape in zip((one, other), shapes, strict=True)
    ]


def agree_as_stored(ones: Array, others: Array) -> Array:
    """Whether each pair of same-size grey images shows the same content, with no alignment."""
    if min(ones.shape[1:]) < _SMALLEST_SIDE:
        return np.ones(len(ones), bool)
    everywhere = np.ones(ones.shape, bool)
    ones, others = ones.astype(np.float32), others.astype(np.float32)
    faintest = visibility_threshold(ones, others, everywhere)
    return _agree(ones, others, everywhere, everywhere, _SHARES_OF_EDGE, faintest)


def _binary_pixels_agree(one: Array, other: Array, transform: Array) -> bool:
    """JPEG and resampling add greys, so binary images of one size must agree in every pixel."""
    if sorted(one.shape) != sorted(other.shape) or min(one.shape) < _SMALLEST_SIDE:
        return True
    if not (has_two_levels(one[np.newaxis]) and has_two_levels(other[np.newaxis])):
        return True
    whole, halves = np.rint(transform), np.array(other.shape) / 2
    whole[:2, 2] = np.rint(transform[:2, 2] * halves) / halves
    is_light = (other > other.min()).astype(np.float32)
    warped, is_inside = warp(is_light[np.newaxis], whole[np.newaxis], one.shape)
    is_equal = ((warped > 0.5) == (one > one.min()))[is_inside]
    return bool(is_equal.all() or not is_equal.any())


def _agree_at_each_size(
    ones: list[Array], others: list[Array], starts: Array
) -> tuple[Array, Array]:
    """Whether each pair agrees, and its refined transform."""
    agree, transforms = np.ones(len(ones), bool), starts.copy()
    shapes = [_common_shapes(*pair) for pair in zip(ones, others, starts, strict=True)]
    for previous, side in zip((0, *_SIDES), _SIDES, strict=False):
        groups = defaultdict(list)
        for number, (one, other) in enumerate(shapes):
            sized = shrunk_to(one, side), shrunk_to(other, side * max(other) // max(one))
            if agree[number] and max(one) > previous and min(map(min, sized)) >= _SMALLEST_SIDE:
                groups[(*sized, max(one) <= side)].append(number)
        for (one, other, is_last), numbers in groups.items():
            agree[numbers], transforms[numbers] = _align_and_compare(
                np.array([resize(ones[number], one) for number in numbers], np.float32),
                np.array([resize(others[number], other) for number in numbers], np.float32),
                transforms[numbers],
                starts[numbers],
                _SHARES_OF_EDGE if is_last else _SHARES_IF_DOWNSCALED,
            )
    return agree, transforms


def _common_shapes(one: Array, other: Array, transform: Array) -> list[tuple[int, ...]]:
    """A shape for each image at which both have about the same resolution."""
    shapes = []
    for own, theirs, to_theirs in ((one, other, transform), (other, one, np.linalg.inv(transform))):
        spanned = np.linalg.norm(to_theirs[:2, :2].T * theirs.shape, axis=1)
        lengths = np.where(spanned < _SAME_SIZE * np.array(own.shape), np.ceil(spanned), own.shape)
        shapes.append(tuple(map(int, lengths)))
    return shapes


def _align_and_compare(
    ones: Array, others: Array, transforms: Array, starts: Array, shares: tuple[float, float]
) -> tuple[Array, Array]:
    """Whether each pair agrees, and its refined transform."""
    if max(ones.shape[1:]) <= _SIDES[0]:
        moved = align(band_pass(ones, 1, 3), band_pass(others, 1, 3), transforms, steps=4)
        is_better = edge_mismatches(ones, others, moved) < edge_mismatches(ones, others, transforms)
        transforms = np.where(is_better[:, np.newaxis, np.newaxis], moved, transforms)
    # Use edges from the overlap only, or a padded picture's border would bias the fit.
    warped, is_inside = warp(others, transforms, ones.shape[1:])
    unmoved = identity_transforms(len(ones))
    stride = max(ones.shape[1:]) // _POINTS_ALIGNED + 1
    one, other = edges_within(ones, warped, eroded(is_inside))
    # Blur thin lines to the stride's width, or the steps overshoot.
    one, other = blur(one, stride / 2), blur(other, stride / 2)
    transforms = transforms @ align(one, other, unmoved, steps=4, stride=stride)
    agree = np.zeros(len(ones), bool)
    # A cropped photo often gains a border or a caption along its edge.
    is_reframed = np.abs(without_orientation(transforms) - unmoved).max(axis=(1, 2)) > _REFRAMED
    # Binarising can mislead the alignment, so the transform as it was proposed is tried too.
    has_binary = has_two_levels(ones) | has_two_levels(others)
    attempts = (transforms, False, True), (transforms, True, True), (starts, True, has_binary)
    for tried, by_histogram, is_suited in attempts:
        if not len(left := np.flatnonzero(~agree & is_suited)):
            break
        warped, is_inside = warp(others[left], tried[left], ones.shape[1:])
        is_inside = eroded(is_inside)
        is_central = is_inside.copy()
        for _ in range(min(min(ones.shape[1:]) // _SIDE_PER_RIM, _REFRAMED_RIM)):
            is_central[is_reframed[left]] = eroded(is_central[is_reframed[left]])
        pair = _match_tones(ones[left], warped, is_inside) if by_histogram else (ones[left], warped)
        faintest = visibility_threshold(ones[left], warped, is_inside)
        agree[left] = _agree(*pair, is_inside, is_central, shares, faintest)
    return agree, transforms


def _agree(
    ones: Array,
    others: Array,
    is_inside: Array,
    is_central: Array,
    shares: tuple[float, float],
    faintest: Array,
) -> Array:
    """Whether aligned pairs agree: globally in `is_inside`, and locally in `is_central`."""
    is_bar = _shared_bars(ones, others)
    edges = edges_within(ones, others, is_inside & ~is_bar)
    # Scale both to the lower contrast, since either may be the regression's target.
    strengths = np.sqrt([dot(each, each) for each in edges]) + 1e-6
    scales = (strengths.min(axis=0) / strengths)[..., np.newaxis, np.newaxis]
    soft, fitted = match_sharpness(edges[0] * scales[0], edges[1] * scales[1], (1, 2.5))
    left = soft - fitted
    energies, differences = (
        blur(soft**2, _NEIGHBOURHOOD),
        np.sqrt(blur(left**2 * is_central, _NEIGHBOURHOOD)),
    )
    worst, strongest = differences.max(axis=(1, 2)), np.sqrt(energies.max(axis=(1, 2)))
    # The typical difference is an edge-weighted geometric mean, which is robust to one outlier.
    logs = dot(energies, np.log(differences + 1e-2)) / (energies.sum(axis=(1, 2)) + 1e-6)
    allowed = (_TIMES_TYPICAL * np.exp(logs)).clip(*np.outer(shares, strongest))
    differs_locally = worst > allowed
    if shares == _SHARES_OF_EDGE:  # Only at the final size: downscaling adds faint differences.
        for pair in np.flatnonzero(~differs_locally & (worst > faintest)):
            is_judged = is_central[pair] & ~is_bar[pair]
            differs_locally[pair] = differ_faintly(
                soft[pair], fitted[pair], is_judged, faintest[pair]
            )
    unexplained = np.interp(max(ones.shape[1:]), *np.array([*_MOST_UNEXPLAINED.items()]).T)
    differs_globally = dot(left, left) > unexplained * dot(soft, soft)
    # Shared bars make any pair look alike, so a tiny difference is not enough for those.
    is_noise = (worst < _NOISE) & ~is_bar.any(axis=(1, 2))
    return np.asarray(is_noise | ~(differs_locally | differs_globally))


def _shared_bars(ones: Array, others: Array) -> Array:
    """Marks the plain bars that both images have along a side, as a letterbox does."""
    depths = np.minimum(bar_depths(ones), bar_depths(others))
    depths = np.where(depths > 0, depths + _BLURRED_EDGE, 0)[..., np.newaxis]
    down, across = (
        (np.arange(length) < depths[:, axis]) | (np.arange(length)[::-1] < depths[:, axis + 2])
        for axis, length in enumerate(ones.shape[1:])
    )
    return np.asarray(down[:, :, np.newaxis] | across[:, np.newaxis])


def _match_tones(ones: Array, others: Array, is_inside: Array) -> tuple[Array, Array]:
    """Histogram matching: map the higher-entropy image of each pair to the other's histogram."""
    pairs = np.rint(np.stack([ones, others], axis=1)).clip(0, 255).astype(np.uint8)
    matched = pairs.astype(np.float32)
    for pair, result, inside in zip(pairs, matched, is_inside, strict=True):
        one, other = (image[inside].astype(np.int64) for image in pair)
        if one @ other * len(one) < one.sum() * other.sum():  # Inverted.
            pair[0], result[0], one = 255 - pair[0], 255 - result[0], 255 - one
        counts = np.array([np.bincount(each, minlength=256) for each in (one, other)])
        richer = int((counts * np.log(counts + 1)).sum(axis=1).argmin())
        ranks = np.pad(counts.cumsum(axis=1), [(0, 0), (1, 0)])
        sums = np.r_[0, (counts[1 - richer] * np.arange(256)).cumsum()]
        totals = np.diff(np.interp(ranks[richer], ranks[1 - richer], sums))
        result[richer] = (totals / counts[richer].clip(1))[pair[richer]]
    return matched[:, 0], matched[:, 1]
