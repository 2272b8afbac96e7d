"""Arrays, IDX and Parquet, and what holds for every reader."""

import gzip
import io
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from runtime import InputError
from runtime.readers import list_splits, read, stream
from support import masks_of, whole_digits, write_idx, write_kaggle, write_mnist

DIGITS, LABELS = whole_digits()
KAGGLE_NAMES = [f"pixel{index}" for index in range(784)]


def png(image):
    Image.fromarray(image).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def save_npz(folder, images, labels):
    np.savez_compressed(folder / "a.npz", images=images[:, None], labels=labels, originals=images)
    return folder / "a.npz"


def save_column_order(folder, images, labels):
    np.savez(folder / "a.npz", X=np.asfortranarray(images.astype(">f4")), y=np.eye(10)[labels])
    return folder / "a.npz"


def save_idx(folder, images, labels):
    write_idx(folder / "sparsemnist-labels.idx1-ubyte", labels)
    return write_idx(
        folder / "sparsemnist-images-idx3-ubyte.gz", images
    )  # Neither gzip nor EMNIST.


def save_emnist(folder, images, labels):
    write_idx(folder / "emnist-digits-test-labels-idx1-ubyte", labels)
    path = write_idx(folder / "emnist-digits-test-images-idx3-ubyte", images.swapaxes(1, 2))
    path.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    return path


def save_csv(folder, images, labels):
    return write_kaggle(folder / "a.csv", images, labels)


def save_gzipped_csv(folder, images, labels):
    return write_kaggle(folder / "a.csv.gz", images, labels)


def save_parquet(folder, images, labels):
    pictures = [{"bytes": png(image), "path": None} for image in images]
    pq.write_table(pa.table({"image": pictures, "label": labels}), folder / "a.parquet")
    return folder / "a.parquet"


def save_flat_parquet(folder, images, labels):
    frame = pd.DataFrame(images.reshape(-1, 784), columns=KAGGLE_NAMES).assign(label=labels)
    frame.to_parquet(folder / "a.parquet")
    return folder / "a.parquet"


def save_png(folder, images, labels):
    (folder / "a.png").write_bytes(png(images[0]))
    return folder / "a.png"


def save_npy(folder, images, labels):
    np.save(folder / "a.npy", images)
    return folder / "a.npy"


SAVERS = [
    save_npz,
    save_column_order,
    save_idx,
    save_emnist,
    save_csv,
    save_gzipped_csv,
    save_parquet,
]


@pytest.mark.parametrize("save", SAVERS)
@given(rows=st.lists(st.integers(0, 999), min_size=1, max_size=12), pixels=st.integers(1, 300))
def test_round_trip(tmp_path, save, rows, pixels):
    images = masks_of(DIGITS[rows], pixels, min_level=0 if pixels < 20 or pixels > 200 else 127)
    examples = read(save(tmp_path, images, LABELS[rows]))
    np.testing.assert_array_equal(examples.images, images)
    np.testing.assert_array_equal(examples.labels, LABELS[rows])


@pytest.mark.parametrize("save", [*SAVERS, save_flat_parquet])
def test_chunks_are_numbered_and_keep_their_labels(tmp_path, save):
    images, labels = np.tile(DIGITS, (3, 1, 1))[:2100], np.tile(LABELS, 3)[:2100]
    chunks = list(stream(save(tmp_path, images, labels)))
    assert len(chunks) > 1
    assert sum(map(len, chunks)) == 2100
    for chunk in chunks:
        rows = slice(chunk.first_row, chunk.first_row + len(chunk))
        np.testing.assert_array_equal(chunk.images, images[rows])
        np.testing.assert_array_equal(chunk.labels, labels[rows])


@pytest.mark.parametrize("save", [*SAVERS, save_png, save_npy])
@given(place=st.floats(0, 1), near_start=st.booleans(), junk=st.binary(max_size=6))
def test_a_corrupted_file_is_read_or_refused_in_one_line(tmp_path, save, place, near_start, junk):
    path = save(tmp_path, DIGITS[:3], LABELS[:3])
    content = path.read_bytes()
    cut = int(place * min(len(content), 130 if near_start else 10**9))
    path.write_bytes(content[:cut] + junk + content[cut + len(junk) :] if junk else content[:cut])
    try:
        outcome = read(path).images.shape[1:]
    except InputError as error:
        outcome = str(error)
    assert outcome == (28, 28) or outcome.startswith(f"{path}: ")


@pytest.mark.parametrize("save", [*SAVERS, save_png, save_npy])
@pytest.mark.parametrize("kept", [0.1, 0.6, 0.85])
def test_a_truncated_file_is_refused(tmp_path, save, kept):
    path = save(tmp_path, DIGITS[:3], LABELS[:3])
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"truncated|values, not 785|pixel columns|needs 784"):
        read(path)


def test_a_truncated_idx_names_the_row(tmp_path):
    path = write_idx(tmp_path / "images", DIGITS[:5])
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(InputError, match="row 3: the file is truncated"):
        read(path)


def huge_npy_header():
    header = {"descr": "|u1", "fortran_order": False, "shape": (10**9, 28, 28)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


WRONG_FILES = {
    "is empty": b"",
    "byte-swapped": b"\x03\x08\0\0\x03\0\0\0\x1c\0\0\0\x1c\0\0\0",
    "over the limit": b"\0\0\x08\x03\x7f\0\0\0\0\0\0\x1c\0\0\0\x1c",
    "limit of 4 GiB": huge_npy_header(),
    "claims 784,000,000,000 bytes": zipped("images.npy", huge_npy_header()),
    "header claims 5,000,000 rows": b"\0\0\x08\x03\0\x4c\x4b\x40\0\0\0\x1c\0\0\0\x1c",
    "32×32": b"\0\0\x08\x03\0\0\0\1\0\0\0\x20\0\0\0\x20" + bytes(1024),
    "labels file": b"\0\0\x08\x01\0\0\0\1\7",
    "web page": b"\n<!DOCTYPE HTML><title>403</title>",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
    "no arrays": zipped("xl/workbook.xml", b""),
    "none of NPZ": b"Dear diary,\ntoday I saw a seven.\n",
    "line of over": gzip.compress(b"0" * 3_000_000),
    "over 65,000,000 pixels": b"P5 9000 9000 255 ",
}


@pytest.mark.parametrize("cause", WRONG_FILES)
def test_a_wrong_file_is_refused_without_allocating_what_it_claims(tmp_path, cause):
    (tmp_path / "file").write_bytes(WRONG_FILES[cause])
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "file")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_pickled_arrays_are_never_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", images=DIGITS[:2].astype(object))
    with pytest.raises(InputError, match="pickled"):
        read(tmp_path / "a.npz")


def test_splits_are_listed_and_chosen(tmp_path):
    keras = tmp_path / "mnist.npz"
    np.savez(
        keras, x_train=DIGITS[:800], y_train=LABELS[:800], x_test=DIGITS[800:], y_test=LABELS[800:]
    )
    for source in (keras, write_mnist(tmp_path / "idx")):
        assert list_splits(source) == ["train", "test"]
        np.testing.assert_array_equal(read(source, "Test").images, DIGITS[800:])
        np.testing.assert_array_equal(read(source, "train").labels, LABELS[:800])
        with pytest.raises(InputError, match=r"several splits \(train, test\)"):
            read(source)
        with pytest.raises(InputError, match="no split named val, only train, test"):
            read(source, "val")


def test_idx_labels_of_another_length_are_refused(tmp_path):
    with pytest.raises(InputError, match="3 images but 4 labels"):
        read(save_idx(tmp_path, DIGITS[:3], LABELS[:4]))


def test_readers_leave_judging_to_the_classifier(tmp_path):
    images = np.stack([DIGITS[0] * 0, 255 - DIGITS[0]])
    np.testing.assert_array_equal(read(save_npy(tmp_path, images, None)).images, images)
