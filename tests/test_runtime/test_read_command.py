"""`tenpixels read`, and `evaluate` with a model that reads numbers."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from runtime import NumberReader, Reading
from runtime.readers import stream_cells
from runtime.scoring import is_right
from support import SOURCE, printed

NUMBERS = "--model", "numbers"
CELLS = {
    "7/a.png": "7",
    "250/b.png": "250",
    "-3,5/c.png": "-3.5",
    "blank/d.png": " ",
    "99/e.png": "68",
    "12/f.png": "12 kg",
}


@pytest.fixture
def cells(runtime):
    for name, text in CELLS.items():
        Path("cells", name).parent.mkdir(parents=True)
        printed(text).save(f"cells/{name}")


def test_every_picture_gets_a_row_in_order(runtime, cells):
    names = [f"cells/{name}" for name in CELLS]
    names.insert(2, "absent.png")
    outcome = runtime("read", *names, "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert [row["source"] for row in rows] == names
    assert [row["text"] for row in rows] == ["7", "250", "", "-3.5", "", "68", ""]
    assert [row["status"][0] for row in rows] == list("oouobou")
    [expected] = NumberReader().read(names[0])
    assert tuple(int(rows[0][side]) for side in ("left", "top", "right", "bottom")) == expected.box
    assert float(rows[0]["confidence"]) == pytest.approx(expected.confidence, abs=1e-5)
    assert outcome.code == 1
    for words in ("Model: numbers (", "absent.png: no such file", "f.png: shows letters"):
        assert words in outcome.err


def test_a_folder_and_its_zip_give_the_same_with_a_plot(runtime, cells):
    shutil.make_archive("cells", "zip", "cells")
    found = []
    for source in ("cells", "cells.zip"):
        runtime("read", source, "--output", "out.jsonl", "--plot", f"{source}.png", "--threads", 2)
        records = map(json.loads, Path("out.jsonl").read_text().splitlines())
        found.append({Path(record["source"]).name: record["text"] for record in records})
        colours = {
            colour for _, colour in Image.open(f"{source}.png").convert("RGB").getcolors(10**6)
        }
        assert (0x25, 0x63, 0xC9) in colours  # The boxes.
    assert found[0] == found[1]
    assert (len(found[0]), found[0]["b.png"]) == (6, "250")


def test_the_table_the_length_and_the_exit_codes(runtime, cells):
    outcome = runtime("read", "cells/250", "cells/blank", "--length", 3)
    assert outcome.code == 0
    assert [line.split()[0] for line in outcome.out.splitlines()[3:]] == ["250", "(blank)"]
    outcome = runtime("read", "cells/250", "--length", 2)
    assert (outcome.code, "shows 3 digits, not 2" in outcome.err) == (1, True)
    runtime("read", "absent.png", "--output", "out.csv").assert_refused("no such file")
    assert not Path("out.csv").exists()
    runtime("read", SOURCE / "val.npz").assert_refused("holds arrays", "predict")
    runtime("read", "cells", "--output", "cells/7/a.png").assert_refused("is an input")
    runtime("read", "cells", "--model", "digits").assert_refused("cannot read numbers")
    runtime("predict", "cells", *NUMBERS).assert_refused("`read`")


def test_a_name_stays_text_in_a_spreadsheet(runtime):
    printed("-12").save("=1+1.png")
    assert (
        runtime("read", "=1+1.png", "--format", "csv")
        .out.splitlines()[1]
        .startswith("'=1+1.png,-12,")
    )


def test_evaluate_counts_a_refusal_as_a_miss_and_a_damaged_file_apart(runtime, cells):
    Path("cells/7/cut.png").write_bytes(b"\x89PNG")
    outcome = runtime("evaluate", "cells", *NUMBERS, "--json", "--plot", "mistakes.png")
    report = json.loads(outcome.out)
    assert (outcome.code, report["images"], report["unusable"], report["unanswered"]) == (
        1,
        6,
        1,
        1,
    )
    assert (report["accuracy"], report["exact_accuracy"]) == (4 / 6, 3 / 6)
    assert report["kinds"]["whole numbers"] == {"images": 3, "accuracy": 1 / 3}
    assert [(each["value"], each["text"]) for each in report["mistakes"]] == [
        ("99", "68"),
        ("12", ""),
    ]
    assert Image.open("mistakes.png").width > 300
    assert "99 read as 68" in runtime("evaluate", "cells", *NUMBERS).out


def test_predict_and_evaluate_agree_with_the_classifier_on_drawings(runtime):
    from runtime import Classifier

    Path("set/3").mkdir(parents=True)
    printed("3", 9, 2).save("set/3/a.png")
    printed("31").save("set/3/b.png")
    record = json.loads(runtime("predict", "set", "--format", "jsonl").out)
    assert record["probabilities"] == pytest.approx(
        Classifier().predict_proba("set/3/a.png")[0], abs=1e-5
    )
    outcome = runtime("evaluate", "set", "--json", "--plot", "report.png")
    report = json.loads(outcome.out)
    assert (outcome.code, report["accuracy"], report["unanswered"], report["digits"][3]) == (
        0,
        0.5,
        1,
        0.5,
    )
    Path("set/3/a.png").unlink()
    assert " 0.00%" in runtime("evaluate", "set", "--plot", "report.png").out


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("12.428-", "12428", True),
        ("1,5", "1.5", True),
        ("7", "7.0", True),
        (".7", "7", False),
        ("70", "7.0", False),
        ("15", "1.5", False),
        ("-15", "15", False),
        ("15", "-15", False),
        ("07", "7", False),
        ("", "", False),
    ],
)
def test_what_counts_as_right(text, value, expected):
    assert is_right(Reading(text, 0.0, "ok" if text else "unusable"), value) == expected


@given(
    values=st.lists(st.sampled_from(["7", "007", "12,5", "-3.25", ""]), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    header=st.sampled_from([None, ("file", "value"), ("Image Path", "LABEL")]),
    layout=st.sampled_from([(0, 1), (1, 0), (2, 0, 1)]),
    title=st.sampled_from(["", "Cells of March\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_table_of_cells_as_people_save_it(
    tmp_path, values, delimiter, header, layout, title, encoding
):
    values = [*values, "1"]
    rows = [(f"scans\\page {row}.PNG", value, row) for row, value in enumerate(values)]
    rows[:0] = [(*header, "")] if header else []
    layout = layout if header else layout[-2:]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [row[column] for column in layout] for row in rows
    )
    (tmp_path / "cells.csv").write_bytes(f"{title}{text.getvalue()}\n".encode(encoding))
    [cells] = stream_cells(tmp_path / "cells.csv")
    assert cells.values == values
    assert cells.files[0].path == str(tmp_path / "scans" / "page 0.PNG")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("file,value\na.png,12,5\n", "line 2: has 3 cells"),
        ("a.png,7\nb.png,12,5\n", "line 2: has 3 cells"),
        ("file,value\na.png,twelve\n", "line 2: 'twelve' is not a number"),
        ("file,page,total\na.png,1,2\n", "several columns"),
        ("file,value\na.png,1\nsum,1\n", "line 3: 'sum' is not the name of a picture"),
        ("a.png,\nb.png,\n", "has no values"),
        ("a.png\nb.png\n", "has no row with a picture's name and a value"),
    ],
)
def test_a_table_in_doubt_is_refused(runtime, table, cause):
    Path("cells.csv").write_text(table)
    runtime("evaluate", "cells.csv", *NUMBERS).assert_refused("cells.csv", cause)


def test_values_as_a_spreadsheet_spells_them(tmp_path):
    table = "a.png;'007\nb.png;12 500\nc.png;\N{MINUS SIGN}3\nd.png;Blank\ne.png\n"
    (tmp_path / "cells.csv").write_text(table, "utf-8")
    [cells] = stream_cells(tmp_path / "cells.csv")
    assert cells.values == ["007", "12500", "-3", "", ""]


def test_a_folder_that_names_no_value_is_refused(runtime, cells):
    shutil.move("cells/7", "cells/seven")
    runtime("evaluate", "cells", *NUMBERS).assert_refused("a.png", "not named a number")
