import pytest

from support import python


@pytest.fixture(scope="session")
def default_build(tmp_path_factory):
    """`python -m export build`, as a process outside the checkout: its bundle and its output."""
    folder = tmp_path_factory.mktemp("default")
    done = python("-m", "export", "build", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "artifacts" / "ensemble", done
