import numpy as np
import pytest
import torch
from scipy.special import softmax

from benchmarks.plain import PlainCnn
from export.data.whole_digits import load_whole_digits
from export.models.calibration import fit_temperature
from export.models.ensemble.cnn.checkpoint import Checkpoint
from runtime.readers import read
from support import DATA, SOURCE, unit, whole_digits, write_mnist


def accuracy(checkpoint, images, labels):
    logits = PlainCnn(checkpoint)(torch.from_numpy(unit(images)))[1]
    return np.mean(logits.argmax(1).numpy() == labels)


def test_it_learns_and_reports_held_out_accuracy(export, tmp_path):
    outcome = export("train-cnn", "--mnist", write_mnist(tmp_path / "mnist"), "--out", "cnn.pth")
    held_out = accuracy("cnn.pth", *(part[800:] for part in whole_digits()))
    assert held_out > 0.8
    assert f"{held_out:.2%}" in outcome.out
    assert Checkpoint.of(tmp_path / "cnn.pth").origin == "unknown"  # It is only a part of MNIST.


def test_it_is_seeded(export, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        export(
            "train-cnn",
            "--train",
            DATA / "digits.npz",
            "--epochs",
            1,
            "--seed",
            seed,
            "--out",
            name,
        )
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c
    assert Checkpoint.of(tmp_path / "a").origin == "user"


def test_masks_are_not_whole_digits(export):
    export("train-cnn", "--train", SOURCE / "train.npz", "--out", "a.pth").assert_refused("masks")


def test_the_default_checkpoint_on_mnist_test(mnist_folder):
    test = read(mnist_folder, "test")
    assert accuracy(SOURCE / "mnist_classifier.pth", test.images, test.labels) >= 0.988


@pytest.mark.parametrize("temperature", [0.4, 250])
def test_a_known_temperature_is_recovered(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (20_000, 10))
    labels = rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    assert fit_temperature(logits * temperature, labels) == pytest.approx(temperature, rel=0.03)


def test_a_digit_that_occurs_twice_is_never_held_out():
    images, labels = (np.concatenate([part[:200], part[:150]]) for part in whole_digits())
    _, held = load_whole_digits((images, labels), None, None, None, hold_out=50)
    np.testing.assert_array_equal(held.images, unit(images[150:200]))
