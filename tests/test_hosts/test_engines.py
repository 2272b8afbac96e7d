"""Runs the very lines that docs/engines.md gives for each engine."""

import shutil

import pytest

from support import ROOT, assert_golden, code_blocks

EXAMPLES = code_blocks(ROOT / "docs" / "engines.md", "python")


@pytest.mark.parametrize("engine", ["onnxruntime", "openvino", "cv2"])
def test_each_engine_matches_the_golden_file(engine, model, tmp_path, monkeypatch):
    pytest.importorskip(engine)
    name, graph = model
    shutil.copytree(graph.parent, tmp_path / "fused")
    monkeypatch.chdir(tmp_path)
    [example] = [block for block in EXAMPLES if f"import {engine}\n" in block]

    def run(images):
        names = {"images": images}
        exec(example, names)
        return names["scores"], names["probabilities"]

    assert_golden(name, run)
