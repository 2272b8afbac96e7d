"""Runs the page's own tests, which are in examples/browser/tests."""

import os
import shutil
import subprocess

import pytest

from support import ROOT

PAGE = ROOT / "examples" / "browser"
FIREFOX_TEST = PAGE / "tests" / "firefox.test.js"


def need_browser(variable, *usual_names):
    names = [os.environ[variable]] if variable in os.environ else usual_names
    if not (shutil.which("npm") and any(map(shutil.which, names))):
        pytest.skip(f"needs npm, and {usual_names[0]} on PATH or named by {variable}")


def npm_test(files, **variables):
    command = [shutil.which("npm"), "test", "--", *files]
    return subprocess.run(command, cwd=PAGE, env={**os.environ, **variables}).returncode


def test_the_page_and_the_manuals_lines_in_chromium(fused):
    need_browser("CHROMIUM", "chromium")
    files = set(PAGE.glob("tests/*.test.js")) - {FIREFOX_TEST}
    assert npm_test(sorted(files), FUSED_BUNDLE=str(fused)) == 0


def test_the_page_in_firefox():
    need_browser("FIREFOX", "firefox", "firefox-esr")
    assert npm_test([FIREFOX_TEST]) == 0
