"""Runs the very lines that docs/engines.md gives for each engine."""

import shutil

import pytest

from number_support import assert_golden_numbers
from support import ROOT, assert_golden, code_blocks

EXAMPLES = code_blocks(ROOT / "docs" / "engines.md", "python")
ENGINES = ["onnxruntime", "openvino", "cv2"]


def example_for(engine, bundle):
    [example] = [
        block for block in EXAMPLES if f"import {engine}\n" in block and f'"{bundle}/' in block
    ]
    return example


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_matches_the_golden_file(engine, model, tmp_path, monkeypatch):
    pytest.importorskip(engine)
    name, graph = model
    shutil.copytree(graph.parent, tmp_path / "fused")
    monkeypatch.chdir(tmp_path)
    example = example_for(engine, "fused")

    def run(images):
        names = {"images": images}
        exec(example, names)
        return names["scores"], names["probabilities"]

    assert_golden(name, run)


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_reads_numbers_as_number_reader_does(engine, fused_numbers, monkeypatch):
    pytest.importorskip(engine)
    monkeypatch.chdir(fused_numbers.parent)
    # Loading is slow, so only the lines after the last blank one run for each picture.
    loading, _, reading = example_for(engine, "reader").rpartition("\n\n")
    exec(loading, names := {})

    def run(pixels):
        exec(reading, names, outputs := {"pixels": pixels})
        return [outputs[name] for name in ("codes", "confidence", "status", "box")]

    assert_golden_numbers(run)
