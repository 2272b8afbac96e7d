"""Runs the page's own tests, which are in examples/browser/tests."""

import base64
import json
import os
import shutil
import subprocess

import pytest
from PIL import Image

from number_support import golden_pictures, golden_readings
from support import ROOT, encoded

PAGE = ROOT / "examples" / "browser"
FIREFOX_TEST = PAGE / "tests" / "firefox.test.js"
WEBKIT_TEST = PAGE / "tests" / "webkit.test.js"
CHROMIUM_TESTS = sorted(set(PAGE.glob("tests/*.test.js")) - {FIREFOX_TEST, WEBKIT_TEST})


@pytest.fixture(autouse=True)
def golden_numbers(tmp_path, monkeypatch):
    cases = []
    for name, pixels in golden_pictures().items():
        png = encoded(Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels))
        cases.append({"png": base64.b64encode(png).decode(), **golden_readings()[name]})
    (path := tmp_path / "numbers.json").write_text(json.dumps(cases))
    monkeypatch.setenv("GOLDEN_NUMBERS", str(path))


def need_browser(variable, *usual_names):
    names = [os.environ[variable]] if variable in os.environ else usual_names
    if not (shutil.which("npm") and any(map(shutil.which, names))):
        pytest.skip(f"needs npm, and {usual_names[0]} on PATH or named by {variable}")


def npm_test(file, **variables):
    command = [shutil.which("npm"), "test", "--", file]
    return subprocess.run(command, cwd=PAGE, env={**os.environ, **variables}).returncode


@pytest.mark.parametrize("file", CHROMIUM_TESTS, ids=lambda file: file.name)
def test_the_page_and_the_manuals_lines_in_chromium(file, fused, fused_numbers):
    need_browser("CHROMIUM", "chromium")
    assert npm_test(file, FUSED_BUNDLE=str(fused), FUSED_NUMBERS=str(fused_numbers)) == 0


def test_the_page_in_firefox():
    need_browser("FIREFOX", "firefox", "firefox-esr")
    assert npm_test(FIREFOX_TEST) == 0


def test_the_page_in_webkit():
    if not all(map(shutil.which, ["npm", "WebKitWebDriver", "xvfb-run"])):
        pytest.skip("needs npm, WebKitWebDriver and xvfb-run on PATH")
    assert npm_test(WEBKIT_TEST) == 0
