"""Other engines and frameworks. Each file has a tox environment of its own."""

import sys

import pytest

from support import ROOT, golden, python

sys.modules["openvino_telemetry"] = None  # OpenVINO reports usage through it, and works without.


def fuse(model, out):
    done = python("-m", "export", "fuse", model, "--out", out, cwd=out.parent)
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture(scope="session")
def fused(tmp_path_factory):
    return fuse("ensemble", tmp_path_factory.mktemp("engines") / "fused")


@pytest.fixture(scope="session")
def fused_numbers(tmp_path_factory):
    return fuse("numbers", tmp_path_factory.mktemp("engines") / "reader")


# `auto` has no one graph until it is fused.
@pytest.fixture(params=[name for name in golden()[1] if name != "auto"])
def model(request, fused):
    """A name in the golden file, and that model's one graph."""
    name = request.param
    bundle = fused if name == "ensemble" else ROOT / "artifacts" / name
    return name, bundle / "model.onnx"
