import shutil
import sys
from pathlib import Path

import pytest

from export.publishing import make_bundle, publish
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
