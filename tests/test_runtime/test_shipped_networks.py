"""What `points` and `digits` must do with no MNIST at hand, on images made here."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from runtime import Classifier
from runtime.sessions import import_onnxruntime
from support import ROOT, contents, unit, whole_digits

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


@pytest.mark.parametrize("size", [16, 20, 26])
def test_digits_reads_an_unseen_font(size):
    assert Classifier("digits").predict(printed("0123456789", size)).tolist() == list(range(10))


def test_digits_reads_large_print():
    """This font's 1 has a level flag and no foot, and at this size the model takes it for a 7."""
    answers = Classifier("digits").predict(printed("0123456789", 34))
    assert np.sum(answers == range(10)) >= 9


def test_digits_is_unsure_of_what_is_no_digit():
    confidence = Classifier("digits").classify(printed("AEFHKMNRWXkmwx#%&+=@")).confidence
    assert np.mean(confidence > 0.9) <= 0.1
    assert confidence.mean() < 0.3


def test_digits_reads_small_large_and_blocky_digits():
    small = np.pad(resized(DIGITS, 16, Image.BOX), [(0, 0), (2, 10), (9, 3)])
    large = resized(DIGITS[:, 4:25, 4:25], 28, Image.BILINEAR)
    blocky = resized(resized(DIGITS, 12, Image.BOX), 28, Image.NEAREST)
    # The graph alone, as another engine runs it: `Classifier` refuses a mostly lit array.
    graph = import_onnxruntime().InferenceSession(ROOT / "artifacts" / "digits" / "model.onnx")
    for images in (small, large, blocky):
        [scores] = graph.run(["scores"], {"images": unit(images)})
        assert np.mean(scores.argmax(axis=1) == LABELS) > 0.93
