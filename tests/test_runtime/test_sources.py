"""All that a source holds is read, or named."""

import gzip
import io
import os
import pickle
import tracemalloc
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat

from runtime import InputError
from runtime.files import limits
from runtime.readers import list_splits, open_source, read
from support import whole_digits, write_idx, write_kaggle, write_mnist

DIGITS, LABELS = whole_digits()
A, B = (DIGITS[:20], LABELS[:20]), (DIGITS[20:40], LABELS[20:40])
pytestmark = pytest.mark.usefixtures("command")  # For its empty folder.
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def png(image):
    Image.fromarray(image).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)
    return path


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def assert_holds(source, split, images, labels):
    examples = read(source, split)
    np.testing.assert_array_equal(examples.images, images)
    np.testing.assert_equal(examples.labels, labels)


@pytest.mark.parametrize(
    ("arrays", "splits"),
    [
        ({"arr_0": A[0], "arr_1": A[1], "arr_2": B[0], "arr_3": B[1]}, {"arr_0": A, "arr_2": B}),
        ({"arr_0": A[0], "arr_1": B[0], "arr_2": A[1], "arr_3": B[1]}, {"arr_0": A, "arr_1": B}),
        ({"x_train": A[0], "y_train": A[1], "x_extra": B[0]}, {"train": A, "extra": (B[0], None)}),
        ({"x_val": A[0], "y_valid": A[1]}, {"val": A}),
        ({"x_test": A[0], "labels": A[1]}, {"test": A}),
        ({"x_test": A[0], "y_train": B[1]}, {"test": (A[0], None)}),
        ({"X": A[0], "Y": A[1], "X_test": B[0], "Y_test": B[1]}, {"train": A, "test": B}),
    ],
)
def test_every_array_of_images_is_a_split_with_its_own_labels(arrays, splits):
    np.savez("a.npz", **arrays)
    assert list_splits("a.npz") == list(splits)
    for split, expected in splits.items():
        assert_holds("a.npz", split, *expected)


def test_arrays_beside_the_images_are_named_when_left(caplog):
    np.savez("val.npz", images=A[0], labels=A[1], originals=B[0], weights=np.ones(20))
    assert_holds("val.npz", None, *A)
    assert "weights" in caplog.text
    assert "originals" in caplog.text
    assert_holds("val.npz", "originals", B[0], None)


def test_whatever_is_beside_the_splits_is_a_split_too():
    places = {
        "train": "train/a.png",
        "test": "test/a.png",
        "extra": "extra/a.png",
        "other": "a.png",
    }
    for row, place in enumerate(places.values()):
        write(f"set/{place}", png(DIGITS[row]))
    np.savez("set/more.npz", images=A[0])
    assert set(list_splits("set")) == {*places, "more"}
    for row, split in enumerate(places):
        assert_holds("set", split, DIGITS[row : row + 1], None)


def test_data_files_among_pictures_are_named_and_can_be_asked_for(caplog):
    write("set/0.png", png(DIGITS[50]))
    write("set/no suffix", png(DIGITS[51]))
    write("set/2.png.gz", gzip.compress(png(DIGITS[52])))
    write("set/labels.csv", b"file,label\n0.png,3\n")
    write("set/embeddings.csv", b"1," * 127 + b"1\n")
    np.savez("set/masks.npz", images=A[0])
    assert_holds("set", None, DIGITS[[50, 52, 51]], None)
    for name in ("labels.csv", "embeddings.csv", "masks.npz"):
        assert name in caplog.text
    assert_holds("set", "masks", A[0], None)


def test_data_files_are_read_together_but_not_with_their_own_copies():
    Path("set/3").mkdir(parents=True)
    np.save("set/3/a.npy", A[0])
    table = Path(write_kaggle("set/b.csv", *B)).read_bytes()
    write("set/b.csv.gz", gzip.compress(table))
    zipped("set/b.csv.zip", {"b.csv": table})
    assert_holds("set", None, np.concatenate([B[0], A[0]]), [*B[1], *[3] * 20])


def test_splits_are_found_at_any_depth_and_two_labels_are_refused():
    write("set/png/trainingSet/5/a.png", png(DIGITS[0]))
    write("set/png/testSet/0/2/a.png", png(DIGITS[1]))
    assert_holds("set", "train", DIGITS[:1], [5])
    with pytest.raises(InputError, match="two digit-named subfolders"):
        read("set", "test")


def test_a_damaged_data_file_in_a_folder_is_an_error(runtime):
    write("set/more.npz", b"PK\x03\x04 cut short")
    np.save("set/a.npy", A[0])
    outcome = runtime("predict", "set")
    assert (outcome.code, "a.npy" in outcome.out, "more.npz" in outcome.err) == (1, True, True)


@pytest.mark.parametrize(
    "arrays",
    [
        {"trainX": A[0], "trainY": A[1]},
        {"xtest": A[0], "ytest": A[1]},
        {"img": A[0], "lbl": A[1], "origin": A[1], "fingerprints": np.ones(3)},
        {"x": A[0], "y_true": A[1]},
        {"data": B[0], "images": A[0], "target": A[1], "feature_names": ["pixel"] * 784},
    ],
)
def test_other_names_for_images_and_labels(arrays):
    np.savez("a.npz", **arrays)
    assert_holds("a.npz", None, *A)


def test_784_labels_are_no_image():
    np.savez("a.npz", images=DIGITS[:784], labels=LABELS[:784])
    assert_holds("a.npz", None, DIGITS[:784], LABELS[:784])


def test_kaggles_zips():
    train, test = (Path(write_kaggle("a.csv", *part)).read_bytes() for part in (A, B[:1]))
    assert_holds(zipped("train.csv.zip", {"train.csv": train}), None, *A)
    entries = {"train.csv": train, "test.csv": test, "sample_submission.csv": "ImageId,Label\n1,0"}
    assert list_splits(zipped("all.zip", entries)) == ["train", "test"]
    assert_holds("all.zip", "test", B[0], None)
    pictures = {f"7\\{LABELS[row]}\\a.png": png(DIGITS[row]) for row in (1, 0)}
    pictures["7/.ipynb_checkpoints/a.png"] = png(DIGITS[2])
    assert_holds(zipped("pictures.zip", pictures), None, DIGITS[[1, 0]], LABELS[[1, 0]])


def test_hugging_faces_folder_of_parquet_splits():
    write("hub/README.md", b"# MNIST")
    Path("hub/mnist").mkdir()
    shards = {"train-00000-of-00002": A, "train-00001-of-00002": B, "test-00000-of-00001": B}
    for name, (images, labels) in shards.items():
        cells = [{"bytes": png(image), "path": None} for image in images]
        pd.DataFrame({"image": cells, "label": labels}).to_parquet(f"hub/mnist/{name}.parquet")
    assert list_splits("hub") == ["train", "test"]
    assert_holds("hub", "train", DIGITS[:40], LABELS[:40])


def test_qmnists_labels():
    rows = np.column_stack([A[1], np.full((20, 7), 4000)]).astype(">i4")
    header = b"\0\0\x0c\x02" + np.array(rows.shape, ">u4").tobytes()
    write("q/qmnist-test-labels-idx2-int.gz", gzip.compress(header + rows.tobytes()))
    assert_holds(write_idx(Path("q/qmnist-test-images-idx3-ubyte"), A[0]), None, *A)
    assert_holds("q", None, *A)


def test_the_word_mnist(monkeypatch, tmp_path):
    monkeypatch.setenv("TENPIXELS_MNIST", str(write_mnist(tmp_path / "elsewhere")))
    assert_holds("mnist", "test", DIGITS[800:], LABELS[800:])
    write("mnist/a.png", png(DIGITS[0]))
    assert_holds("mnist", None, DIGITS[:1], None)


def test_emnist_is_turned_once_and_other_sideways_digits_are_refused():
    sideways = A[0].swapaxes(1, 2)
    assert_holds(write_kaggle("emnist-digits-test.csv", sideways, A[1]), None, *A)
    assert_holds(write_kaggle("emnist-turned.csv", *A), None, *A)
    np.savez("emnist.npz", images=sideways, labels=A[1])
    assert_holds("emnist.npz", None, *A)
    with pytest.raises(InputError, match="on their side"):
        read(write_kaggle("renamed.csv", sideways))
    for rows in (slice(14), slice(14, None), slice(9, 19)):  # Parts of digits are wide too.
        np.save("part.npy", DIGITS * np.isin(range(28), range(28)[rows])[:, None])
        assert len(read("part.npy")) == 1000


@pytest.mark.parametrize("name", ["x{x}_y{y}", "y{y}_x{x}", "col{x}row{y}", "pixel_r{y}_c{x}"])
@given(order=st.sampled_from(["rows", "columns", "sorted"]))
def test_columns_named_for_their_axes_come_out_upright(name, order):
    places = [(y, x) for y in range(28) for x in range(28)]
    columns = {name.format(x=x, y=y): DIGITS[:2, y, x] for y, x in places}
    by_column = [name.format(x=x, y=y) for x, y in places]
    chosen = {"rows": list(columns), "columns": by_column, "sorted": sorted(columns)}[order]
    pd.DataFrame(columns)[chosen].to_csv("a.csv", index=False)
    assert_holds("a.csv", None, DIGITS[:2], None)


@given(mark=st.sampled_from(", ;\t"), header=st.booleans(), index=st.booleans())
def test_one_image_as_28_lines(mark, header, index):
    text = pd.DataFrame(DIGITS[0]).to_csv(sep=mark, header=header, index=index)
    assert_holds(write("a.txt", f"A five\n{text}\n".encode()), None, DIGITS[:1], None)
    with pytest.raises(InputError, match="not 28 rows"):
        read(write("a.txt", text[: text.rindex("\n", 0, -1)].encode()))


@pytest.mark.parametrize("count", [2, 4, 10])
def test_a_first_column_that_counts_up_may_be_labels_or_an_index(count):
    np.savetxt("a.csv", np.c_[range(count), DIGITS[:count].reshape(-1, 784)], "%d", ",")
    with pytest.raises(InputError, match="labels or an index"):
        read("a.csv")
    np.testing.assert_array_equal(read("a.csv", labels=False).images, DIGITS[:count])
    np.savetxt(
        "a.csv", np.c_[range(count), LABELS[:count], A[0][:count].reshape(-1, 784)], "%d", ","
    )
    assert_holds("a.csv", None, DIGITS[:count], LABELS[:count])


def test_predict_needs_no_labels(runtime, classifier):
    frame = pd.DataFrame(A[0].reshape(-1, 784)).add_prefix("pixel")
    frame.assign(label=["seven", None, 12, *A[1][3:]]).to_csv("last.csv", index=False)
    frame.insert(0, "label", ["?", None, *A[1][2:]])
    frame.to_csv("first.csv", index=False)
    np.savez("short.npz", images=A[0], labels=[1, 2])
    write("x-labels-idx1-ubyte", b"<html>")
    write_idx(Path("x-images-idx3-ubyte"), A[0])
    files = "last.csv", "first.csv", "short.npz", "x-images-idx3-ubyte"
    outcome = runtime("predict", *files, "--model", "ensemble", "--output", "o.csv")
    assert outcome.code == 0, outcome.err
    assert pd.read_csv("o.csv")["label"].tolist() == classifier.predict(A[0]).tolist() * 4


def matlab():
    savemat(file := io.BytesIO(), {"images": DIGITS[:2]})
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"% A comment\n@RELATION mnist\n@ATTRIBUTE pixel1 real\n", "ARFF"),
        (matlab(), "MATLAB"),
        (b"\x89HDF\r\n\x1a\n" + bytes(100), "HDF5"),
        (b"5 153:3 154:18 155:18\n", "libsvm"),
        (b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19.", "torch"),
        *((pickle.dumps((DIGITS[:1], LABELS[:1]), number), "pickle") for number in (0, 1, 2, 5)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named_with_the_way_to_convert_them(content, name):
    for packed in (content, gzip.compress(content)):
        with pytest.raises(InputError, match=rf"is an? {name}.*numpy\.savez"):
            read(write("data", packed))
    with pytest.raises(InputError, match="is a torch file"):
        read(zipped("a.pt", {"a/data.pkl": b"", "a/version": b"3"}))


@posix_only
def test_links_and_pipes_in_a_folder_neither_repeat_nor_hang():
    write("set/a/1.png", png(DIGITS[0]))
    write("set/b/1.png", png(DIGITS[1]))
    Path("set/a/to b").symlink_to("../b")
    Path("set/b/to a").symlink_to("../a")
    Path("set/b/up").symlink_to("../..")
    os.mkfifo("set/pipe.png")
    examples = read("set")
    assert examples.files == ("set/a/1.png", "set/b/1.png")
    with open_source("set") as source:
        assert len(source.unread) == 4
    Path("set/loop.png").symlink_to("loop.png")
    with pytest.raises(InputError, match=r"loop\.png: Too many levels"):
        read("set")


def npy_header(**fields):
    header = {"descr": "|u1", "fortran_order": False, **fields}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def test_what_claims_too_much_is_refused_before_it_is_unpacked():
    images, padding = npy_header(shape=(1, 784)) + bytes(784), bytes(30_000_000)
    write("header.npy", gzip.compress(b"\x93NUMPY\x02\0\xff\xff\xff\xff" + padding, 1))
    labels = {
        "many": npy_header(shape=(10**9,)),
        "long": npy_header(shape=(1,), descr="<U99999999"),
    }
    for name, header in labels.items():
        zipped(f"{name}.npz", {"images.npy": images, "labels.npy": header + padding})
    write("lines.csv", gzip.compress(b"0," * 783 + b"9" + b"\n" * 30_000_000, 1))
    causes = {"header.npy": "overlong", "many.npz": "1 images but", "long.npz": "too large"}
    tracemalloc.start()
    for file, cause in {**causes, "lines.csv": "empty lines"}.items():
        with pytest.raises(InputError, match=cause):
            read(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 28e6


def test_the_limit_counts_all_that_is_unpacked(monkeypatch):
    table = Path(write_kaggle("a.csv", *A)).read_bytes()
    monkeypatch.setattr(limits, "MAX_BYTES", 3 * len(table))
    packed = gzip.compress(table)
    assert len(read(zipped("two.zip", {"a.csv.gz": packed, "b.csv.gz": packed}))) == 40
    for source in (
        write("padded.csv.gz", gzip.compress(table + b"# a comment\n" * len(table))),
        zipped("four.zip", {f"{name}.csv.gz": packed for name in "abcd"}),
    ):
        with pytest.raises(InputError, match="over the limit"):
            read(source)


def test_reading_pictures_in_threads_leaves_the_hosts_warnings_alone(monkeypatch):
    write("a.png", png(DIGITS[0]))
    read("a.png")
    monkeypatch.setattr(warnings, "catch_warnings", None)
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(len, pool.map(read, ["a.png"] * 20))) == 20
    monkeypatch.undo()
    assert warnings.filters == before


def test_wide_marks_off_centre_are_not_digits_on_their_side():
    bases = np.zeros((10, 28, 28), np.uint8)
    bases[:, 20:23, 3:25] = 255
    np.save("bases.npy", bases)
    assert_holds("bases.npy", None, bases, None)


def test_files_of_different_origins_have_none_together():
    Path("set").mkdir()
    np.savez("set/a.npz", images=A[0], origin="mnist-train")
    np.savez("set/b.npz", images=B[0], origin="user")
    assert (read("set/a.npz").origin, read("set").origin) == ("mnist-train", None)
