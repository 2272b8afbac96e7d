import json
import shutil
from copy import copy
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from scipy.special import softmax

from benchmarks.plain import PlainCnn, PlainEnsemble
from export.models.ensemble import build_ensemble as build
from export.models.ensemble.cnn.network import Cnn
from runtime import Classifier
from support import ENSEMBLE, ROOT, SOURCE, contents, masks_of, unit, whole_digits

CHECKPOINT = SOURCE / "mnist_classifier.pth"
DIGITS, LABELS = whole_digits()
TRAIN = dict(np.load(SOURCE / "train.npz"))


def assert_matches_oracle(bundle, oracle, draws):
    images = unit(np.concatenate([masks_of(DIGITS, seed=seed) for seed in range(draws)]))
    prediction, shares = Classifier(bundle).classify(images), oracle.shares(images)
    assert np.mean(prediction.digits == shares.sum(axis=1).argmax(axis=1)) >= 0.9995
    assert np.mean(np.abs(prediction.scores - shares.sum(axis=1)).max(axis=1) < 1e-3) >= 0.998
    ours = np.stack(list(prediction.shares.values()), axis=1)
    assert np.mean(np.abs(ours - shares).max(axis=(1, 2)) < 1e-3) >= 0.998


@pytest.fixture(scope="module")
def oracle():
    return PlainEnsemble(CHECKPOINT, TRAIN["images"].astype(np.float32), TRAIN["labels"])


def test_the_default_build_matches_the_oracle(default_build, oracle):
    assert_matches_oracle(default_build[0], oracle, draws=10)


def test_the_report_gives_the_oracles_accuracy(default_build, oracle):
    validation, report = np.load(SOURCE / "val.npz"), default_build[1].stdout
    shares = oracle.shares(validation["images"].astype(np.float32))
    names = "density", "blur_svc", "feature_svc", "cnn", "blend"
    for name, scores in zip(names, [*shares.swapaxes(0, 1), shares.sum(axis=1)], strict=True):
        line = next(line for line in report.splitlines() if line.startswith(f"  {name} "))
        accuracy = 100 * np.mean(scores.argmax(axis=1) == validation["labels"])
        assert float(line.split()[1].rstrip("%")) == pytest.approx(accuracy, abs=0.051)
    assert "Olympiad points: 100" in report
    assert report.endswith('Classifier("artifacts/ensemble")\n')


def test_the_committed_bundle_agrees_with_a_fresh_build(default_build):
    committed, fresh = Classifier(ENSEMBLE), Classifier(default_build[0])
    for key in ("learned_from", "members", "chunk_sizes"):
        assert committed.bundle.manifest[key] == fresh.bundle.manifest[key]
    images = np.concatenate([masks_of(DIGITS), DIGITS[:100]])
    gaps = np.abs(committed.predict_proba(images) - fresh.predict_proba(images)).max(axis=1)
    assert np.mean(gaps < 2e-3) >= 0.98  # Another processor may stop libsvm a step apart.


def test_whole_digits_get_the_cnns_own_confidence(default_build):
    logits = PlainCnn(CHECKPOINT)(torch.from_numpy(unit(DIGITS[:100])))[1].numpy()
    prediction = Classifier(default_build[0]).classify(DIGITS[:100])
    np.testing.assert_allclose(prediction.scores, logits, atol=1e-3)
    np.testing.assert_allclose(prediction.probabilities, softmax(logits, axis=1), atol=1e-4)


def test_the_graphs_are_portable_and_name_no_path(default_build, oracle):
    graphs = {path.stem: onnx.load(path) for path in default_build[0].glob("*.onnx")}
    assert sorted(graphs) == ["blur_svc", "feature_svc", "head", "trunk"]
    for model in graphs.values():
        assert [(opset.domain, opset.version) for opset in model.opset_import] == [("", 18)]
        assert model.ir_version <= 10
    [matrix] = [
        tensor for tensor in graphs["head"].graph.initializer if tensor.name == "log_density"
    ]
    np.testing.assert_allclose(onnx.numpy_helper.to_array(matrix), oracle.log_density, rtol=1e-6)
    for content in contents(default_build[0]).values():
        assert not any(part in content for part in (b"site-packages", b"networks.py", bytes(ROOT)))


def test_the_same_inputs_give_the_same_bytes(default_build, export, tmp_path):
    shutil.copytree(SOURCE, "copy")
    assert export("build", "--data", "copy", "--out", "again").code == 0
    assert contents(tmp_path / "again") == contents(default_build[0])


def test_an_official_folder_with_other_weights_and_a_recipe(export, tmp_path):
    torch.manual_seed(3)
    torch.save(dict(Cnn().state_dict()), "mnist_classifier.pth")
    images = unit(masks_of(DIGITS, seed=99)).astype(np.float16)
    np.savez("train.npz", images=images[:300], labels=LABELS[:300])
    np.savez("val.npz", images=images[300:], labels=LABELS[300:], originals=DIGITS[300:])
    (tmp_path / "recipe.toml").write_text(
        "density_sigma = 1.2\ncnn_weight = 0.7\n[blur_svc]\nsigma = 2\nC = 3\n[feature_svc]\nc = 5"
    )
    outcome = export("build", "--data", ".", "--recipe", "recipe.toml", "--out", "mine")
    assert 'Classifier("./mine")' in outcome.out
    recipe = {"sigmas": (1.2, 2), "cs": (3, 5), "weights": (1, 0.4, 1.25, 0.7)}
    train = images[:300].astype(np.float32), LABELS[:300]
    assert_matches_oracle("mine", PlainEnsemble("mnist_classifier.pth", *train, **recipe), draws=4)
    sources = json.loads((tmp_path / "mine/manifest.json").read_text())["learned_from"]
    assert [source["origin"] for source in sources.values()] == ["unknown", "unknown"]


def test_validation_data_does_not_reach_the_graphs(default_build, export):
    np.savez("val.npz", images=masks_of(DIGITS[:50]), labels=np.zeros(50))
    assert export("build", "--val", "val.npz", "--out", "other").code == 0
    assert Classifier("other").bundle.graphs == Classifier(default_build[0]).bundle.graphs


def test_graphs_that_disagree_are_not_published(export, monkeypatch, tmp_path):
    convert = build.convert_ensemble

    def convert_wrongly(ensemble):
        svc = copy(ensemble.feature_svc)
        svc._gamma *= 1.02
        return convert(replace(ensemble, feature_svc=svc))

    monkeypatch.setattr(build, "convert_ensemble", convert_wrongly)
    shutil.copytree(ENSEMBLE, "previous")
    outcome = export("build", "--out", "previous")
    assert outcome.code == 1
    assert "disagrees with torch and scikit-learn" in outcome.err
    assert contents(tmp_path / "previous") == contents(ENSEMBLE)


@pytest.mark.parametrize("option", ["--data", "--train", "--val", "--checkpoint", "--recipe"])
def test_own_inputs_need_out(export, option):
    export("build", option, "anything").assert_refused(f"{option} needs --out")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"labels": np.where(TRAIN["labels"] == 7, 1, TRAIN["labels"])},
            "no example of the digit 7",
        ),
        ({"labels": np.r_[9, TRAIN["labels"][1:] % 9]}, "only 1 example of the digit 9"),
        ({"labels": np.r_[1, 2, 10, TRAIN["labels"][3:]]}, "row 2: the label 10 is not a digit"),
        ({"labels": TRAIN["labels"] + 0.5}, "is not a digit"),
        ({"labels": TRAIN["labels"][:-1]}, "500 images but 499 labels"),
        ({"labels": np.full(500, -1)}, "has no labels"),
        (
            {"images": TRAIN["images"] * (np.arange(500) != 4)[:, None, None, None]},
            "row 4: is blank",
        ),
        ({"images": DIGITS[:500]}, "whole digits"),
    ],
)
def test_bad_training_data_gets_one_line(export, tmp_path, changes, cause):
    np.savez("bad.npz", **{**TRAIN, **changes})
    export("build", "--train", "bad.npz", "--out", "out").assert_refused("bad.npz", cause)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (Cnn(), "pickled module"),
        ([1, 2], "holds a list"),
        ({"conv1.weight": torch.zeros(1)}, "has the key conv1.weight"),
        ({**Cnn().state_dict(), "net.9.bias": torch.zeros(11)}, "net.9.bias has the shape (11,)"),
        ({**Cnn().state_dict(), "net.9.bias": torch.full((10,), torch.nan)}, "NaN"),
        ({}, "lacks the CNN's tensor net.0.weight"),
    ],
)
def test_a_bad_checkpoint_gets_one_line(export, content, cause):
    torch.save(content, "bad.pth")
    export("build", "--checkpoint", "bad.pth", "--out", "out").assert_refused("bad.pth", cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("densty_sigma = 1", "use density_sigma"),
        ("blur_svc_c = 0", "blur_svc_c must be a number from"),
        ("cnn_weight = nan", "cnn_weight must be"),
        ("cnn_weight = true", "cnn_weight must be"),
        ("cnn_weight = 1\n[cnn]\nweight = 2", "set twice"),
        ("cnn_weight: 1", "is not TOML"),
    ],
)
def test_a_bad_recipe_gets_one_line(export, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    export("build", "--recipe", "bad.toml", "--out", "out").assert_refused("bad.toml", cause)


@pytest.mark.parametrize("option", ["--data", "--train", "--val", "--checkpoint", "--recipe"])
def test_a_missing_file_gets_one_line(export, option):
    export("build", option, "absent", "--out", "out").assert_refused("absent", "such file")


def test_validation_rows_that_copy_training_rows_are_named(export, tmp_path):
    images = unit(masks_of(DIGITS[:50]))
    images[[3, 41]] = TRAIN["images"][[17, 250]]
    np.savez("val.npz", images=images, labels=LABELS[:50])
    export("build", "--val", "val.npz", "--out", "out").assert_refused("rows 3, 41", "rows 17, 250")
    assert not (tmp_path / "out").exists()


def test_tensors_are_images_too(classifier, masks):
    tensor = torch.tensor(unit(masks), requires_grad=True)
    for form in (tensor, list(tensor), torch.tensor(masks).bfloat16()):
        np.testing.assert_array_equal(
            classifier.predict_proba(form), classifier.predict_proba(masks)
        )
