"""Inputs that are unusual but sound get their answer, and the others their true cause."""

import io
import itertools
import os
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, features

from runtime import Classifier, InputError
from runtime.pictures.decoding import check_picture_size
from runtime.readers import read
from runtime.readers.answer_files import read_answers
from support import encoded, masks_of, printed, python, whole_digits

DIGITS, LABELS = whole_digits(40)
AUTO = Classifier()


@pytest.fixture
def grade(runtime):
    def run(text, first=0):
        np.savez("key.npz", images=DIGITS[first:], labels=LABELS[first:])
        Path("a.csv").write_text(text)
        return runtime("evaluate", "key.npz", "--answers", "a.csv")

    return run


@pytest.mark.parametrize("missing", [2, 20, 39])
@pytest.mark.parametrize("first", [0, 1])  # The label there is 0.
def test_pandas_header_is_never_graded_in_place_of_a_missing_answer(grade, first, missing):
    answers = pd.Series(LABELS).drop(missing).loc[first:]
    outcome = grade(answers.to_csv(index=False), first)
    if (first, missing) != (1, 2):  # That file is also the right answers with one mistake.
        outcome.assert_refused("pandas' header", "grade differently")
    else:
        assert f"{38 / 39:.2%}" in outcome.out


def test_a_first_answer_of_zero_is_graded(grade):
    assert "100.00%" in grade("\n".join(map(str, LABELS[1:])), first=1).out


@pytest.mark.parametrize("missing", [0, 7, 39])
@pytest.mark.parametrize("header", [True, False])
def test_a_nan_is_named(grade, missing, header):
    answers = pd.Series(LABELS).mask(np.arange(40) == missing)
    text = answers.to_csv(index=False, header=header)
    grade(text).assert_refused(f"line {missing + 1 + header}", "NaN")


@given(
    digits=st.lists(st.integers(0, 9), min_size=3, max_size=15).filter(any),
    saves=st.integers(1, 3),
    name=st.sampled_from([0, "label"]),
    as_floats=st.booleans(),
)
def test_answers_read_the_same_however_often_pandas_saved_them(
    tmp_path, digits, saves, name, as_floats
):
    table = pd.DataFrame({name: np.array(digits, float if as_floats else int)})
    for _ in range(saves):
        table.to_csv(tmp_path / "a.csv")
        table = pd.read_csv(tmp_path / "a.csv")
        assert read_answers(tmp_path / "a.csv").digits.tolist() == digits
    table.to_csv(tmp_path / "a.csv", index=False)
    assert read_answers(tmp_path / "a.csv").digits.tolist() == digits


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame(enumerate(LABELS)).to_csv(index=False),
        pd.DataFrame(enumerate(LABELS)).to_csv(),
        'Answers\n""\n' + pd.DataFrame({"label": LABELS}).to_csv(index=False),
        pd.Series(LABELS).reset_index().to_csv(),
        pd.DataFrame({"label": LABELS, "prediction_confidence": 0.5}).to_csv(),
        pd.Series(LABELS, dtype=float).to_csv(index=False),
        *(
            pd.DataFrame({name: LABELS * 1.0}).to_csv(
                index=index, header=header, sep=";", decimal=","
            )
            for name, index, header in itertools.product([0, "label"], [True, False], [True, False])
        ),
    ],
    ids=lambda text: text[:12],
)
def test_numbered_headers_and_decimal_commas(grade, text):
    assert "100.00%" in grade(text).out


@pytest.mark.parametrize(
    "names", [("model", "actual"), ("label", "solution"), ("label", "correct_answer")]
)
@pytest.mark.parametrize("kind", [int, float])
def test_the_truth_is_never_graded_in_place_of_the_answers(grade, names, kind):
    table = pd.DataFrame(zip((LABELS + 1) % 10, LABELS.astype(kind), strict=True), columns=names)
    grade(table.to_csv(index=False)).assert_refused("two columns of answers")


@pytest.mark.parametrize("form", ["{}.0", "img_{}"])
def test_shuffled_rows_go_by_their_ids(grade, form):
    table = pd.DataFrame({"n": map(form.format, range(40)), "label": LABELS}).sample(
        frac=1, random_state=0
    )
    assert "100.00%" in grade(table.to_csv(index=False)).out
    table.loc[1, "n"] = form.format(0)
    grade(table.to_csv(index=False)).assert_refused("two answers numbered 0")


def test_emnist_as_parquet_pictures_is_turned_upright(tmp_path):
    cells = [{"bytes": encoded(Image.fromarray(digit.T))} for digit in DIGITS]
    pd.DataFrame({"image": cells, "label": LABELS}).to_parquet(tmp_path / "emnist-test.parquet")
    np.testing.assert_array_equal(read(tmp_path / "emnist-test.parquet").images, DIGITS)


@pytest.mark.parametrize("form", ["BigTIFF", "JPEG2000", "AVIF", "TGA", "float"])
def test_any_format_that_pillow_opens(runtime, form):
    seven = printed("7")
    if form == "AVIF" and not features.check("avif"):
        pytest.skip("this Pillow has no AVIF")
    if form == "float":
        content = encoded(Image.fromarray(np.asarray(seven) / np.float32(230) - 0.08), "TIFF")
    elif form == "BigTIFF":
        assert (content := encoded(seven, "TIFF", big_tiff=True)).startswith(b"II+")
    else:
        content = encoded(seven, form)
    assert AUTO.predict(content) == [7]
    Path("a.tga").write_bytes(content)
    assert runtime("read", "a.tga").out.splitlines()[3].split()[0] == "7"


def test_heic_is_named_with_the_way_out(runtime):
    Path("photo").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99))
    runtime("predict", "photo").assert_refused("HEIC", "save it as JPEG")


def test_postscript_is_never_run():
    with pytest.raises(InputError, match="is not a PNG"):
        AUTO.predict(encoded(printed("7"), "EPS"))


def test_a_phones_64_megapixels_are_within_the_limit():
    check_picture_size(9248, 6936)
    with pytest.raises(InputError, match="limit"):
        check_picture_size(12000, 9000)


def test_a_large_jpeg_of_a_mask_keeps_its_grid(tmp_path):
    mask = masks_of(DIGITS[:1])[0]
    Image.fromarray(np.kron(mask, np.ones((27, 27), np.uint8))).save(tmp_path / "a.jpg")
    np.testing.assert_array_equal(read(tmp_path / "a.jpg").images[0] > 0, mask > 0)


@pytest.mark.parametrize(("fault", "cause"), [("lzma", "is damaged"), ("method", "Deflate64")])
def test_a_zip_that_cannot_be_unpacked_gets_its_cause(runtime, fault, cause):
    np.save(array := io.BytesIO(), DIGITS)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("digits.npy", array.getvalue())
    content = bytearray(Path("a.zip").read_bytes())
    if fault == "lzma":
        content[50:90] = b"\xff" * 40
    else:
        content[8] = content[content.rindex(b"PK\1\2") + 10] = 9
    Path("a.zip").write_bytes(content)
    runtime("predict", "a.zip").assert_refused(cause)


@given(st.permutations(range(9)), st.integers(1, 9))
def test_each_item_of_a_list_is_judged_alone_in_any_order(order, count):
    items = [
        DIGITS[0],
        DIGITS[1].ravel() / 255,
        DIGITS[2].tolist(),
        printed("8"),
        encoded(Image.fromarray(DIGITS[3])),
        None,
        np.zeros((5, 5)),
        255 - DIGITS[0],
        DIGITS[0] * 0,
    ]
    digits = [*LABELS[:3], 8, LABELS[3], -1, -1, -1, -1]
    causes = [*[""] * 5, "NoneType", "wrong shape", "lit background", "is blank"]
    prediction = AUTO.classify([items[each] for each in order[:count]], strict=False)
    for each, answer in zip(order[:count], prediction, strict=True):
        assert answer.digits == digits[each]
        assert causes[each] in (answer.causes or "")


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("row", range(4))
def test_a_grey_drawing_784_wide_is_not_taken_for_a_batch(row, inverted):
    drawing = np.asarray(Image.fromarray(DIGITS[row]).resize((784, 600)))
    with pytest.raises(InputError, match="one grey drawing"):
        AUTO.classify(255 - drawing if inverted else drawing, strict=False)


@pytest.mark.parametrize("images", [DIGITS, masks_of(DIGITS)], ids=["digits", "masks"])
def test_a_batch_that_starts_blank_and_repeats_itself_is_still_a_batch(images):
    rows = np.vstack([np.zeros((3, 784)), images.reshape(-1, 784).repeat(30, axis=0)])
    assert AUTO.classify(rows, strict=False).statuses.tolist() == ["blank"] * 3 + ["ok"] * 1200


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_fork_during_another_threads_first_picture_does_not_hang(tmp_path):
    printed("7").save(tmp_path / "a.jpg", exif=Image.Exif())
    code = """
import os, signal, sys, threading, time
from runtime import Classifier
classifier, loading = Classifier(), threading.Event()
def slow_down(event, arguments):
    if event == "import" and arguments[0] == sys.argv[1] and not loading.is_set():
        loading.set()
        time.sleep(0.3)
sys.addaudithook(slow_down)
threading.Thread(target=classifier.predict, args=["a.jpg"]).start()
assert loading.wait(20)
if not os.fork():
    signal.alarm(20)
    os._exit(int(classifier.predict("a.jpg")[0]))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    for module in ("runtime.pictures.grid", "PIL._binary", "PIL.JpegPresets"):
        assert python("-c", code, module, cwd=tmp_path).stdout == "7\n", module


def test_nothing_is_imported_while_a_fork_could_happen(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 1
    for suffix in ("png", "jpg", "gif", "bmp", "tiff", "webp", "pgm", "tga"):
        printed("7").save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    code = """
import glob, numpy, sys
from runtime import Classifier, NumberReader
from runtime.forking import no_fork
classifier, reader = Classifier(threads=2), NumberReader()
def report(event, arguments):
    if event == "import" and not no_fork._is_owned():
        print(arguments[0])
files = glob.glob("a.*")
sys.addaudithook(report)
print(set(classifier.predict(files).tolist()), {each.text for each in reader.read(files)})
classifier.classify(numpy.ones((40, 784)), strict=False)
classifier.classify([[[0] * 784] * 30, [0] * 784], strict=False)
"""
    assert python("-c", code, cwd=tmp_path).stdout == "{7} {'7'}\n"


def test_a_folder_that_only_seems_writable_is_refused_at_once(runtime, monkeypatch):
    """As under Windows' access lists, which `os.access` does not see."""
    np.save("a.npy", DIGITS)

    def denied(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "open", denied)
    runtime("predict", "a.npy", "--output", "a.csv").assert_refused("not a writable folder")
