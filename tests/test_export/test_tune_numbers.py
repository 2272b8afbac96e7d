"""`tune-numbers`: what it learns, what it holds out, and what it says of the result."""

import csv
import json
import shutil
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx.numpy_helper import from_array, to_array
from PIL import Image, ImageOps

import export
from export.data.scenes import Rng
from export.models.numbers.tuning import training_loop
from export.models.numbers.tuning.cells import load_cells, split_cells
from export.models.numbers.tuning.scoring import find_threshold
from export.models.numbers.tuning.weights import load_reader, with_weights
from export.publishing import make_bundle, publish
from runtime import InputError, NumberReader
from runtime.contract import Content
from runtime.geometry import Box, line_window
from runtime.number_engine import shipped_engine
from runtime.sessions import CPU, open_session
from support import contents, encoded, printed

SHIPPED = NumberReader()


@pytest.fixture(scope="module", autouse=True)
def one_scene_generator():
    """Making it takes longer than these short runs do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training_loop, "_scene_generator", cache(training_loop._scene_generator))
        yield


def cell(value, rng):
    """In a hand that the shipped model cannot read: it writes # for 4."""
    if not value:
        return Image.fromarray(rng.integers(245, 256, (36, 60), np.uint8))
    return printed(value.replace("4", "#"), int(rng.integers(18, 30)), int(rng.integers(5, 12)))


def some_values(count, rng):
    return [rng.choice(["4{}", "{}4", "{}.4"]).format(n) for n in rng.permutation(999)[:count]]


def write_cells(folder, values, seed=0):
    rng = np.random.default_rng(seed)
    for number, value in enumerate(values):
        Path(folder, value or "blank").mkdir(parents=True, exist_ok=True)
        cell(value, rng).save(Path(folder, value or "blank", f"{number}.png"))
    return Path(folder)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """A folder with `cells`, and the bundle `mine` that is tuned on them."""
    folder = tmp_path_factory.mktemp("tuned")
    write_cells(folder / "cells", some_values(150, np.random.default_rng(0)) + [""] * 10)
    export.tune_numbers(folder / "cells", out=folder / "mine", epochs=10)
    return folder


def accuracy(reader, pictures, values):
    return np.mean([r.text == v for r, v in zip(reader.read(pictures), values, strict=True)])


def test_it_learns_a_new_glyph_and_keeps_the_old_ones(tuned):
    rng, reader = np.random.default_rng(1), NumberReader(tuned / "mine")
    values = some_values(60, rng)
    pictures = [cell(value, rng) for value in values]
    assert accuracy(SHIPPED, pictures, values) < 0.3
    assert accuracy(reader, pictures, values) > 0.9
    others = ["-17", "3,25", "4", "860912", "47"]
    assert accuracy(reader, list(map(printed, others)), others) == 1
    assert reader.read(cell("", rng))[0].status == "blank"
    # It has just learned that one sign is a digit, so it refuses fewer words, but is sure of none.
    words = reader.read([printed(word) for word in ("Total", "Name", "none", "Date", "12kg")])
    assert max(each.confidence for each in words) < 0.9


def test_the_manifest_has_the_origin_and_the_scores_that_evaluate_gives(tuned, tenpixels):
    manifest = NumberReader(tuned / "mine").bundle.manifest
    assert manifest["tuned_from"] == SHIPPED.bundle.fingerprint
    assert str(tuned) not in manifest.text
    trained_on, held_out = split_cells(load_cells(tuned / "cells", None)[0])
    assert manifest["learned_from"]["cells_1"]["images"] == len(trained_on)
    with Path("held-out.csv").open("w", newline="") as table:
        csv.writer(table).writerows((each.name, each.value) for each in held_out)
    for when, model in [("before", "numbers"), ("after", tuned / "mine")]:
        report = json.loads(tenpixels("evaluate", "held-out.csv", "--model", model, "--json").out)
        recorded = manifest["measured"][when]["all"]
        assert recorded["images"] == report["images"] > 15
        assert recorded["accuracy"] == pytest.approx(report["accuracy"], abs=1e-4)
    assert not manifest["measured"]["is_worse"]


def test_the_command_skips_what_is_bad_and_warns_of_too_few_cells(tuned, tenpixels):
    shutil.copytree(tuned / "cells", "cells")
    for folder in ("twelve", "1" * 21, "7", "8"):
        Path("cells", folder).mkdir()
        printed("7").save(f"cells/{folder}/odd.png")
    Path("cells/7/broken.png").write_bytes(encoded(printed("77"))[:60])
    outcome = tenpixels(
        "tune-numbers", "cells", "--out", "again", "--model", tuned / "mine", "--epochs", 1
    )
    skipped = [
        Path(line.split()[1]).parent.name
        for line in outcome.err.splitlines()
        if line.startswith("Skipped")
    ]
    assert (outcome.code, sorted(skipped)) == (1, ["1" * 21, "7", "7", "8", "twelve"])
    assert "Too few cells to tell" in outcome.err
    assert "too few to show 99%" in outcome.out

    first, second = NumberReader(tuned / "mine").bundle, NumberReader("again").bundle.manifest
    assert f"above {second['measured']['after']['sure']['threshold']:.4f}" in outcome.out
    assert second["tuned_from"] == first.fingerprint
    assert second["measured"]["before"] == first.manifest["measured"]["after"]
    assert second["learned_from"].keys() >= {"cells_1", "cells_2"}
    printed("#7").save("new.png")
    assert " 47 " in tenpixels("read", "new.png", "--model", "again").out


def test_a_half_typed_sheet_is_refused_and_a_footer_is_skipped(tenpixels):
    rows = ["file;value"]
    for value in range(10, 22):
        printed(str(value)).save(f"{value}.png")
        rows.append(f"{value}.png;{value if value < 16 else ''}")
    Path("half.csv").write_text("\n".join([*rows, "Total;75"]))
    outcome = tenpixels("tune-numbers", "half.csv", "--out", "mine")
    assert outcome.code == 2
    assert "line 14: 'Total' is not the name of a picture" in outcome.err
    assert "6 of the 6 cells with no value clearly show a number, such as 16.png" in outcome.err
    assert not Path("mine").exists()


def test_a_worse_result_is_a_warning_and_a_finding(tenpixels):
    for value in range(100, 160):
        printed(str(value), 20, 6).save(f"{value}.png")
    Path("cells.csv").write_text("".join(f"{n}.png,{n}\n" for n in range(100, 160)))
    trained_on, held_out = split_cells(load_cells("cells.csv", None)[0])
    rows = [f"{each.name},{each.value}\n" for each in held_out]
    Path("cells.csv").write_text("".join(rows + [f"{each.name},7\n" for each in trained_on]))
    outcome = tenpixels("tune-numbers", "cells.csv", "--out", "mine", "--epochs", 12)
    assert (outcome.code, "worse than before" in outcome.err) == (1, True)
    assert NumberReader("mine").bundle.manifest["measured"]["is_worse"]


def test_a_zip_gives_the_same_bytes_as_its_folder(tmp_path):
    folder = write_cells(tmp_path / "cells", some_values(12, np.random.default_rng(0)))
    with zipfile.ZipFile(tmp_path / "cells.zip", "w") as packed:
        for path in sorted(folder.glob("*/*"), reverse=True):
            packed.write(path, path.relative_to(folder))
    state = torch.get_rng_state()
    first, zipped = (
        export.tune_numbers(each, epochs=1).bundle for each in (folder, packed.filename)
    )
    assert (first.graphs, first.manifest.text) == (zipped.graphs, zipped.manifest.text)
    assert first.fingerprint != SHIPPED.bundle.fingerprint
    assert torch.equal(state, torch.get_rng_state())


def test_copies_of_a_training_cell_are_not_scored(tmp_path):
    values = some_values(60, np.random.default_rng(0))
    folder = write_cells(tmp_path, values)
    _, held_out_at_first = split_cells(load_cells(folder, None)[0])
    for path in list(folder.glob("*/*")):
        picture = Image.open(path)
        shutil.copy(path, path.with_name("same.png"))
        picture.save(path.with_name("lossy.jpg"), quality=85)
        ImageOps.scale(picture, 1.5).save(path.with_name("larger.png"))
    cells, skipped = load_cells(folder, None)
    assert (len(cells), skipped) == (3 * len(values), 0)
    trained_on, held_out = split_cells(cells)
    assert not {each.value for each in held_out} & {each.value for each in trained_on}
    assert len(held_out_at_first) > 5
    assert not {each.checksum for each in held_out_at_first} & {
        each.checksum for each in trained_on
    }


def test_a_bad_value_in_a_table_is_named_by_its_line(command, caplog):
    for name in "abc":
        printed(str(ord(name))).save(f"{name}.png")
    Path("cells.csv").write_text("file,value\na.png,97\nb.png,n/a\nc.png,\nd.png,5\n")
    cells, skipped = load_cells("cells.csv", None)
    assert (sorted(each.value for each in cells), skipped) == (["", "97"], 2)
    assert caplog.messages == [
        "Skipped cells.csv: line 3: 'n/a' is not a number or a blank",
        "Skipped d.png: no such file",
    ]


def test_what_each_cell_teaches(command, caplog):
    pictures = {
        "7.0": printed("7"),  # As a table of floats saves it.
        "8.0": printed("8.0"),
        "blank": printed("x5"),  # Crossed out, say.
        "123": printed("123", 600, 400),
        "9": Image.new("L", (60, 40), 255),
    }
    for value, picture in pictures.items():
        Path("cells", value).mkdir(parents=True)
        picture.save(f"cells/{value}/a.png")
    scenes = {
        each.text: each
        for each in training_loop.as_scenes(load_cells("cells", None)[0], shipped_engine())
    }
    assert scenes.keys() == {"7", "8.0", "", "123"}
    assert scenes[""].content == Content.BLANK
    assert "no writing is found" in caplog.text
    large, rng = scenes["123"], Rng(0)
    assert large.size <= 49
    [(left, top, right, bottom)] = large.boxes
    rows, columns = np.nonzero(large.pixels < 128)
    ink = columns.min(), rows.min(), columns.max(), rows.max()
    assert (left, top, right, bottom) == pytest.approx(ink, abs=10)
    warped = [training_loop.augment(large, rng).pixels for _ in range(30)]
    assert len({each.tobytes() for each in warped}) == 30
    window = [round(edge) for edge in line_window(Box(*large.boxes[0]))]
    for pixels in warped:  # The ink stays where the reader looks.
        is_ink = pixels < 128
        assert is_ink[window[1] : window[3], window[0] : window[2]].sum() > 0.9 * is_ink.sum()


@pytest.mark.parametrize("temperature", [0.5, 1.3])
def test_the_torch_reader_has_the_graphs_logits_at_any_temperature(temperature):
    model = onnx.load_from_string(SHIPPED.bundle.graphs["reader.onnx"])
    divisors = {node.input[1] for node in model.graph.node if node.op_type == "Div"}
    for tensor in model.graph.initializer:
        if tensor.name in divisors:
            tensor.CopyFrom(from_array(np.full_like(to_array(tensor), temperature), tensor.name))
    graph = model.SerializeToString()
    lines = np.random.default_rng(0).standard_normal((3, 1, 32, 80), np.float32)
    reader = load_reader(graph).requires_grad_(False)
    for each, divisor in [(graph, temperature), (with_weights(graph, reader), 1)]:
        outputs = open_session("reader", each, {CPU: {}}).run(None, {"line": lines})
        for actual, logits in zip(outputs, reader(torch.from_numpy(lines)), strict=True):
            np.testing.assert_allclose(actual, (logits / divisor).softmax(-1), atol=1e-4)


@pytest.mark.parametrize(
    ("count", "wrong", "accepted"),
    [
        (50, [], 50),
        (50, [0], 0),
        (50, [20], 20),
        (400, [10, 150], 400),
        (250, [10, 150], 10),
        (250, [10, 220], 220),
    ],
)
def test_the_threshold_allows_one_mistake_fewer_than_one_percent(count, wrong, accepted):
    confidences, hits = 0.9995 - np.arange(count) / 1000, np.ones(count, bool)
    hits[wrong] = False
    threshold = find_threshold(confidences, hits)
    assert (0 if threshold is None else np.sum(confidences > threshold)) == accepted


def test_a_mistake_that_ties_with_right_readings_is_not_accepted():
    assert find_threshold(np.array([1.0, 1.0, 0.5]), np.array([True, False, True])) is None


@pytest.mark.parametrize("count", [300, 1500])
def test_the_threshold_holds_on_new_cells(count):
    """The confidences are calibrated, so their mean above a threshold is the true precision."""
    rng = np.random.default_rng(0)
    population, precisions = 1 - rng.beta(0.25, 4, 50_000), []
    for _ in range(200):
        confidences = rng.choice(population, count)
        threshold = find_threshold(confidences, rng.random(count) < confidences)
        precisions.append(population[population > threshold].mean())
    assert 0.989 < np.mean(precisions) < 0.996


def test_unusable_arguments_are_refused_and_nothing_is_lost(tuned, tenpixels):
    def tune(cells, out, *options):
        return tenpixels("tune-numbers", cells, "--out", out, *options)

    publish(SHIPPED.bundle, "trained")
    before = contents(Path("trained")), contents(tuned / "mine")
    tune(tuned / "cells", "trained").assert_refused("another command made")
    tune(tuned / "cells", tuned / "mine", "--model", tuned / "mine").assert_refused("starts from")
    assert before == (contents(Path("trained")), contents(tuned / "mine"))
    tune(tuned / "cells", "new", "--model", "digits").assert_refused("cannot read numbers")
    renamed = {
        name.replace("reader", "other"): graph for name, graph in SHIPPED.bundle.graphs.items()
    }
    publish(make_bundle("odd", renamed, [], SHIPPED.bundle.manifest), "odd")
    tune(tuned / "cells", "new", "--model", "odd").assert_refused("other layers")
    tune("missing", "new").assert_refused("missing")
    tune(write_cells("blanks", [""] * 8), "new").assert_refused("no cell with a number")
    Path("names.csv").write_text("a.png,Ann\n")
    tune("names.csv", "new").assert_refused("no usable cell")
    assert not Path("new").exists()
    with pytest.raises(InputError, match="must be the path"):
        export.tune_numbers([printed("1")])
