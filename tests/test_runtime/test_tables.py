import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime import InputError
from runtime.readers import read
from support import whole_digits, write_kaggle

DIGITS, LABELS = whole_digits()
HEADERS = {
    "kaggle": [f"pixel{index}" for index in range(784)],
    "upper": [f"Pixel {index + 1}" for index in range(784)],
    "grid": [f"{row + 1}x{column + 1}" for row in range(28) for column in range(28)],
    "numbered": list(range(784)),
    "none": None,
}


@pytest.mark.parametrize("header", HEADERS)
@given(
    label=st.sampled_from(["first", "last", None]),
    index=st.booleans(),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", ",,"]),
    divisor=st.sampled_from([1, 255]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Ziffern für 2026\n", "MNIST, a sample{pad}\n{pad}\n", "sep=;\n"]),
    gap=st.sampled_from(["", "\n", "{pad}\n"]),
    quoting=st.sampled_from([0, 1]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path, header, label, index, marks, divisor, encoding, ending, title, gap, quoting
):
    pixels = DIGITS[:4].reshape(-1, 784) / divisor if divisor > 1 else DIGITS[:4].reshape(-1, 784)
    frame = pd.DataFrame(pixels, columns=HEADERS[header])
    frame.index += 8  # From 0, it could not be told from labels.
    if label:
        frame.insert(0 if label == "first" else 784, "Label", LABELS[:4])
    options = {"sep": marks[0], "decimal": marks[1], "quoting": quoting, "lineterminator": "\n"}
    *lines, last = frame.to_csv(header=header != "none", index=index, **options).splitlines(True)
    text = "".join([title, *lines, gap, last, gap]).replace("{pad}", marks[0] * 785)
    (tmp_path / "a.csv").write_text(text, encoding, newline=ending)
    examples = read(tmp_path / "a.csv")
    np.testing.assert_allclose(examples.images.reshape(-1, 784), pixels, rtol=1e-6)
    np.testing.assert_equal(examples.labels, LABELS[:4] if label else None)


def test_numpys_default_text_and_a_header_numbered_to_784(tmp_path):
    table = np.column_stack([LABELS[:4], DIGITS[:4].reshape(-1, 784)])
    np.savetxt(tmp_path / "a.txt", table)
    pd.DataFrame(table).to_csv(tmp_path / "b.csv")
    np.savetxt(tmp_path / "c.txt", table, header=" ".join(["label", *HEADERS["kaggle"]]))
    for name in ("a.txt", "b.csv", "c.txt"):
        np.testing.assert_array_equal(read(tmp_path / name).images, DIGITS[:4])
        np.testing.assert_array_equal(read(tmp_path / name).labels, LABELS[:4])


def test_columns_are_found_by_name_in_any_order_among_others(tmp_path):
    frame = pd.read_csv(write_kaggle(tmp_path / "a.csv", DIGITS[:3], LABELS[:3]))
    frame.copy().assign(notes=["smudged, a bit", "", "fine"]).sort_index(axis=1).to_csv(
        tmp_path / "a.csv"
    )
    np.testing.assert_array_equal(read(tmp_path / "a.csv").images, DIGITS[:3])
    np.testing.assert_array_equal(read(tmp_path / "a.csv").labels, LABELS[:3])


@pytest.mark.parametrize("position", [0, 784])
def test_a_headerless_file_that_starts_with_many_zeros(tmp_path, position):
    rows = [1] * 2000 + [0]
    table = np.insert(DIGITS[rows].reshape(-1, 784), position, LABELS[rows], axis=1)
    np.savetxt(tmp_path / "a.csv", table, "%d", ",")
    np.testing.assert_array_equal(read(tmp_path / "a.csv").images, DIGITS[rows])
    np.savetxt(tmp_path / "a.csv", table[:5], "%d", ",")
    with pytest.raises(InputError, match="add a header"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda line: line[:-2], r"row 1500 \(line 1502\): has 784 values, not 785"),
        (lambda line: line + ",0", r"row 1500 \(line 1502\): has 786 values, not 785"),
        (lambda line: line.replace(",0,", ",,", 1), "row 1500 .*column 2 is empty"),
        (lambda line: line.replace(",0,", ",n/a,", 1), "row 1500 .*column 2 holds 'n/a'"),
        (lambda line: "#N/A" + line[1:], "row 1500: the label #N/A is not a digit"),
        (lambda line: "12" + line[1:], "row 1500: the label 12 is not a digit"),
    ],
)
def test_a_bad_row_is_named(tmp_path, spoil, cause):
    path = write_kaggle(tmp_path / "a.csv", np.tile(DIGITS, (2, 1, 1)), np.tile(LABELS, 2))
    lines = path.read_text().splitlines()
    lines[1501] = spoil(lines[1501])
    path.write_text("\n".join(lines))
    with pytest.raises(InputError, match=cause):
        read(path)


def test_a_short_first_row_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "a.csv").write_text("7,0,0\n" + ",".join(["1"] * 785))
    with pytest.raises(InputError, match="line 1: has 3 columns"):
        read(tmp_path / "a.csv")


def test_a_label_is_not_taken_for_a_missing_pixel(tmp_path):
    table = np.column_stack([LABELS[:4], DIGITS[:4].reshape(-1, 784)[:, :-1]])
    np.savetxt(tmp_path / "a.csv", table, "%d", ",")
    with pytest.raises(InputError, match="only 783 pixel columns"):
        read(tmp_path / "a.csv")


def test_an_image_that_pandas_took_for_a_header_is_refused(tmp_path):
    np.savetxt(tmp_path / "a.csv", DIGITS[:3].reshape(-1, 784), "%d", ",")
    pd.read_csv(tmp_path / "a.csv").to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="header=None"):
        read(tmp_path / "a.csv")


def test_values_past_a_byte_are_not_wrapped(tmp_path):
    images = DIGITS[:2].astype(int) * 257
    np.testing.assert_array_equal(read(write_kaggle(tmp_path / "a.csv", images)).images, images)
