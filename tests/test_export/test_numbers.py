"""The scenes, the training of `numbers`, and the shipped model on scenes that are new to it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from export.data.fonts import find_fonts
from export.data.scenes import Rng, SceneGenerator
from export.data.scenes.thinning import skeletonise
from export.models.numbers.crop_graph import crop_graph
from export.models.numbers.graphs import box_of
from export.models.numbers.recipe import NumbersRecipe
from export.models.numbers.training_loop import train_networks
from export.models.training.trainer import Trainer
from runtime import NumberReader
from runtime.contract import Content
from runtime.readers import read
from runtime.scoring import NumberEvaluation
from support import ROOT, printed, whole_digits, write_mnist

SHIPPED = NumberReader()
FONTS = find_fonts(None)


@pytest.fixture(scope="module")
def generator():
    digits, labels = whole_digits(200)
    return SceneGenerator(digits.reshape(-1, 784), labels, FONTS)


@pytest.fixture(scope="module")
def new_scenes(mnist_folder):
    """Of MNIST test and matplotlib's fonts, large enough to be legible."""
    test = read(mnist_folder, "test")
    generator = SceneGenerator(test.images[:2000].reshape(-1, 784), test.labels[:2000], FONTS, 7)
    assert not {each.family for each in generator.typefaces} & set(SHIPPED.bundle.manifest["fonts"])

    def make(content, writer):
        rng = Rng(f"{content} {writer}")
        scenes = [generator.make(rng, content, writer) for _ in range(600)]
        return [each for each in scenes if each.size >= 14 or content != Content.NUMBER]

    return make


# Each floor is about two standard errors under the shipped model's score.
@pytest.mark.parametrize(
    ("content", "writer", "floor"),
    [
        (Content.NUMBER, "pen", 0.67),
        (Content.NUMBER, "real", 0.83),
        (Content.NUMBER, "font", 0.89),
        (Content.NUMBER, "display", 0.81),
        (Content.BLANK, None, 0.96),
    ],
)
def test_the_shipped_model_reads_new_scenes(new_scenes, content, writer, floor):
    scenes, evaluation = new_scenes(content, writer), NumberEvaluation()
    for scene, reading in zip(scenes, SHIPPED.read([each.pixels for each in scenes]), strict=True):
        evaluation.add(reading, scene.text)
    assert evaluation.accuracy.value >= floor
    assert evaluation.sure.value >= 0.92


@pytest.mark.parametrize(
    ("content", "refused", "sure"),
    [(Content.TEXT, 0.78, 0.034), (Content.SEVERAL, 0.9, 0.025), (Content.DOTS, 0.99, 0.005)],
)
def test_the_shipped_model_is_not_sure_of_what_is_no_number(new_scenes, content, refused, sure):
    readings = SHIPPED.read([each.pixels for each in new_scenes(content, None)])
    assert np.mean([each.status == "unusable" for each in readings]) >= refused
    assert np.mean([bool(each.text) and each.confidence > 0.9 for each in readings]) <= sure


def test_the_shipped_bundle_is_small_and_has_todays_crop_graph():
    assert sum(path.stat().st_size for path in (ROOT / "artifacts/numbers").iterdir()) <= 3e6
    assert SHIPPED.bundle.graphs["crop.onnx"] == crop_graph()


def test_scenes_are_seeded_and_their_boxes_lie_in_them(generator):
    first, second = ([generator.make(rng) for _ in range(400)] for rng in (Rng(1), Rng(1)))
    assert {scene.content for scene in first} == set(Content)
    for scene, again in zip(first, second, strict=True):
        np.testing.assert_array_equal(scene.pixels, again.pixels)
        assert bool(scene.text) == (scene.content == Content.NUMBER)
        assert np.all(np.reshape(scene.boxes, (-1, 2)) <= scene.pixels.shape[::-1])


def test_fonts_of_symbols_are_left_out(generator):
    families = {typeface.family for typeface in generator.typefaces}
    assert "DejaVu Serif" in families
    assert not families & {"cmex10", "cmsy10", "STIXSizeOneSym"}


def test_a_thick_ring_is_thinned_to_its_middle():
    radii = np.hypot(*np.mgrid[-30:31, -30:31])
    [points] = skeletonise((np.abs(radii - 20) < 4)[None])
    np.testing.assert_allclose(np.hypot(*(points - 0.5)), 0.5, atol=0.04)
    assert points.shape[1] > 100


def test_a_tensor_has_its_channels_first():
    pixels = torch.tensor(np.asarray(printed("472").convert("RGB"))).permute(2, 0, 1) / 255
    assert [each.text for each in SHIPPED.read(pixels) + SHIPPED.read(pixels[None, :1])] == [
        "472"
    ] * 2


def test_a_box_spans_all_that_the_map_marks():
    logits = torch.full((1, 16, 32), -9.0)
    logits[0, 2:4, 4:10] = logits[0, 10:12, 20:24] = 9
    assert box_of(logits)[0].tolist() == pytest.approx([4 / 32, 2 / 16, 24 / 32, 12 / 16])


def test_a_stopped_run_carries_on_to_the_same_weights(generator, tmp_path, monkeypatch):
    recipe, progress = NumbersRecipe(2, 0, batch=16, scenes=48), tmp_path / "run.progress"
    expected = train_networks(recipe, generator, None).state_dict()
    save = Trainer.save

    def save_and_stop(trainer, path):
        save(trainer, path)
        if trainer.epoch == 1:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("export.models.training.trainer._SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Trainer, "save", save_and_stop)
        with pytest.raises(KeyboardInterrupt):
            train_networks(recipe, generator, progress)
    for name, weights in train_networks(recipe, generator, progress).state_dict().items():
        assert torch.equal(weights, expected[name]), name
    assert not torch.equal(
        expected["reader.content.weight"], Trainer(recipe).network.reader.content.weight
    )


def test_the_command_writes_a_verified_bundle(tenpixels, tmp_path):
    Path("fonts/deep").mkdir(parents=True)
    Path("fonts/broken.TTF").write_text("no font")
    command = "train-numbers", "--out", "mine", "--fonts", "fonts", "--epochs", 1
    command += "--mnist", write_mnist(tmp_path / "idx")
    tenpixels(*command).assert_refused("holds no TrueType or OpenType font")
    shutil.copy(next(path for path in FONTS if path.name == "DejaVuSerif.ttf"), "fonts/deep")
    outcome = tenpixels(*command)
    assert (outcome.code, 'NumberReader("./mine")' in outcome.out) == (0, True)
    manifest = NumberReader("mine").bundle.manifest
    assert (manifest["fonts"], manifest["verified"]["against"]) == (["DejaVu Serif"], "torch")
    assert not list(tmp_path.glob("*.progress"))
