"""What `points` and `digits` must do with no MNIST at hand, on images made here."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from runtime import Classifier
from support import ROOT, contents, masks_of, whole_digits

DIGITS, LABELS = whole_digits(300)


def printed(characters, size=26):
    """In Pillow's own font, which the model did not learn from."""
    pages = [Image.new("L", (28, 28)) for _ in characters]
    for page, character in zip(pages, characters, strict=True):
        ImageDraw.Draw(page).text((14, 14), character, 255, ImageFont.load_default(size), "mm")
    return np.stack(pages)


def resized(images, side, how):
    return np.stack([Image.fromarray(image).resize((side, side), how) for image in images])


@pytest.mark.parametrize("model", ["points", "digits"])
def test_the_whole_bundle_is_small(model):
    assert sum(map(len, contents(ROOT / "artifacts" / model).values())) <= 2_000_000


@pytest.mark.parametrize("size", [16, 20, 26, 34])
def test_digits_reads_an_unseen_font_at_any_size(size):
    assert Classifier("digits").predict(printed("0123456789", size)).tolist() == list(range(10))


def test_digits_is_unsure_of_what_is_no_digit():
    confidence = Classifier("digits").classify(printed("AEFHKMNRWXkmwx#%&+=@")).confidence
    assert confidence.max() < 0.9
    assert confidence.mean() < 0.3


def test_digits_reads_small_large_and_blocky_digits():
    small = np.pad(resized(DIGITS, 16, Image.BOX), [(0, 0), (2, 10), (9, 3)])
    large = resized(DIGITS[:, 4:25, 4:25], 28, Image.BILINEAR)
    blocky = resized(resized(DIGITS, 12, Image.BOX), 28, Image.NEAREST)
    for images in (small, large, blocky):
        assert Classifier("digits").score(images, LABELS) > 0.96
        assert Classifier().score(images, LABELS) > 0.96


def test_the_faint_traces_of_resampling_are_no_background():
    turned = ndimage.rotate(DIGITS / 255, 10, (1, 2), reshape=False).clip(0, 1)
    assert np.mean(np.count_nonzero(turned, axis=(1, 2)) > 392) > 0.5
    assert Classifier().score(turned, LABELS) > 0.96


def test_a_large_digit_is_not_taken_for_a_lit_background_nor_the_reverse():
    large = resized(DIGITS[:, 4:25, 4:25], 28, Image.BILINEAR)
    assert np.mean(np.count_nonzero(large, axis=(1, 2)) > 392) > 0.1
    noise = np.random.default_rng(0).normal(0, 20, large.shape)
    framed = np.pad(255 - DIGITS[:, 1:-1, 1:-1], [(0, 0), (1, 1), (1, 1)])
    for spoilt in (
        framed,
        np.maximum(masks_of(DIGITS), 2),
        255 - large,
        np.maximum(large, 9),
        (large + noise).clip(0, 255),
    ):
        assert set(Classifier().classify(spoilt, strict=False).statuses) == {"unusable"}
