import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from runtime import Classifier
from support import masks_of, whole_digits

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

try:
    from hypothesis import HealthCheck, settings
except ImportError:  # The environments that test a bare install have pytest alone.
    pass
else:
    settings.register_profile(
        "quick",
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=40,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TENPIXELS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"May not be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def classifier():
    return Classifier("ensemble")


@pytest.fixture(scope="session")
def masks():
    """300 ten-pixel masks as bytes: several chunks of each graph."""
    images = masks_of(whole_digits(300)[0])
    images.flags.writeable = False
    return images


@pytest.fixture(scope="session")
def mnist_folder():
    folder = os.environ.get("TENPIXELS_MNIST", "")
    if not (folder and Path(folder).is_dir()):
        pytest.skip("set TENPIXELS_MNIST to a folder with MNIST's IDX files to run this")
    return Path(folder)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def assert_refused(self, *causes):
        """Exit 2, and one last line on stderr that names the causes."""
        errors = [line for line in self.err.splitlines() if line.startswith("error: ")]
        assert (self.code, errors) == (2, self.err.splitlines()[-1:]), self.err
        for cause in causes:
            assert cause in errors[0]


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line's `main` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(main, *arguments):
        capsys.readouterr()
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def runtime(command):
    from runtime.cli import main

    return lambda *arguments: command(main, *arguments)


@pytest.fixture
def export(command):
    from export.cli import main

    return lambda *arguments: command(main, *arguments)


@pytest.fixture
def tenpixels(command):
    from export.cli import tenpixels as main

    return lambda *arguments: command(main, *arguments)
