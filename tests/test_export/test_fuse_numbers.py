"""The one graph that reads a number. test_hosts runs it in other engines."""

import itertools
from collections import Counter

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from export import fuse_numbers
from export.convert.fused_numbers import decoding, link
from export.convert.fused_numbers.scripting import types
from make_pipeline import PIPELINE
from number_support import assert_golden_numbers, golden_pictures, golden_readings
from runtime import BundleError, NumberReader
from runtime.bundle import load_shipped
from runtime.contract import CHARACTERS
from runtime.sessions import CPU, open_session
from support import contents


def runner(graph):
    session = open_session("graph", graph, {CPU: {}})
    names = [each.name for each in session.get_inputs()]
    return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))


@pytest.fixture(scope="module")
def graph():
    return fuse_numbers().graphs["model.onnx"]


@pytest.fixture(scope="module")
def interpret():
    model = decoding.interpret.to_model_proto(
        input_types=[types.FLOAT["steps", 14], types.FLOAT[5]],
        output_types=[types.FLOAT[20], types.FLOAT[1], types.INT64[1]],
    )
    run = runner(model.SerializeToString())

    def interpret(steps, contents=(1, 0, 0, 0, 0)):
        """`steps` has the probabilities of characters. CTC's blank gets the rest."""
        rows = [[step.get(character, 0) for character in CHARACTERS] for step in steps]
        table = np.float32([[1 - sum(row), *row] for row in rows])
        codes, confidence, status = run(table, np.float32(contents))
        return bytes(np.uint8(codes)).rstrip(b"\0").decode(), confidence.item(), status.item()

    return interpret


def test_the_graph_reads_as_number_reader_does(graph):
    assert_golden_numbers(runner(graph))
    assert {each["status"] for each in golden_readings().values()} >= {0, 1, 2, 3, 5}


def test_the_graph_is_standard_and_holds_each_weight_once(graph):
    model = onnx.load_from_string(graph)
    assert [(each.domain, each.version) for each in model.opset_import] == [("", 18)]
    assert len(graph) < 1.05 * sum(map(len, load_shipped("numbers").graphs.values()))


def test_the_pages_pipeline_is_todays(graph):
    """If not, run tests/make_pipeline.py."""
    linked = link(onnx.load(PIPELINE), load_shipped("numbers").graphs)
    pages, todays = runner(linked.SerializeToString()), runner(graph)
    for pixels in golden_pictures().values():
        for actual, expected in zip(pages(pixels), todays(pixels), strict=True):
            np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_the_command_writes_the_same_graph_for_other_engines_only(export, graph, tmp_path):
    assert export("fuse", "numbers", "--out", "one").code == 0
    files = contents(tmp_path / "one")
    assert (set(files), files["model.onnx"]) == ({"manifest.json", "model.onnx"}, graph)
    with pytest.raises(BundleError, match="fused for other engines"):
        NumberReader("one")
    export("fuse", "numbers", "--out", "one.onnx").assert_refused("names a folder")


def test_a_wrong_graph_is_not_published(export, graph, tmp_path, monkeypatch):
    from export.publishing import fused_numbers

    digits = np.float32(list(b"0123456789"))
    backwards = graph.replace(digits.tobytes(), digits[::-1].tobytes())
    monkeypatch.setattr(fused_numbers, "finish", lambda *_, **__: backwards)
    outcome = export("fuse", "numbers", "--out", "one")
    assert (outcome.code, (tmp_path / "one").exists()) == (1, False)
    assert "disagrees with numbers" in outcome.err


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_the_confidence_is_the_sum_over_all_paths(interpret, seed, length):
    table = np.random.default_rng(seed).dirichlet([0.5] * 5, length)
    steps = [dict(zip(["", *"17.,"], row, strict=True)) for row in table]
    chances = Counter()
    for path in itertools.product(steps[0], repeat=length):
        text = "".join(symbol for symbol, _ in itertools.groupby(path)).replace(",", ".")
        chances[text if text.strip(".") else ""] += np.prod(
            list(map(dict.get, steps, path, strict=True))
        )
    text, confidence, status = interpret(steps)
    assert confidence == pytest.approx(chances[text.replace(",", ".")], abs=1e-5)
    assert status == (0 if text else 1)


def test_a_character_that_is_spread_over_steps_is_kept(interpret):
    assert interpret([{"1": 1}, {"7": 0.4}, {"7": 0.4}]) == ("17", pytest.approx(0.64), 0)


def test_what_is_refused_leaves_no_text(interpret):
    sure = [{digit: 1} for digit in "1234567890" * 3]
    assert interpret(sure[:20]) == ("1234567890" * 2, 1, 0)
    assert interpret(sure[:21]) == ("", 0, 5)
    assert interpret(sure[:3], (0.4, 0, 0.25, 0.35, 0)) == ("", 0, 3)
    assert interpret([{"-": 1}]) == ("", 1, 1)
