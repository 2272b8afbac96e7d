"""Providers that this machine lacks, through a stand-in for their sessions."""

import pytest

from runtime import Classifier, ProviderError
from runtime.sessions import choose_providers, import_onnxruntime

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@pytest.fixture
def cuda(monkeypatch):
    """The options that each session was asked for. A `device_id` of 9 starts on the CPU instead."""
    onnxruntime, asked = import_onnxruntime(), []

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers, **keywords):
            self.cuda = dict(providers).get(CUDA)
            asked.append(self.cuda)
            if self.cuda and "colour" in self.cuda:
                raise RuntimeError("Unknown provider option: colour")
            super().__init__(graph, options, [CPU])

        def get_providers(self):
            return [CUDA, CPU] if self.cuda and self.cuda.get("device_id") != 9 else [CPU]

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    return asked


@pytest.mark.parametrize(
    ("provider", "options"),
    [
        (CUDA, {"use_tf32": "0"}),
        ((CUDA, {"device_id": 1}), {"use_tf32": "0", "device_id": 1}),
        ((CUDA, {"use_tf32": 1}), {"use_tf32": 1}),
    ],
)
def test_a_provider_computes_in_float32_unless_told_otherwise(cuda, provider, options):
    assert Classifier("points", providers=[provider]).providers[0] == CUDA
    assert cuda == [options]


def test_a_provider_that_is_swapped_for_the_cpu_is_refused(cuda):
    with pytest.raises(ProviderError, match=f"{CUDA} did not start"):
        Classifier("points", providers=[(CUDA, {"device_id": 9})])


@pytest.mark.parametrize(
    ("provider", "cause"),
    [
        ((CUDA, {"colour": "green"}), "Unknown provider option: colour"),
        ((CUDA, "device_id=1"), "a dict of its options"),
        ((CPU, {"use_tf32": 0}), "takes no options"),
        (3, "a provider is a name"),
    ],
)
def test_a_bad_option_is_not_blamed_on_the_bundle(cuda, provider, cause):
    with pytest.raises(ProviderError, match=cause):
        Classifier("points", providers=[provider])


@pytest.mark.parametrize(
    ("name", "options", "added"),
    [
        ("OpenVINO", {"device_type": "GPU.1"}, {"precision": "FP32"}),
        ("OpenVINO", {"device_type": "AUTO:NPU,CPU"}, {}),
        ("OpenVINO", {"device_type": "CPU_FP32"}, {}),
        ("CoreML", {}, {"ModelFormat": "MLProgram"}),
        ("QNN", {}, {}),
    ],
)
def test_no_option_is_added_that_a_provider_would_refuse(name, options, added):
    name += "ExecutionProvider"
    assert choose_providers([(name, options)]) == {name: options | added}
