import csv
import io
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from runtime import Classifier
from support import ENSEMBLE, python, whole_digits, write_idx, write_kaggle

DIGITS, LABELS = whole_digits(300)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


@pytest.fixture(scope="module")
def classifier():
    """The default, as commands have it."""
    return Classifier()


@pytest.fixture
def files(tmp_path, masks):
    np.savez(tmp_path / "masks.npz", images=masks, labels=LABELS)
    write_kaggle(tmp_path / "test.csv", masks[:5])
    Image.fromarray(masks[0]).save(tmp_path / "one.png")
    return tmp_path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_table_names_the_model_and_each_answer(runtime, files, classifier, masks):
    lines = runtime("predict", "one.png").out.splitlines()
    probabilities = classifier.predict_proba(masks[0])[0]
    assert lines[0] == f"Model: {classifier.bundle}"
    assert lines[-1].split() == [
        str(probabilities.argmax()),
        f"{probabilities.max():.1%}",
        "0",
        "one.png",
    ]


def test_csv_and_jsonl_keep_order_and_carry_the_probabilities(runtime, files, classifier, masks):
    expected = classifier.predict_proba(masks[[*range(5), 0]])
    places = [*(("test.csv", row) for row in range(5)), ("one.png", 0)]
    table = rows_of(runtime("predict", "test.csv", "one.png", "--format", "csv").out)
    lines = runtime("predict", "test.csv", "one.png", "--format", "jsonl").out.splitlines()
    for row in table:
        row["probabilities"] = [float(row[f"p{digit}"]) for digit in range(10)]
    for records in (table, list(map(json.loads, lines))):
        assert [(record["source"], int(record["row"])) for record in records] == places
        assert [int(record["label"]) for record in records] == expected.argmax(axis=1).tolist()
        np.testing.assert_allclose([r["probabilities"] for r in records], expected, atol=1e-5)
        np.testing.assert_allclose(
            [float(r["confidence"]) for r in records], expected.max(1), atol=1e-5
        )


def test_a_bad_file_is_reported_and_leaves_no_rows(runtime, files, masks):
    late_fault = np.tile(masks, (15, 1, 1))
    late_fault[2200] = 0
    np.save("late.npy", late_fault)
    (files / "folder").mkdir()
    (files / "folder/a.png").write_text("not a picture")
    shutil.copy("one.png", "folder/b.png")
    outcome = runtime("predict", "late.npy", "absent", "folder", "--output", "o.csv")
    assert outcome.code == 1
    assert "late.npy: row 2200: is blank" in outcome.err
    assert "absent: no such file" in outcome.err
    assert [Path(row["source"]).name for row in rows_of(Path("o.csv").read_text())] == ["b.png"]


def test_a_failed_run_leaves_the_previous_output(runtime, files):
    (files / "o.csv").write_text("precious")
    runtime("predict", "absent", "--output", "o.csv").assert_refused("absent")
    assert (files / "o.csv").read_text() == "precious"
    assert not list(files.glob(".*"))


@pytest.mark.parametrize(
    ("source", "option", "target"),
    [
        ("test.csv", "--output", "./test.csv"),
        ("one.png", "--plot", "one.png"),
        (".", "--plot", "one.png"),
        ("idx/t10k-images-idx3-ubyte", "--output", "idx/t10k-labels-idx1-ubyte"),
        ("one.png", "--output", "model/head.onnx"),
    ],
)
def test_no_output_replaces_an_input(runtime, files, source, option, target):
    shutil.copytree(ENSEMBLE, "model")
    (files / "idx").mkdir()
    write_idx(files / "idx/t10k-images-idx3-ubyte", DIGITS)
    write_idx(files / "idx/t10k-labels-idx1-ubyte", LABELS)
    runtime("predict", source, "--model", "model", option, target).assert_refused("is an input")


@posix_only
def test_file_names_stay_text(runtime, files):
    names = ["=1+1.png", '@x,"y".png', "{0}$^$\x1b[2J.png"]
    for name in names:
        shutil.copy("one.png", name)
    table = rows_of(runtime("predict", *names, "--format", "csv", "--plot", "plot.png").out)
    assert [row["source"] for row in table] == ["'=1+1.png", '\'@x,"y".png', names[2]]
    lines = runtime("predict", *names, "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["source"] for line in lines] == names
    assert "\x1b" not in runtime("predict", *names).out


def test_standard_input(files, classifier, masks):
    content = (files / "masks.npz").read_bytes()
    done = python(
        "-m", "runtime", "predict", "-", "--format", "csv", cwd=files, input=content, text=False
    )
    labels = [int(row["label"]) for row in rows_of(done.stdout.decode())]
    assert labels == classifier.predict(masks).tolist()


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(runtime, files, monkeypatch, terminal):
    monkeypatch.setattr("runtime.cli.progress._DELAY_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert ("300 images" in runtime("predict", "masks.npz").err) == terminal


def test_a_model_that_saw_mnist_needs_allow_leak(runtime, files, classifier, masks):
    refusal = runtime("predict", "test.csv", "--format", "kaggle")
    refusal.assert_refused("learned from MNIST", "--allow-leak")
    assert "train-digits --train train.csv" in refusal.err
    assert refusal.out == ""
    allowed = runtime("predict", "test.csv", "one.png", "--format", "kaggle", "--allow-leak")
    digits = classifier.predict(masks[[*range(5), 0]])
    assert allowed.out.split() == ["ImageId,Label", *(f"{n},{d}" for n, d in enumerate(digits, 1))]


def test_a_submission_with_a_gap_is_not_written(runtime, files):
    options = "--format", "kaggle", "--allow-leak", "--output", "o.csv"
    runtime("predict", "one.png", "absent", "test.csv", *options).assert_refused("absent")
    assert not (files / "o.csv").exists()


def test_evaluate_counts_what_the_classifier_answers(runtime, files, masks):
    classifier, model = Classifier("ensemble"), ("--model", "ensemble")
    np.savez("many.npz", images=np.tile(masks, (14, 1, 1)), labels=np.tile(LABELS, 14))
    report = json.loads(runtime("evaluate", "many.npz", *model, "--json").out)
    answers = classifier.predict(masks)
    hits = answers == LABELS
    assert report["model"] == str(classifier.bundle)
    assert report["accuracy"] == pytest.approx(hits.mean())
    assert report["interval"][0] < hits.mean() < report["interval"][1]
    assert report["olympiad_points"] == min(round((hits.mean() - 0.35) * 400), 100)
    assert report["visible_pixels"] == {"10": 4200}
    assert report["digits"] == pytest.approx([hits[digit == LABELS].mean() for digit in range(10)])
    assert report["confusion"][4][9] == 14 * np.sum((LABELS == 4) & (answers == 9))
    for name, share in classifier.explain(masks).items():
        assert report["members"][name] == pytest.approx(np.mean(share.argmax(axis=1) == LABELS))
    assert f"{hits.mean():.2%}" in runtime("evaluate", "many.npz", *model).out


def test_whole_digits_earn_no_points_and_judge_only_the_cnn(runtime):
    np.savez("whole.npz", images=DIGITS[:20], labels=LABELS[:20])
    report = json.loads(runtime("evaluate", "whole.npz", "--model", "ensemble", "--json").out)
    assert (report["olympiad_points"], report["members"]["density"]) == (None, None)
    assert report["members"]["cnn"] == report["accuracy"]


@pytest.mark.parametrize("name", ["predict", "evaluate"])
def test_plots_are_drawn(runtime, files, name):
    assert runtime(name, "masks.npz", "--plot", "plot.png").code == 0
    colours = np.asarray(Image.open("plot.png").convert("RGB"))
    assert (colours == (0x25, 0x63, 0xC9)).all(axis=2).sum() > 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "test.csv"], "has no labels"),
        (["predict", "one.png", "--provider", "Abacus"], "Abacus is not available"),
        (["predict", "one.png", "--threads", "0"], "--threads"),
        (["predict", "one.png", "--plot", "plot.doc"], "must end in .png"),
        (["predict", "masks.npz", "--scale", "1"], "too large"),
        (["info", "absent"], "absent is neither"),
    ],
)
def test_unusable_arguments_get_one_line(runtime, files, arguments, cause):
    runtime(*arguments).assert_refused(cause)


def test_info_and_version_name_the_model(runtime, classifier):
    assert json.loads(runtime("info", "ensemble", "--json").out)["recipe"]["blur_svc_c"] == 10
    assert str(classifier.bundle) in runtime("info").out
    assert str(classifier.bundle) in runtime("--version").out


@pytest.mark.parametrize(("module", "options"), [("PIL", []), ("matplotlib", ["--plot", "p.png"])])
def test_a_missing_extra_is_named(runtime, files, monkeypatch, module, options):
    monkeypatch.setitem(sys.modules, module, None)
    runtime("predict", "one.png", *options).assert_refused("tenpixels[cli]")


def test_many_pictures_keep_their_order_around_bad_ones_and_other_files(
    runtime, files, classifier, masks
):
    (files / "many").mkdir()
    for row, mask in enumerate(masks[:150]):
        Image.fromarray(mask * (row != 70)).save(files / f"many/{row}.png")
    (files / "many/3.png").write_bytes(b"\x89PNG")
    outcome = runtime("predict", "many", "test.csv", "one.png", "--format", "csv")
    good, rows = [row for row in range(150) if row not in (3, 70)], rows_of(outcome.out)
    sources = [*(f"{row}.png" for row in good), *["test.csv"] * 5, "one.png"]
    assert [Path(row["source"]).name for row in rows] == sources
    expected = classifier.predict_proba(masks[[*good, *range(5), 0]])[:, 7]
    assert [float(row["p7"]) for row in rows] == pytest.approx(expected, abs=1e-4)
    assert (outcome.code, re.findall(r"error: .*?(\d+).png", outcome.err)) == (1, ["3", "70"])
