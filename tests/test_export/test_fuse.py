import shutil

import numpy as np
import onnx
import pytest

from runtime import Classifier
from runtime.sessions import import_onnxruntime
from support import ENSEMBLE, assert_golden, contents


def test_the_fused_graph_needs_no_code_of_ours(export, tmp_path):
    assert export("fuse", "ensemble", "--out", "fused").code == 0
    assert set(contents(tmp_path / "fused")) == {"manifest.json", "model.onnx", "seen.bin"}
    model = onnx.load("fused/model.onnx")
    assert ([opset.version for opset in model.opset_import], model.ir_version) == ([18], 8)
    session = import_onnxruntime().InferenceSession("fused/model.onnx")
    assert_golden("ensemble", lambda x: session.run(["scores", "probabilities"], {"images": x}))


def test_the_fused_bundle_is_the_same_model(export, classifier, masks, tmp_path):
    export("fuse", ENSEMBLE, "--out", "fused")
    export("fuse", "ensemble", "--out", "again")
    assert contents(tmp_path / "fused") == contents(tmp_path / "again")
    fused, original = Classifier("fused"), classifier.bundle
    for key in ("kind", "members", "recipe", "learned_from", "measured", "seen"):
        assert fused.bundle.manifest[key] == original.manifest[key]
    assert fused.bundle.manifest["fused_from"] == original.fingerprint
    for member, share in classifier.explain(masks).items():
        np.testing.assert_allclose(fused.explain(masks)[member], share, atol=1e-4)


def test_a_wrong_graph_is_not_published(export, tmp_path, monkeypatch):
    from export.publishing import fused

    wire = fused.join_graphs

    def miswire(graphs):
        model = wire(graphs)
        next(node for node in model.graph.node if node.op_type == "Sqrt").op_type = "Abs"
        return model

    monkeypatch.setattr(fused, "join_graphs", miswire)
    outcome = export("fuse", "ensemble", "--out", "fused")
    assert (outcome.code, (tmp_path / "fused").exists()) == (1, False)
    assert "disagrees with ensemble" in outcome.err


@pytest.mark.parametrize(
    ("bundle", "out", "cause"),
    [
        ("mine", "./mine/", "another command made"),
        ("points", "mine", "another command made"),
        ("mine", "one.onnx", "names a folder"),
        ("mine", ".", "is not a bundle"),
        ("absent", "fused", "neither a bundle's folder nor a shipped model"),
    ],
)
def test_unusable_arguments_get_one_line_and_lose_nothing(export, tmp_path, bundle, out, cause):
    mine = shutil.copytree(ENSEMBLE, tmp_path / "mine")
    export("fuse", bundle, "--out", out).assert_refused(cause)
    assert contents(mine) == contents(ENSEMBLE)
