"""`export` and `Classifier` as a Python program uses them, with scikit-learn too."""

import pickle
import shutil
import subprocess
import sysconfig

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix, get_scorer, log_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import export
from benchmarks.plain import PlainEnsemble
from export.models.ensemble.networks import is_whole as is_whole_in_the_graph
from runtime import Classifier, InputError
from runtime.masks import is_whole
from support import SOURCE, masks_of, python, unit, whole_digits

DIGITS, LABELS = whole_digits()
MASKS = masks_of(DIGITS)
TRAIN = np.load(SOURCE / "train.npz")


def test_importing_export_loads_nothing(tmp_path):
    program = "import export, sys; print('numpy' in sys.modules, 'build' in dir(export))"
    assert python("-c", program, cwd=tmp_path).stdout == "False True\n"


def test_the_one_command_has_every_subcommand_whatever_the_folder_holds(tmp_path):
    for name in ("runtime.py", "export.py"):
        (tmp_path / name).write_text("raise SystemExit('the host')")
    script = shutil.which("tenpixels", path=sysconfig.get_path("scripts"))
    listing = subprocess.check_output([script, "--help"], cwd=tmp_path, text=True)
    for name in ("predict", "evaluate", "info", "build", "mask", "train-cnn", "fuse", "audit"):
        assert f"\n    {name}" in listing
    assert "points (" in subprocess.check_output(
        [script, "info", "points"], cwd=tmp_path, text=True
    )


def test_building_from_bytes_gives_the_graphs_of_the_command(default_build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(TRAIN["images"].reshape(-1, 784))
    threads = torch.get_num_threads()
    built = export.build(train=(frame, TRAIN["labels"].astype(str)))
    assert built.bundle.graphs == Classifier(default_build[0]).bundle.graphs
    assert (torch.get_num_threads(), list(tmp_path.iterdir())) == (threads, [])
    assert export.fuse(built).predict(MASKS).tolist() == built.predict(MASKS).tolist()


@pytest.mark.parametrize("form", [np.array, unit, lambda x: unit(x).astype("f2"), torch.tensor])
def test_masks_keep_the_type_and_range_of_their_images(form):
    images = form(DIGITS[:50])
    masks, plain = export.mask(images, pixels=7, seed=3), np.asarray(images).reshape(-1, 28, 28)
    assert (masks.dtype, set(np.count_nonzero(masks, axis=(1, 2)))) == (plain.dtype, {7})
    np.testing.assert_array_equal(masks, plain * (export.mask(DIGITS[:50], 7, 3) > 0))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: export.build(train=MASKS), "train: has no labels"),
        (lambda: export.build(train=(MASKS, LABELS[:9])), "1,000 images but 9 labels"),
        (lambda: export.build(recipe={"cnn_wieght": 1}), "use cnn_weight"),
        (lambda: export.mask([DIGITS, LABELS], count=5), "lose its labels"),
        (lambda: export.mask(DIGITS, pixels=0), "pixels must be"),
        (lambda: export.mask(DIGITS / 255 - 0.5), "row 0: has negative"),
        (lambda: export.train_points((DIGITS, LABELS), epochs=0.5), "epochs must be"),
        (lambda: export.EnsembleClassifier(blur_svc_c=-1).fit(MASKS, LABELS), "blur_svc_c"),
        (lambda: export.EnsembleClassifier().fit(DIGITS, LABELS), "whole digits"),
    ],
)
def test_unusable_arguments_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_search_tunes_the_recipe_and_its_best_is_saved(tmp_path):
    rows, text = MASKS.reshape(-1, 784), LABELS.astype(str)
    grid = {"density_weight": np.array([1, 50])}
    search = GridSearchCV(
        export.EnsembleClassifier(blur_svc_c=3), grid, cv=[(np.arange(200), np.arange(200, 700))]
    )
    search.fit(rows[:700], text[:700])
    for weight, score in zip([1, 50], search.cv_results_["mean_test_score"], strict=True):
        recipe = {"cs": (3, 1), "weights": (weight, 0.4, 1.25, 0.3)}
        oracle = PlainEnsemble(
            SOURCE / "mnist_classifier.pth", unit(MASKS[:200]), LABELS[:200], **recipe
        )
        assert score == pytest.approx(
            np.mean(oracle.predict(unit(MASKS[200:700])) == LABELS[200:700]), abs=0.003
        )

    with pytest.raises(NotFittedError):
        clone(search.best_estimator_).save(tmp_path / "unfitted")
    fitted = pickle.loads(pickle.dumps(clone(search.best_estimator_).fit(rows[:100], text[:100])))
    fitted.save(tmp_path / "best")
    saved = Classifier(tmp_path / "best")
    assert saved.bundle.manifest["recipe"]["blur_svc_c"] == 3
    gaps = np.abs(saved.predict_proba(rows[700:]) - fitted.predict_proba(rows[700:])).max(axis=1)
    assert np.mean(gaps < 1e-3) > 0.99


def test_a_classifier_works_with_scorers_and_displays(classifier):
    answers, probabilities = classifier.predict(MASKS), classifier.predict_proba(MASKS)
    assert get_scorer("accuracy")(classifier, MASKS, LABELS) == np.mean(answers == LABELS)
    assert get_scorer("neg_log_loss")(classifier, MASKS, LABELS) == -log_loss(LABELS, probabilities)
    assert make_pipeline(FunctionTransformer(), classifier).score(MASKS, LABELS) == np.mean(
        answers == LABELS
    )
    halves = cross_val_score(FrozenEstimator(classifier), MASKS, LABELS, cv=KFold(2))
    assert halves.mean() == pytest.approx(np.mean(answers == LABELS))
    display = ConfusionMatrixDisplay.from_estimator(classifier, MASKS, LABELS)
    np.testing.assert_array_equal(display.confusion_matrix, confusion_matrix(LABELS, answers))


def test_the_graph_and_the_runtime_tell_whole_digits_alike():
    images = unit(np.concatenate([masks_of(DIGITS[:100], pixels) for pixels in range(10, 120, 10)]))
    expected = is_whole_in_the_graph(torch.from_numpy(images).flatten(1)).numpy().ravel()
    assert 0.2 < expected.mean() < 0.8
    np.testing.assert_array_equal(is_whole(images), expected)
