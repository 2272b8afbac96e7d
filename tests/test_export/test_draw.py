"""`tenpixels draw`, and the function behind it."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from export.models.pen import em_fitting
from export.models.pen.draw_dataset import draw
from runtime import InputError
from runtime.manifest import Origin
from runtime.readers import read
from support import SOURCE, masks_of, whole_digits


@pytest.fixture(autouse=True)
def quick_fitting(monkeypatch):
    monkeypatch.setattr(em_fitting, "DRAWINGS_PER_ROUND", 300)


def test_the_file_holds_what_the_function_gives(tenpixels):
    outcome = tenpixels("draw", "--out", "a.npz", "--count", 5000, "--seed", 3, "--plot", "a.png")
    assert (outcome.code, outcome.out) == (0, "Wrote 5,000 drawn digits to a.npz\n")
    images, labels = draw(5000, seed=3)
    with np.load("a.npz") as file:
        assert sorted(file) == ["images", "labels", "origin"]
        np.testing.assert_array_equal(file["images"], (images[:, None] / 255).astype(np.float16))
        np.testing.assert_array_equal(file["labels"], labels)
    assert read("a.npz").origin == Origin.PEN
    with Image.open("a.png") as sheet:
        assert 0.3 < np.mean(np.array(sheet.convert("L")) < 50) < 0.9


def test_seeds_differ():
    assert not np.array_equal(draw(20, seed=0)[0], draw(20, seed=1)[0])


def test_digits_fitted_to_masks_of_mnist_are_still_the_pens(tenpixels):
    arguments = "--count", 1, "--fit", SOURCE / "train.npz", "--plot", "a.png"
    assert tenpixels("draw", "--out", "a.npz", *arguments).code == 0
    assert read("a.npz").origin == Origin.PEN


def test_the_pen_takes_after_its_masks():
    images, labels = whole_digits(500)
    # Pixels from all the ink, however faint, speak of a finer pen than those from the core do.
    fine, bold = (
        draw(500, fit=(masks_of(images, min_level=level), labels))[0].mean() for level in (0, 200)
    )
    assert bold > 1.1 * fine


def test_whole_digits_are_not_fitted_to():
    with pytest.raises(InputError, match="fit: holds whole digits"):
        draw(10, fit=whole_digits(100))


def test_one_whole_digit_among_masks_is_named():
    images, labels = whole_digits(100)
    mixed = masks_of(images).reshape(images.shape)
    mixed[41] = images[41]
    with pytest.raises(InputError, match="the first at row 41"):
        draw(10, fit=(mixed, labels))


def test_unusable_masks_and_arguments_are_refused(tenpixels):
    images, labels = whole_digits(200)
    masks = masks_of(images)
    np.savez("bare.npz", images=masks)
    np.savez("no-7.npz", images=masks[labels != 7], labels=labels[labels != 7])
    for arguments, cause in [
        (("--fit", "bare.npz"), "label"),
        (("--fit", "no-7.npz"), "no example of the digit 7"),
        (("--fit", "missing.npz"), "missing.npz"),
        (("--count", 10**9), "2000000"),
        (("--split", "train"), "--fit"),
    ]:
        tenpixels("draw", "--out", "a.npz", *arguments).assert_refused(cause)
    assert not Path("a.npz").exists()
    tenpixels("draw", "--out", "no-7.npz", "--fit", "no-7.npz").assert_refused("is an input")
