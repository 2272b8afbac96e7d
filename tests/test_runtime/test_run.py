"""`run.py`, short of installing anything."""

import os
import runpy

import pytest

from support import ROOT


@pytest.fixture
def script(monkeypatch, tmp_path):
    main = runpy.run_path(str(ROOT / "run.py"))["main"]
    monkeypatch.setitem(main.__globals__, "VENV", tmp_path)
    return main


def test_it_says_where_torch_has_no_wheel(script, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="no recent wheel for an Intel Mac"):
        script("build")


@pytest.mark.skipif(os.name != "posix", reason="Windows has a launcher in place of a link")
def test_the_environment_links_to_its_python(script, monkeypatch, tmp_path):
    monkeypatch.setattr("venv.EnvBuilder._setup_pip", lambda *_: None)
    monkeypatch.setattr("subprocess.run", lambda *_, **__: None)
    monkeypatch.setattr("subprocess.call", lambda *_: 0)
    assert script("test", "-e", "lint") == 0
    assert (tmp_path / "bin" / "python").is_symlink()
