"""The pen's drawings, their likelihood, and fitting it to masks."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from export.data.pen import draw, draw_by_hand
from export.data.stroke_variation import Hand, distances_to
from export.data.styles import STYLES, Style
from export.models.pen import em_fitting, likelihood
from export.models.pen.likelihood import Gallery, sample_latents
from export.models.pen.solver import as_masks
from runtime import Classifier
from support import masks_of


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture(scope="module")
def drawn():
    return draw(STYLES, 2000, rng())


def test_a_cnn_that_knows_only_mnist_reads_the_drawings(drawn):
    images, labels = drawn
    assert (images.dtype, images.shape, labels.dtype) == (np.uint8, (2000, 28, 28), np.int64)
    assert np.mean(Classifier("ensemble").predict(images) == labels) > 0.96


def test_each_style_is_a_picture_of_its_digit():
    images = [draw([style], 1, rng(), variation=0)[0][0] for style in STYLES]
    assert Classifier("ensemble").predict(np.array(images)).tolist() == [s.digit for s in STYLES]


def test_drawings_are_sized_and_centred_as_mnist_is(drawn):
    inked = drawn[0] > 127
    sides = np.maximum(inked.any(axis=1).sum(axis=1), inked.any(axis=2).sum(axis=1))
    assert np.mean(sides == 20) > 0.5
    assert np.mean(np.abs(sides - 20) <= 1) > 0.97  # Rough edges add or take a pixel.
    offsets = np.array([ndimage.center_of_mass(image) for image in drawn[0]]) - 14
    assert np.abs(offsets.mean(axis=0)).max() < 0.1
    assert np.mean(np.abs(offsets) < 1) > 0.95


def test_digits_are_equally_likely_and_shares_weigh_their_styles():
    styles = [Style(1, "bar", 30, "0,0 0,10"), Style(1, "dash", 10, "0,0 10,0"), STYLES[0]]
    images, labels = draw(styles, 4000, rng(), variation=0)
    is_bar = images[labels == 1].any(axis=2).sum(axis=1) > 15
    assert np.mean(labels == 1) == pytest.approx(0.5, abs=0.03)
    assert is_bar.mean() == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("width", [2, 2.7, 4])
def test_a_straight_stroke_has_the_area_of_its_pen(width):
    [image], _ = draw([Style(1, "bar", 1, "0,0 0,10")], 1, rng(), variation=0, width=width)
    rows, columns = np.nonzero(image)
    length = (20 - width) * math.hypot(1, np.polyfit(rows, columns, 1)[0])
    area = length * width + math.pi * width**2 / 4
    assert image.sum() / 255 == pytest.approx(area, rel=0.06)


@given(st.integers(0, 2**32), st.integers(1, 12))
def test_distances_are_euclidean(seed, dab_count):
    dabs = rng(seed).uniform(-6, 34, (2, dab_count, 3))
    y, x = np.divmod(np.arange(784), 28)
    exact = np.hypot(x[:, None, None] - dabs[0], y[:, None, None] - dabs[1]).min(axis=1)
    np.testing.assert_allclose(distances_to(dabs).clip(max=15), exact.clip(max=15), atol=0.09)


def test_every_grey_level_survives_float16():
    levels = np.resize(np.arange(256), (1, 784))
    np.testing.assert_array_equal(as_masks((levels / 255).astype(np.float16)), levels)


@pytest.mark.parametrize("pixels", [0, 1, 10])
def test_the_evidence_is_the_mean_likelihood_over_all_drawings(pixels, monkeypatch):
    hands = [Hand(style) for style in STYLES if style.digit == 7]
    gallery = Gallery(hands, sample_latents(hands, 3000, rng()))
    depths = (gallery.depths - 64.0) / 16
    areas = (depths >= 0).sum(axis=0) + likelihood.BLUR_AREA
    passed_over = []
    for mask in masks_of(draw_by_hand(hands, 9, rng(1))[0], pixels).reshape(-1, 784):
        product = np.ones(depths.shape[1])
        for pixel in np.flatnonzero(mask):
            bell = stats.norm(min(int(mask[pixel]), 245) / 255 - 0.5, likelihood.BLUR)
            if mask[pixel] >= 245:
                weight = 2 * bell.cdf(depths[pixel])
            else:
                weight = bell.pdf(depths[pixel]) / bell.pdf(bell.mean())
            product *= (weight + likelihood.STRAY) / areas
        expected = math.log(product.mean())
        passed_over.append(expected - gallery.evidence(mask))
        with monkeypatch.context() as patch:
            patch.setattr(likelihood, "MOST_MISSED", 10_000)  # No drawing is passed over.
            assert gallery.evidence(mask) == pytest.approx(expected, abs=1e-4)
    assert np.median(passed_over) < 0.05


def test_fitting_finds_a_writers_slant_and_style(monkeypatch):
    monkeypatch.setattr(em_fitting, "DRAWINGS_PER_ROUND", 1000)
    [crossed] = [Hand(style) for style in STYLES if style.name == "crossed"]
    crossed.mean[1] = -1.5  # Leans backward.
    images, labels = draw_by_hand([crossed], 300, rng(), variation=0.6)
    fitted = em_fitting.fit_hands(masks_of(images).reshape(-1, 784), labels, rng())

    commonest = max(fitted[7], key=lambda hand: hand.share)
    assert commonest.style.name == "crossed"
    assert commonest.mean[1] == pytest.approx(-1.5, abs=0.5)
    assert np.linalg.norm(commonest.spread[1]) < 0.9
    assert not any(hand.mean.any() for hand in fitted[3])  # It had no mask to learn from.
