"""Scores and submissions are checked against the images that a model really learned from."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import torch

import export
from export.data.origins import recognise, signature_of
from runtime.readers import read
from runtime.scoring import Seen, fingerprint
from support import SOURCE, masks_of, whole_digits, write_kaggle

DIGITS, LABELS = whole_digits()


def test_the_route_that_the_refusal_prints_gives_a_submission(tenpixels):
    write_kaggle("train.csv", DIGITS[:800], LABELS[:800])
    write_kaggle("test.csv", DIGITS[800:])
    advice = tenpixels("predict", "test.csv", "--format", "kaggle").err.replace("\\\n", "")
    steps = [shlex.split(line)[1:] for line in advice.splitlines() if line.startswith("    tenpi")]
    for step in steps:
        briefly = ["--epochs", 6] if step[0] == "train-digits" else []
        assert tenpixels(*step, *briefly).code == 0
    ids, answers = np.loadtxt("submission.csv", delimiter=",", skiprows=1).T
    assert ids.tolist() == list(range(1, 201))
    assert np.mean(answers == LABELS[800:]) > 0.8

    submit = steps[-1]
    Path("submission.csv").unlink()
    write_kaggle("test.csv", DIGITS[790:])
    tenpixels(*submit).assert_refused("learned from 10 of these 210 images")
    assert not Path("submission.csv").exists()

    # Without fingerprints, as in an older bundle, the recorded origins decide.
    path = Path(submit[submit.index("--model") + 1], "manifest.json")
    manifest = json.loads(path.read_text())
    del manifest["seen"]
    manifest["learned_from"]["train"]["origin"] = "unknown"
    path.write_text(json.dumps(manifest))
    tenpixels(*submit).assert_refused("unknown origin")


def test_build_scores_only_the_digits_that_its_cnn_has_not_seen(tmp_path):
    checkpoint = export.train_cnn((DIGITS[:700], LABELS[:700]), epochs=1, out=tmp_path / "cnn.pth")
    export.mask((DIGITS[:100], LABELS[:100]), out=tmp_path / "train.npz")
    masks = export.mask((DIGITS[600:], LABELS[600:]), out=tmp_path / "val.npz")
    built = export.build(data=tmp_path, checkpoint=tmp_path / "cnn.pth", out=tmp_path / "mine")
    measured = built.bundle.manifest["measured"]["validation"]
    assert (measured["images"], measured["left_out"]) == (300, 100)
    assert measured["accuracy"] == pytest.approx(built.score(masks[100:], LABELS[700:]), abs=0.004)
    assert checkpoint.seen.holds(fingerprint(DIGITS)).tolist() == [True] * 700 + [False] * 300


def test_a_cnn_of_unknown_origin_earns_no_points_on_the_default_masks(tenpixels):
    torch.save(dict(torch.load(SOURCE / "mnist_classifier.pth")), "theirs.pth")
    np.savez("few.npz", images=masks_of(DIGITS[:60]), labels=LABELS[:60])
    options = "--checkpoint", "theirs.pth", "--train", "few.npz", "--plot", "density.png"
    outcome = tenpixels("build", *options, "--out", "mine")
    assert "Olympiad points: none, since the model may have learned" in outcome.out
    assert "no held-out score" in outcome.err
    assert "Olympiad" not in tenpixels("evaluate", SOURCE / "val.npz", "--model", "mine").out
    assert Path("density.png").stat().st_size > 10_000


def test_fingerprints_are_the_ones_that_the_format_states():
    import hashlib

    stream = hashlib.shake_128(b"tenpixels").digest(8 * 392)
    content = DIGITS[0].tobytes()
    total = sum(
        int.from_bytes(content[2 * i : 2 * i + 2], "little")
        * int.from_bytes(stream[8 * i : 8 * i + 8], "little")
        for i in range(392)
    )
    assert Seen(fingerprint(DIGITS[:1])).pack() == (total % 2**64).to_bytes(8, "little")[2:]


def test_mnist_is_recognised_in_any_order(mnist_folder):
    images = read(mnist_folder, "test").images
    assert recognise(signature_of(images[::-1])) == "mnist-test"
    assert recognise(signature_of(images[1:])) == "user"
