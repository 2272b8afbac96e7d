import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from runtime import BundleError, Classifier, ProviderError
from support import ENSEMBLE, POINTS, python


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(ENSEMBLE, tmp_path / "ensemble")


def edit_manifest(bundle, **changes):
    path = bundle / "manifest.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def test_a_bundle_loads_by_path(classifier, bundle, masks):
    np.testing.assert_array_equal(Classifier(str(bundle)).predict(masks), classifier.predict(masks))


def test_a_changed_graph_is_refused_by_name(bundle):
    with (bundle / "head.onnx").open("r+b") as graph:
        graph.seek(20_000)
        graph.write(b"flip")
    with pytest.raises(BundleError, match=r"head\.onnx has changed"):
        Classifier(bundle)


def test_a_missing_graph_is_refused_by_name(bundle):
    (bundle / "blur_svc.onnx").unlink()
    with pytest.raises(BundleError, match=r"blur_svc\.onnx is missing"):
        Classifier(bundle)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2}, "format version 2, newer"),
        ({"graphs": []}, "not the manifest"),
        ({"graphs": [{"file": "../head.onnx", "sha256": ""}]}, "not the manifest"),
        ({"chunk_sizes": [0, 1, 1, 1]}, "not the manifest"),
        ({"chunk_sizes": [64]}, "not the manifest"),
    ],
)
def test_a_manifest_that_cannot_be_run_is_refused(bundle, changes, cause):
    edit_manifest(bundle, **changes)
    with pytest.raises(BundleError, match=cause):
        Classifier(bundle)


def test_graphs_out_of_order_are_refused(classifier, bundle):
    edit_manifest(bundle, graphs=classifier.bundle.manifest["graphs"][::-1])
    with pytest.raises(BundleError, match=r"no graph before head\.onnx"):
        Classifier(bundle)


def test_what_is_not_a_bundle_is_refused(tmp_path):
    with pytest.raises(BundleError, match=r"no readable manifest\.json"):
        Classifier(tmp_path)
    with pytest.raises(BundleError, match=r"nor a shipped model \(.*ensemble"):
        Classifier("ensembel")


def test_a_name_that_is_shipped_and_local_is_ambiguous(bundle, monkeypatch):
    edit_manifest(bundle, note="local")
    monkeypatch.chdir(bundle.parent)
    with pytest.raises(BundleError, match="ambiguous"):
        Classifier("ensemble")
    assert "note" in Classifier("./ensemble").bundle.manifest
    assert "note" in Classifier(Path("ensemble")).bundle.manifest
    assert "note" not in Classifier().bundle.manifest


def test_an_unavailable_provider_is_refused_by_name(classifier):
    assert classifier.providers == ["CPUExecutionProvider"]
    with pytest.raises(ProviderError, match="AbacusExecutionProvider is not available"):
        Classifier(providers=["AbacusExecutionProvider", "CPUExecutionProvider"])


def test_importing_prints_nothing_and_changes_nothing(tmp_path):
    program = """
import numpy, os, sys, warnings
before = dict(os.environ), list(warnings.filters), list(sys.path)
import runtime
assert before == (dict(os.environ), warnings.filters, sys.path)
assert "onnxruntime" not in sys.modules and "export" not in sys.modules
"""
    done = python("-c", program, cwd=tmp_path, env={"ORT_DISABLE_TELEMETRY": None})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(("host_choice", "seen"), [(None, "1"), ("0", "0")])
def test_telemetry_is_off_when_onnxruntime_loads_unless_the_host_chose(tmp_path, host_choice, seen):
    # A stand-in reports the setting, so that the real library never loads with telemetry on.
    (tmp_path / "onnxruntime.py").write_text(
        "import os; print(os.environ.get('ORT_DISABLE_TELEMETRY')); raise SystemExit"
    )
    program = "import runtime; runtime.Classifier()"
    done = python("-c", program, cwd=tmp_path, env={"ORT_DISABLE_TELEMETRY": host_choice})
    assert done.stdout.strip() == seen


def test_a_manifest_cannot_be_changed(classifier):
    manifest = classifier.bundle.manifest
    manifest["recipe"]["blur_svc_c"] = 0
    assert manifest["recipe"]["blur_svc_c"] == 10
    with pytest.raises(AttributeError):
        manifest.kind = "other"


def test_changed_fingerprints_are_refused(bundle):
    (bundle / "seen.bin").write_bytes(b"")
    with pytest.raises(BundleError, match=r"seen\.bin has changed"):
        Classifier(bundle)


def test_a_bundle_that_is_replaced_while_it_loads_is_read_again(bundle, monkeypatch):
    read_bytes = Path.read_bytes

    def replace_first(path):
        if path.name == "trunk.onnx":
            shutil.rmtree(bundle)
            shutil.copytree(POINTS, bundle)
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", replace_first)
    assert Classifier(bundle).bundle.manifest.kind == "points"
