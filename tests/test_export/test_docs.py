"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import make_reference
from support import (
    ROOT,
    SOURCE,
    code_blocks,
    masks_of,
    printed,
    whole_digits,
    write_kaggle,
    write_mnist,
)

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("artifacts/**/README.md")]
SMALLER = {"2000": "100", "300000": "300"}  # Counts that the stand-ins lack, or that take long.
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def users_files(command, tmp_path, monkeypatch):
    """The files that the examples name, small."""
    images, labels = whole_digits()
    for folder in ("artifacts/source", "official"):
        shutil.copytree(SOURCE, folder)
    monkeypatch.setenv("TENPIXELS_MNIST", str(write_mnist(tmp_path / "idx")))
    np.savez("masks.npz", images=np.float16(masks_of(images[:120]) / 255), labels=labels[:120])
    write_kaggle("train.csv", images[:800], labels[:800])
    write_kaggle("test.csv", images[800:])
    Path("scans").mkdir()
    for path in ("digit.png", "scans/a.png"):
        Image.fromarray(images[0]).save(path)
    Path("cells/20.48").mkdir(parents=True)
    for path in ("meter.png", "cells/20.48/a.png"):
        printed("20.48").save(path)
    for value in range(10, 16):
        Path(f"cells/{value}").mkdir()
        printed(str(value)).save(f"cells/{value}/a.png")


@each_page
def test_the_commands_run(page, users_files, tenpixels):
    for line in "".join(code_blocks(page, "sh")).splitlines():
        match shlex.split(line, comments=True):
            case ["tenpixels", *arguments] | ["python", "-m", "export" | "runtime", *arguments]:
                if arguments[0].startswith(("train", "tune")):
                    arguments += ["--epochs", "1"]
                outcome = tenpixels(*(SMALLER.get(word, word) for word in arguments))
            case words:  # These install things; CI and the browser's environment run them.
                assert words[:2] in (["python", "run.py"], ["npm", "start"]), line
                continue
        assert outcome.code == outcome.out.startswith("LEAK"), f"{line}\n{outcome.err}"


@each_page
def test_the_python_prints_what_its_comments_say(page, users_files, capsys):
    # test_hosts runs the lines for other engines.
    for block in [] if page.name == "engines.md" else code_blocks(page, "python"):
        exec(block, {"__name__": "example"})
        promised = re.findall(r"^print\(.*\)  # (.*)", block, re.MULTILINE)
        assert capsys.readouterr().out.splitlines()[: len(promised)] == promised


@each_page
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_is_made_from_todays_docstrings():
    assert make_reference.PAGE.read_text("utf-8") == make_reference.render()
