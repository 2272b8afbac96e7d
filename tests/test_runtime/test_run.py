"""`run.py`, short of installing anything."""

import runpy
import sys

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


@pytest.mark.parametrize("on_path", ["/somewhere/python3.14", None])
def test_the_environment_is_made_with_the_projects_python(script, monkeypatch, tmp_path, on_path):
    commands = []
    monkeypatch.setattr("shutil.which", {"python3.14": on_path}.get)
    monkeypatch.setattr("subprocess.run", lambda command, **_: commands.append(command))
    monkeypatch.setattr("subprocess.call", lambda *_: 0)
    assert script("test", "-e", "lint") == 0
    assert commands[0] == [on_path or sys.executable, "-m", "venv", tmp_path]
