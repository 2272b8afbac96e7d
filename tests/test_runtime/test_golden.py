"""What every supported numpy and onnxruntime must give. Needs only a base install."""

import json
from pathlib import Path

import numpy as np
import pytest

from runtime import Classifier, NumberReader
from runtime.sessions import import_onnxruntime
from support import DATA, assert_golden, golden, whole_digits

PROVIDER = "CPUExecutionProvider"
IMAGES, EXPECTED = golden()


@pytest.mark.parametrize("model", ["ensemble", "points", "digits"])
def test_the_shipped_models_match_the_golden_file(model):
    classifier, scores = Classifier(model, providers=[PROVIDER]), EXPECTED[model]["scores"]
    assert_golden(model, lambda x: (classifier.decision_function(x), classifier.predict_proba(x)))
    np.testing.assert_array_equal(classifier.predict(IMAGES), scores.argmax(axis=1))
    np.testing.assert_allclose(sum(classifier.explain(IMAGES).values()), scores, atol=1e-3)


@pytest.mark.parametrize("model", ["ensemble", "points", "digits"])
def test_the_provider_that_was_asked_for_ran_every_node(model, monkeypatch, tmp_path):
    onnxruntime, sessions = import_onnxruntime(), []
    open_session = onnxruntime.InferenceSession

    def profiled(graph, options, *providers, **keywords):
        options.enable_profiling = True
        options.profile_file_prefix = str(tmp_path / str(len(sessions)))
        sessions.append(open_session(graph, options, *providers, **keywords))
        return sessions[-1]

    monkeypatch.setattr(onnxruntime, "InferenceSession", profiled)
    Classifier(model, providers=[PROVIDER]).predict(IMAGES)
    assert sessions
    for session in sessions:
        events = json.loads(Path(session.end_profiling()).read_text())
        assert {event["args"].get("provider") for event in events} - {None} == {PROVIDER}


def test_numbers_are_read_from_arrays():
    digits, labels = whole_digits(12)
    rows = [slice(1, 2), slice(1, 4), slice(4, 10)]
    lines = [np.hstack(digits[each, :, 3:25]) for each in rows]
    pictures = [*lines, np.dstack([255 - lines[1]] * 3), lines[0] * 0]
    texts = ["".join(map(str, labels[each])) for each in rows]
    readings = NumberReader(providers=[PROVIDER]).read(pictures)
    assert [reading.text for reading in readings] == [*texts, texts[1], ""]


def test_a_bundle_of_format_1_opens_whole():
    """Never remake this bundle: it stands for those that users already have."""
    folder = DATA / "format-1"
    classifier = Classifier(folder, providers=[PROVIDER])
    assert classifier.bundle.manifest == json.loads((folder / "manifest.json").read_text())
    assert classifier.bundle.manifest["format_version"] == 1
    expected = np.loadtxt(folder / "scores.txt")
    np.testing.assert_allclose(classifier.explain(IMAGES)["points"], expected, atol=1e-3)
