"""What `evaluate` prints and draws, for a model and for anyone's answers."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

from runtime.readers.answer_files import read_answers
from runtime.scoring import Evaluation
from support import SOURCE, whole_digits

DIGITS, LABELS = whole_digits(300)
VALIDATION = SOURCE / "val.npz"
MASKS, TRUTH = (np.load(VALIDATION)[key] for key in ("images", "labels"))
ENSEMBLE = "--model", "ensemble"


@pytest.fixture
def figures(monkeypatch):
    """The figures that are saved, in place of their files' content."""
    saved = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: saved.append(figure))
    return saved


def confusion_of(answers):
    return [
        [np.sum((row == TRUTH) & (answers == column)) for column in range(10)] for row in range(10)
    ]


def test_the_printed_matrix_has_true_digits_down(runtime, classifier):
    lines = runtime("evaluate", VALIDATION, *ENSEMBLE).out.splitlines()[-10:]
    expected = np.array(confusion_of(classifier.predict(MASKS)))
    cells = [line.split() for line in lines]
    assert [
        [int(cell.replace(".", "0")) for cell in row[1:11]] for row in cells
    ] == expected.tolist()
    assert [row[11] for row in cells] == [f"{r[d] / r.sum():.1%}" for d, r in enumerate(expected)]


def test_the_plot_shows_the_matrix_and_the_surest_mistakes(runtime, classifier, figures):
    runtime("evaluate", VALIDATION, *ENSEMBLE, "--plot", "p.png")
    prediction = classifier.classify(MASKS)
    matrix, reliability, *mistakes = figures[0].axes
    drawn = np.zeros((10, 10), int)
    for text in matrix.texts:
        drawn[text.get_position()[::-1]] = int(text.get_text())
    assert drawn.tolist() == confusion_of(prediction.digits)
    surest = prediction.confidence > 14 / 15
    hits = prediction.digits == TRUTH
    assert reliability.collections[0].get_offsets()[-1].tolist() == pytest.approx(
        [prediction.confidence[surest].mean(), hits[surest].mean()]
    )
    rows = np.argsort(-prediction.confidence * ~hits)[:8]
    assert [int(axes.get_title().split()[-1]) for axes in mistakes] == rows.tolist()
    np.testing.assert_array_equal(mistakes[0].images[0].get_array(), MASKS[rows[0], 0])


def test_the_surest_mistakes_are_kept_across_chunks(classifier):
    evaluation, prediction = Evaluation(classifier.bundle), classifier.classify(MASKS)
    for rows in np.split(np.arange(2000), 5):
        evaluation.add(MASKS[rows], TRUTH[rows], prediction[rows])
    expected = np.argsort(-prediction.confidence * (prediction.digits != TRUTH))[:8]
    assert [mistake.row for mistake in evaluation.mistakes] == expected.tolist()


def test_the_plot_of_predictions_shows_probabilities_and_shares(runtime, classifier, figures):
    np.save("one.npy", MASKS[5])
    runtime("predict", "one.npy", *ENSEMBLE, "--plot", "p.png")
    prediction, (_, probabilities, shares) = classifier.classify(MASKS[5])[0], figures[0].axes
    assert probabilities.containers[0].datavalues == pytest.approx(prediction.probabilities)
    drawn = {bars.get_label(): bars.datavalues for bars in shares.containers}
    np.testing.assert_equal(drawn, prediction.shares)


def test_a_score_on_training_digits_is_told_from_the_rest(runtime, classifier):
    """The sample is of MNIST train. Turned by a pixel, its digits are new."""
    images = np.concatenate([DIGITS[:100], np.roll(DIGITS[100:], 1, axis=2)])
    np.savez("mixed.npz", images=images / 255, labels=LABELS)
    outcome = runtime("evaluate", "mixed.npz", *ENSEMBLE, "--json")
    report = json.loads(outcome.out)
    assert report["seen"] == 100
    assert report["unseen_accuracy"] == classifier.score(images[100:], LABELS[100:])
    assert "no held-out score" in outcome.err
    assert "Seen in training   100" in runtime("evaluate", "mixed.npz").out
    assert "held-out" not in runtime("evaluate", VALIDATION).err


@pytest.mark.parametrize("keys", [("origin",), ("fingerprints",)])
def test_masks_of_the_training_digits_are_no_held_out_score(runtime, keys):
    train = np.load(SOURCE / "train.npz")
    np.savez("masks.npz", **{key: train[key] for key in ("images", "labels", *keys)})
    assert "no held-out score" in runtime("evaluate", "masks.npz", "--model", "points").err


def test_unusable_pictures_are_named_and_counted_and_the_rest_scored(runtime, classifier):
    for row in range(12):
        Path(f"set/{LABELS[row]}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(DIGITS[row]).save(f"set/{LABELS[row]}/{row}.png")
    Path("set/0/cut.png").write_bytes(b"\x89PNG")
    Image.fromarray(DIGITS[0] * 0).save("set/1/blank.png")
    Image.fromarray(DIGITS[0]).save("set/stray.png")
    outcome = runtime("evaluate", "set", *ENSEMBLE, "--json")
    report = json.loads(outcome.out)
    assert (outcome.code, report["images"], report["unusable"]) == (1, 13, 2)
    assert report["unanswered"] == 1  # The blank one is a miss.
    assert report["accuracy"] == pytest.approx(classifier.score(DIGITS[:12], LABELS[:12]) * 12 / 13)
    for cause in ("cut.png: is a damaged", "blank.png: is blank", "stray.png: is in no digit"):
        assert cause in outcome.err


def test_the_models_own_answers_give_its_own_report(runtime):
    runtime("predict", VALIDATION, *ENSEMBLE, "--output", "ours.csv")
    own = json.loads(runtime("evaluate", VALIDATION, *ENSEMBLE, "--json").out)
    given = json.loads(runtime("evaluate", VALIDATION, "--answers", "ours.csv", "--json").out)
    assert given == {**own, "model": "ours.csv", "members": {}, "held_out": None}


def test_answers_earn_the_olympiads_points(runtime, figures):
    answers = np.where(np.arange(2000) < 1000, TRUTH, (TRUTH + 1) % 10)
    np.savetxt("a.txt", answers, "%d")
    outcome = runtime("evaluate", VALIDATION, "--answers", "a.txt", "--plot", "p.png")
    assert "50.00%" in outcome.out
    assert "Olympiad points    60 of 100" in outcome.out
    assert "Calibration" not in outcome.out
    assert figures[0].axes[1].get_title().endswith("row 1000")


@given(
    digits=st.lists(st.integers(0, 9), min_size=1, max_size=15),
    header=st.sampled_from(
        [
            "ImageId,Label",
            "Image Id,PREDICTION",
            "nr,digit",
            ",label",
            ",0",
            "",
            "My answers\n\nrow,label",
        ]
    ),
    mark=st.sampled_from(",;\t"),
    first=st.sampled_from([0, 1]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    shuffle=st.randoms(use_true_random=False),
)
def test_numbered_answers_read_the_same_however_they_were_saved(
    tmp_path, digits, header, mark, first, encoding, shuffle
):
    lines = [f"{number},{digit}" for number, digit in enumerate(digits, first)]
    shuffle.shuffle(lines)
    text = "\r\n".join([header, *lines, ",", ""]).replace(",", mark)
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_answers(tmp_path / "a.csv").digits.tolist() == digits


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n" * 1999, "has 1,999 answers, but"),
        ("1\n" * 2001, "has 2,001 answers, but"),
        ("1\n2\nseven\n", "line 3: 'seven' is not a digit"),
        ("ImageId,Label\n1,1\n2,\n", "line 3: '' is not a digit"),
        ("ImageId,Label\n1,1\n1,2\n", "two answers numbered 1"),
        ("ImageId,Label\n1,1\n3,2\n", "no answer numbered 2"),
        ("guess,prediction\n1,1\n", "two columns of answers"),
        ("", "holds no answers"),
        ("ImageId\n1\n2\n", "no column of answers"),
        ("label,mine\n1,0\n2,0\n", "two columns of answers"),
        ("0\n" + "1\n" * 2000, "header=False"),
        ("[1, 2]", "is not a table"),
        ("label,source\n1,a\n2\n", "has 2 answers"),
    ],
)
def test_answers_that_do_not_fit_are_refused(runtime, text, cause):
    Path("a.csv").write_text(text)
    runtime("evaluate", VALIDATION, "--answers", "a.csv").assert_refused("a.csv", cause)


def test_answers_go_with_the_pictures_that_they_name_and_not_with_the_truth(runtime):
    lines = []
    for row in range(12):
        Path(f"set/{LABELS[row]}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(DIGITS[row]).save(f"set/{LABELS[row]}/{row}.png")
        lines.append(f"C:\\mine\\{row}.png,{LABELS[row]},{LABELS[row] if row < 9 else 0}")
    Path("a.csv").write_text("\n".join(["file,label,y_pred", *lines[::-1]]))
    assert (
        json.loads(runtime("evaluate", "set", "--answers", "a.csv", "--json").out)["accuracy"]
        == 0.75
    )


def test_answers_tell_pictures_of_one_name_apart_by_their_folders(tmp_path):
    (tmp_path / "a.csv").write_text("old/3/a.png,3\nold/7/a.png,7\n")
    answers = read_answers(tmp_path / "a.csv")
    assert answers.digits[answers.rows_for(["new/7/a.png", "new/3/a.png"])].tolist() == [7, 3]


@pytest.mark.parametrize(
    "text",
    [
        "source,row,label\n10.npy,0,3\n2.npy,1,2\n2.npy,0,1\n",  # From `predict`, on a folder.
        "id,label\nimg_17,1\nimg_20,2\nimg_31,3\n",
    ],
)
def test_ids_may_restart_in_each_file_or_be_ascending_names(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_answers(tmp_path / "a.csv").digits.tolist() == [1, 2, 3]


@pytest.mark.parametrize(("written", "expected"), [("0.9", [0.5, 0.9]), ("90", None)])
def test_only_probabilities_count_as_confidence(tmp_path, written, expected):
    (tmp_path / "a.csv").write_text(f"id,label,confidence\n2,7,{written}\n1,3,0.5\n")
    np.testing.assert_equal(read_answers(tmp_path / "a.csv").confidence, expected)


@pytest.mark.parametrize("alter", [lambda x: x / 256, lambda x: x > 127])
def test_altered_images_are_not_cleared(runtime, alter):
    np.savez("altered.npz", images=alter(DIGITS), labels=LABELS)
    assert json.loads(runtime("evaluate", "altered.npz", "--json").out)["held_out"] is None
    runtime("predict", "altered.npz", "--format", "kaggle").assert_refused("cannot be checked")
    np.savez("new.npz", images=(np.roll(DIGITS, 1, axis=2) / 255).astype(np.float16))
    assert runtime("predict", "new.npz", "--format", "kaggle").code == 0


def test_rows_are_numbered_on_from_chunk_to_chunk(runtime, figures):
    labels = np.r_[np.full(2100, 5), 3]
    np.savez("fives.npz", images=DIGITS[:1].repeat(2101, axis=0), labels=labels)
    runtime("evaluate", "fives.npz", "--model", "points", "--plot", "p.png")
    assert figures[0].axes[2].get_title().endswith("row 2100")
    assert runtime("predict", "fives.npz", "--model", "points").out.split()[-2] == "2100"
