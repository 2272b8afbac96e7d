import numpy as np
import pytest
import torch
from scipy import ndimage

from export import train_digits
from export.data.fonts import MATPLOTLIB_FONTS, find_fonts, print_on_grid
from export.data.pen import draw
from export.data.world_styles import WORLD_STYLES
from export.models.digits import degrading, printed, recipe
from export.models.digits.sampling import epochs_of_examples
from export.models.training import trainer
from runtime import Classifier, InputError
from support import SOURCE, contents, whole_digits, write_kaggle

DIGITS, LABELS = whole_digits()
FONTS = find_fonts(None)


def test_a_short_run_learns_and_resumes_to_the_same_bytes(export, monkeypatch, tmp_path):
    def interrupted(*arguments):
        yield next(epochs_of_examples(*arguments))
        raise KeyboardInterrupt

    write_kaggle("train.csv", DIGITS, LABELS)
    command = "train-digits", "--train", "train.csv", "--epochs", 2, "--hold-out", 200, "--out"
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(recipe, "epochs_of_examples", interrupted)
        assert export(*command, "resumed").code == 130
    outcome = export(*command, "resumed")
    assert "Resuming after epoch 1 of 2" in outcome.err
    straight = train_digits("train.csv", epochs=np.int64(2), hold_out=200)
    assert {path.name for path in tmp_path.iterdir()} == {"train.csv", "resumed"}
    assert contents(tmp_path / "resumed")["model.onnx"] == straight.bundle.graphs["model.onnx"]

    manifest = Classifier("resumed").bundle.manifest
    assert manifest.origins == {"user"}
    assert manifest["learned_from"]["train"]["images"] == 800
    accuracy = manifest["measured"]["whole digits"]["accuracy"]
    assert accuracy > 0.8
    assert f"{accuracy:.2%}" in outcome.out
    scores = straight.decision_function(DIGITS[:50])
    np.testing.assert_allclose(straight.decision_function(DIGITS[:50] / 1500), scores, atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"train": SOURCE / "train.npz"}, "holds masks"),
        ({"train": (DIGITS[:5], LABELS[:5])}, "no example of the digit"),
        ({"train": (DIGITS, LABELS), "epochs": 0}, "epochs must be a whole number"),
        ({"train": (DIGITS, LABELS), "seed": 0.5}, "seed must be a whole number"),
        ({"train": (DIGITS, LABELS), "out": SOURCE}, "is not a bundle"),
        ({"train": (DIGITS, LABELS), "fonts": SOURCE}, "holds no TrueType"),
    ],
)
def test_unusable_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        train_digits(**arguments)


def test_examples_are_labelled_truly_and_what_is_no_digit_is_flat():
    [(images, targets)] = epochs_of_examples(
        DIGITS[:30].reshape(-1, 784), LABELS[:30], FONTS, 0, range(1)
    )
    certain, flat = targets.max(axis=1) == 1, np.isclose(targets, 0.1).all(axis=1)
    assert (certain | flat).all()
    assert 0.02 < flat.mean() < 0.08
    # The ensemble's CNN learned from plain MNIST alone, so it is an independent, if weak, judge.
    legible = certain & np.isin(np.count_nonzero(images, axis=1), range(80, 300))
    answers = Classifier("ensemble", scale=255).predict(images[legible])
    assert np.mean(answers == targets[legible].argmax(axis=1)) > 0.7


def test_every_typeface_and_most_styles_read_as_their_digit():
    judge = Classifier("ensemble", scale=255)
    glyphs, labels = printed.printed_digits(FONTS)
    assert (judge.predict(glyphs) == labels).reshape(-1, 20).mean(axis=1).min() > 0.5
    drawn, labels = draw(WORLD_STYLES, 500, np.random.default_rng(0), variation=0)
    hits = judge.predict(drawn) == labels
    assert min(hits[labels == digit].mean() for digit in range(10) if digit != 1) > 0.4


def test_missing_glyphs_and_symbol_fonts_are_left_out():
    assert len(print_on_grid(MATPLOTLIB_FONTS / "cmr10.ttf", "1Ж2")) == 2
    assert {"cmr10.ttf", "cmex10.ttf", "cmsy10.ttf"} & {font.name for font in FONTS} == {
        "cmr10.ttf"
    }


def test_skeletons_are_one_pixel_wide_and_keep_their_strokes_joined():
    images = torch.from_numpy(DIGITS[:200] / DIGITS[:200].max(axis=(1, 2), keepdims=True)).float()
    ink, thin = images.numpy() > 0.35, degrading.skeletonise(images, None).numpy() > 0
    assert not (thin & ~ink).any()
    assert ndimage.binary_erosion(thin, np.ones((1, 2, 2))).sum() < 0.02 * thin.sum()
    pieces = [[ndimage.label(image, np.ones((3, 3)))[1] for image in each] for each in (ink, thin)]
    assert np.mean(np.equal(*pieces)) > 0.97
