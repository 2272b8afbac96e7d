import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from export.convert.finishing import finish
from export.convert.tracing import trace
from export.publishing import make_bundle, publish
from runtime import BundleError, Classifier, InputError
from runtime.bundle import load_bundle
from support import contents

FIELDS = {"kind": "test", "members": ["only"], "chunk_sizes": [1, 1]}
OLD = make_bundle(Path(), {"a.onnx": b"old a", "b.onnx": b"old b"}, [], FIELDS)
NEW = make_bundle(Path(), {"a.onnx": b"new a", "c.onnx": b"new c"}, [], FIELDS)


def test_a_kill_at_any_moment_leaves_a_whole_bundle(tmp_path):
    out, moments = tmp_path / "out", []
    publish(OLD, out)

    def keep_what_a_kill_would_leave(frame, event, argument):
        if event == "c_return" and (not moments or contents(moments[-1]) != contents(out)):
            moments.append(shutil.copytree(out, tmp_path / str(len(moments))))

    sys.setprofile(keep_what_a_kill_would_leave)
    try:
        publish(NEW, out)
    finally:
        sys.setprofile(None)
    assert len(moments) > 10
    for moment in moments:
        assert list(load_bundle(moment).graphs.values()) in (
            [b"old a", b"old b"],
            [b"new a", b"new c"],
        )
        publish(NEW, moment)
        assert contents(out).items() <= contents(moment).items()
        assert not list(moment.glob(".*"))


def test_old_graphs_go_and_the_users_files_stay(tmp_path):
    publish(OLD, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    publish(NEW, tmp_path)
    assert sorted(contents(tmp_path)) == ["a.onnx", "c.onnx", "manifest.json", "notes.txt"]


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_folder_that_is_not_a_bundle_is_never_replaced(export, tmp_path, name):
    (tmp_path / name).write_text('{"name": "my web app"}')
    export("build", "--out", tmp_path).assert_refused("left as it is")
    export("build", "--out", name).assert_refused("is a file")
    assert contents(tmp_path) == {name: b'{"name": "my web app"}'}


def test_writers_take_turns_and_readers_always_find_a_whole_bundle(tmp_path):
    publish(OLD, tmp_path)

    def write_and_read(bundle):
        publish(bundle, tmp_path)
        return load_bundle(tmp_path).graphs

    with ThreadPoolExecutor(4) as pool:
        for graphs in pool.map(write_and_read, [OLD, NEW] * 15):
            assert graphs in (OLD.graphs, NEW.graphs)
    assert set(contents(tmp_path)) == {"manifest.json", *load_bundle(tmp_path).graphs}


def test_a_read_only_bundle_is_left_as_it_is(tmp_path):
    publish(OLD, tmp_path)
    (tmp_path / "b.onnx").chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        publish(NEW, tmp_path)
    assert load_bundle(tmp_path).graphs == OLD.graphs


class Outputs(torch.nn.Module):
    def __init__(self, classes, members):
        super().__init__()
        self.classes, self.members = classes, members

    def forward(self, images):
        scores = images.flatten(1)[:, : self.classes]
        return scores + 1, scores.softmax(1), torch.stack([scores] * self.members, 1)


@pytest.mark.parametrize(
    ("classes", "members", "last", "cause"),
    [
        (26, 1, "shares", r"scores must be float32 of the shape \(3, 10\), not .* \(3, 26\)"),
        (10, 2, "shares", r"shares must be float32 of the shape \(3, 1, 10\)"),
        (10, 1, "other", "no graph gives shares"),
    ],
)
def test_a_bundle_with_the_wrong_outputs_does_not_load(classes, members, last, cause):
    names = ["scores", "probabilities", last]
    graph = finish(trace(Outputs(classes, members).eval(), {"images": (1, 28, 28)}, names), "x")
    with pytest.raises(BundleError, match=cause):
        Classifier(make_bundle(None, {"x.onnx": graph}, [], {**FIELDS, "chunk_sizes": [8]}))
