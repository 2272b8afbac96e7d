import shutil

import numpy as np
import pytest
import torch

from export.models.points import recipe
from export.models.points.network import Stem
from export.models.points.sampling import epochs_of_masks
from export.models.training import train_grid_model, trainer
from export.models.training.muon import orthogonalise
from export.models.training.occlusion import hide_patches
from runtime import Classifier
from support import DATA, ENSEMBLE, SOURCE, contents, masks_of, unit, whole_digits

DIGITS, LABELS = whole_digits()
TRAIN = "train-points", "--train", DATA / "digits.npz"


def test_a_tiny_run_learns_and_its_graph_agrees_with_torch(export, monkeypatch, tmp_path):
    networks, seen = [], set()

    def keep_network(settings, digits, *arguments):
        seen.update(image.tobytes() for image in digits)
        networks.append(trainer.train_network(settings, digits, *arguments))
        return networks[0]

    monkeypatch.setattr(train_grid_model, "train_network", keep_network)
    by_label = np.argsort(LABELS)
    np.savez("sorted.npz", images=DIGITS[by_label], labels=LABELS[by_label])
    outcome = export(*TRAIN[:2], "sorted.npz", "--epochs", 80, "--hold-out", 200, "--out", "tiny")
    assert outcome.code == 0, outcome.err
    assert {path.name for path in tmp_path.iterdir()} == {"sorted.npz", "tiny"}
    held = [image.tobytes() not in seen for image in DIGITS]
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
        patch.setattr(trainer, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(recipe, "epochs_of_masks", interrupted)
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
    assert ((epochs == 0) | (epochs == digits) | (binary & (digits > 0))).all()
    counts = np.count_nonzero(epochs, axis=2)
    assert set(range(1, 40)) <= set(counts.flat)
    assert (epochs == digits).all(axis=2).any()
    faint = ((epochs > 0) & (epochs < 128)).any(axis=2)
    assert faint[counts == 4].mean() > 0.5 > 0.1 > faint[counts == 10].mean() > 0
    assert (epochs[0] != epochs[1]).any(axis=1).mean() > 0.98


def test_masks_of_0_and_1_follow_both_rules_evenly():
    digits = DIGITS.reshape(-1, 784)
    masks = np.concatenate(list(epochs_of_masks(digits, 0, range(8))))
    sources = np.tile(digits, (8, 1))
    binary = np.isin(masks, (0, 255)).all(axis=1) & (np.count_nonzero(masks, axis=1) == 10)
    shows_faint_ink = ((masks > 0) & (sources < 128)).any(axis=1)
    assert 0.35 < shows_faint_ink[binary].mean() < 0.6


def test_the_stem_tells_0_and_1_from_one_grey_level_less():
    stem, flags = Stem(16), []
    stem.offset.register_forward_pre_hook(lambda _, inputs: flags.append(inputs[0]))
    for pixels in (1, 10, 784):
        binary = np.uint8(255) * (masks_of(DIGITS[:50], pixels).reshape(-1, 784) > 0)
        grey = binary.copy()
        grey[range(50), binary.argmax(axis=1)] = 254
        stem(torch.from_numpy(unit(np.concatenate([binary, grey]))))
        assert flags.pop().ravel().tolist() == [0] * 50 + [1] * 50


def test_a_patch_is_one_rectangle_and_may_be_any_half():
    shown = hide_patches(np.ones((600, 28, 28), bool), np.random.default_rng(0))

    def is_rectangle(marks):
        return (marks == marks.any(1, keepdims=True) & marks.any(2, keepdims=True)).all(axis=(1, 2))

    assert (is_rectangle(shown) | is_rectangle(~shown)).all()
    top = np.broadcast_to(np.arange(28)[:, None] < 14, (28, 28))
    for turns in range(4):
        assert (shown == np.rot90(top, turns)).all(axis=(1, 2)).any()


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
