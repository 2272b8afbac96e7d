import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from export.data.mask_sampling import Masker
from support import DATA, SOURCE, python, whole_digits

DIGITS, LABELS = whole_digits()
FILE = DATA / "digits.npz"


@given(pixels=st.integers(1, 200), min_ink=st.integers(0, 250), seed=st.integers(0, 1000))
def test_a_mask_shows_that_many_inked_pixels_unchanged(pixels, min_ink, seed):
    images = DIGITS[:50]
    masks = Masker(images, min_ink).draw(pixels, np.random.default_rng(seed))
    expected = np.minimum(pixels, (images > min_ink).sum(axis=(1, 2)))
    np.testing.assert_array_equal((masks > min_ink).sum(axis=(1, 2)), expected)
    np.testing.assert_array_equal(masks[masks > 0], images[masks > 0])


def test_every_set_of_pixels_is_as_likely_as_any_other():
    images = np.zeros((10_000, 784), np.uint8)
    images[:, :6] = 130, 150, 170, 200, 230, 255
    masks = Masker(images, 127).draw(3, np.random.default_rng(0))
    counts = Counter(tuple(np.flatnonzero(mask)) for mask in masks)
    assert chisquare([counts[subset] for subset in combinations(range(6), 3)]).pvalue > 0.001


def test_the_command_writes_the_olympiads_layout(export):
    assert export("mask", FILE, "--out", "masks.npz").code == 0
    masks = np.load("masks.npz")
    assert (masks["images"].shape, masks["images"].dtype) == ((1000, 1, 28, 28), np.float16)
    levels = np.rint(masks["images"][:, 0].astype(float) * 255)
    assert set((levels > 127).sum(axis=(1, 2))) == {10}
    np.testing.assert_array_equal(levels[levels > 0], DIGITS[levels > 0])
    np.testing.assert_array_equal(masks["labels"], LABELS)


def test_a_sample_is_seeded_and_keeps_its_labels(export, tmp_path):
    for name, seed in [("a.npz", 1), ("b.npz", 1), ("c.npz", 2)]:
        export(
            "mask",
            FILE,
            "--out",
            name,
            "--count",
            30,
            "--seed",
            seed,
            "--pixels",
            784,
            "--min-ink",
            0,
        )
    a, b, c = ((tmp_path / f"{name}.npz").read_bytes() for name in "abc")
    assert a == b != c
    label_of = {image.tobytes(): label for image, label in zip(DIGITS, LABELS, strict=True)}
    sample = np.rint(np.load("a.npz")["images"].astype(float) * 255).astype(np.uint8)
    assert [label_of.pop(image.tobytes()) for image in sample] == np.load("a.npz")[
        "labels"
    ].tolist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--count", 1001], "fewer than --count"),
        (["--pixels", 0], "--pixels"),
        (["--seed", -1], "--seed"),
        (["--min-ink", 128], "--min-ink"),
        (["--min-ink", 0.999], "has no pixel above 0.999"),
        (["--out", "masks.csv"], "must end in .npz"),
        (["--out", "digits.npz"], "is an input"),
    ],
)
def test_bad_options_get_one_line(export, tmp_path, options, cause):
    (tmp_path / "digits.npz").write_bytes(FILE.read_bytes())
    export("mask", "digits.npz", "--out", "masks.npz", *options).assert_refused(cause)


@pytest.mark.parametrize(
    ("split", "count", "name"), [("train", 500, "train"), ("test", 2000, "val")]
)
def test_the_documented_commands_remake_the_default_masks(export, mnist_folder, split, count, name):
    export("mask", mnist_folder, "--split", split, "--count", count, "--out", "again.npz")
    np.testing.assert_equal(dict(np.load("again.npz")), dict(np.load(SOURCE / f"{name}.npz")))


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["mask", FILE, "--out", "masks.npz"],
        ["audit", SOURCE / "val.npz", "--against", FILE, "--nearest"],
    ],
)
def test_light_commands_never_import_torch(tmp_path, arguments):
    done = python("-X", "importtime", "-m", "export", *arguments, cwd=tmp_path)
    assert done.returncode == 0
    assert "torch" not in done.stderr


def test_a_missing_extra_is_named(tmp_path):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    done = python("-m", "export", "build", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr == "error: this needs torch: install the extra tenpixels[export]\n"


def test_a_sample_of_a_large_file_is_streamed(export, tmp_path):
    np.savez("large.npz", images=np.tile(DIGITS, (60, 1, 1)), labels=np.tile(LABELS, 60))
    tracemalloc.start()
    assert export("mask", "large.npz", "--count", 50, "--out", "masks.npz").code == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "large.npz").stat().st_size * 0.8
    masks = np.load("masks.npz")
    for mask, label in zip(np.rint(masks["images"][:, 0] * 255.0), masks["labels"], strict=True):
        assert label in LABELS[(DIGITS[:, mask > 0] == mask[mask > 0]).all(axis=1)]
