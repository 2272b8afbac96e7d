"""Other engines and frameworks. Each file has a tox environment of its own."""

import sys

import pytest

from support import POINTS, python

sys.modules["openvino_telemetry"] = None  # OpenVINO reports usage through it, and works without.


@pytest.fixture(scope="session")
def fused(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    done = python("-m", "export", "fuse", "ensemble", "--out", "fused", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "fused"


@pytest.fixture(params=["ensemble", "points"])
def model(request, fused):
    """A name in the golden file, and that model's one graph."""
    return request.param, (POINTS if request.param == "points" else fused) / "model.onnx"
