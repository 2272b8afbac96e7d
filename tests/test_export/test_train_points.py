import shutil

import numpy as np
import pytest
import torch

from export.models.points import building as command
from export.models.points import training
from export.models.points.muon import orthogonalise
from export.models.points.sampling import epochs_of_masks
from runtime import Classifier
from support import DATA, ENSEMBLE, POINTS, SOURCE, contents, masks_of, unit, whole_digits

DIGITS, LABELS = whole_digits()
TRAIN = "train-points", "--train", DATA / "digits.npz"


def test_a_tiny_run_learns_and_its_graph_agrees_with_torch(export, monkeypatch, tmp_path):
    networks, seen = [], set()

    def keep_network(train, *arguments):
        seen.update(image.tobytes() for image in train.images)
        networks.append(training.train_network(train, *arguments))
        return networks[0]

    monkeypatch.setattr(command, "train_network", keep_network)
    by_label = np.argsort(LABELS)
    np.savez("sorted.npz", images=DIGITS[by_label], labels=LABELS[by_label])
    outcome = export(*TRAIN[:2], "sorted.npz", "--epochs", 80, "--hold-out", 200, "--out", "tiny")
    assert outcome.code == 0, outcome.err
    assert {path.name for path in tmp_path.iterdir()} == {"sorted.npz", "tiny"}
    held = [image.tobytes() not in seen for image in unit(DIGITS)]
    classifier, unseen, labels = Classifier("tiny", scale=255), DIGITS[held], LABELS[held]
    assert (len(labels), len(set(labels))) == (200, 10)
    whole = np.mean(classifier.predict(unseen) == labels)
    assert whole > 0.75
    assert f"{whole:.2%}" in outcome.out
    assert np.mean(classifier.predict(masks_of(unseen)) == labels) > 0.5
    assert classifier.bundle.manifest["learned_from"]["train"]["images"] == 800

    images = np.concatenate([masks_of(unseen, pixels, min_level=0) for pixels in (1, 10, 784)])
    logits, prediction = networks[0](torch.from_numpy(unit(images))), classifier.classify(images)
    np.testing.assert_allclose(prediction.scores, logits, atol=1e-4)
    np.testing.assert_allclose(prediction.probabilities, logits.softmax(1), atol=1e-4)
    np.testing.assert_array_equal(prediction.shares["points"], prediction.scores)


def test_an_interrupted_run_resumes_to_the_same_bytes(export, monkeypatch, tmp_path):
    def interrupted(*arguments):
        for epoch, masks in enumerate(epochs_of_masks(*arguments)):
            if epoch == 10:
                raise KeyboardInterrupt
            yield masks

    with monkeypatch.context() as patch:
        patch.setattr(training, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(training, "epochs_of_masks", interrupted)
        assert export(*TRAIN, "--epochs", 14, "--out", "resumed").code == 130
    assert "Resuming" not in export(*TRAIN, "--epochs", 14, "--seed", 1, "--out", "resumed").err
    other_seed = contents(tmp_path / "resumed")
    assert "Resuming after epoch 10 of 14" in export(*TRAIN, "--epochs", 14, "--out", "resumed").err
    export(*TRAIN, "--epochs", 14, "--out", "straight")
    assert contents(tmp_path / "resumed") == contents(tmp_path / "straight") != other_seed


def test_training_masks_are_fresh_and_cover_every_count_under_both_rules():
    digits = DIGITS.reshape(-1, 784)
    epochs = np.stack(list(epochs_of_masks(digits, 0, range(8))))  # The first eight are unwarped.
    binary = np.isin(epochs, (0, 255)).all(axis=2, keepdims=True)
    assert ((epochs == 0) | (epochs == digits) | (binary & (digits > 127))).all()
    counts = np.count_nonzero(epochs, axis=2)
    assert set(range(1, 40)) <= set(counts.flat)
    assert (epochs == digits).all(axis=2).any()
    faint = ((epochs > 0) & (epochs < 128)).any(axis=2)
    assert faint[counts == 4].mean() > 0.5 > 0.1 > faint[counts == 10].mean() > 0
    assert (epochs[0] != epochs[1]).any(axis=1).mean() > 0.98


def test_orthogonalising_keeps_the_directions_and_levels_their_sizes():
    matrix = torch.randn(16, 40, generator=torch.Generator().manual_seed(0))
    left, _, right = np.linalg.svd(matrix.numpy(), full_matrices=False)
    sizes = left.T @ orthogonalise(matrix).numpy() @ right.T
    np.testing.assert_allclose(sizes, np.diag(sizes.diagonal()), atol=1e-4)
    np.testing.assert_allclose(sizes.diagonal(), 1, atol=0.35)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--train", SOURCE / "train.npz", "--out", "a"], "holds masks"),
        ([*TRAIN[1:], "--hold-out", 1000, "--out", "a"], "too few different digits"),
        (["--train", "dim.npz", "--out", "a"], "too dim"),
        (["--train", "forty.npz", "--out", "a"], "holds masks"),
        ([*TRAIN[1:], "--out", "ensemble"], "another command made"),
        ([*TRAIN[1:], "--out", SOURCE], "is not a bundle"),
    ],
)
def test_unusable_arguments_get_one_line(export, options, cause):
    np.savez("dim.npz", images=DIGITS // 2, labels=LABELS)
    np.savez("forty.npz", images=masks_of(DIGITS, 40), labels=LABELS)
    shutil.copytree(ENSEMBLE, "ensemble")
    export("train-points", *options).assert_refused(cause)


def test_the_shipped_graph_is_small():
    assert (POINTS / "model.onnx").stat().st_size <= 2_000_000
