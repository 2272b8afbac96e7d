"""The file that `tenpixels solution` writes, held to the olympiad's rules."""

import ast
import json
import re
from pathlib import Path

import numpy as np
import pytest

from export.models.pen.solution_file import assemble_solution
from support import masks_of, python, unit, whole_digits

ALLOWED = {"sklearn", "numpy", "pandas", "torch", "cv2", "scipy"}
NOTEBOOK = """
import json, pathlib, sys
import numpy, torch
sys.modules.update(export=None, runtime=None, tenpixels=None)  # Importing these now fails.

data = {name: torch.from_numpy(values) for name, values in numpy.load("data.npz").items()}
given = {"train_imgs": data["train"].clone(), "train_labels": data["labels"], "model": object()}
notebook, random_state = dict(given), numpy.random.get_state()[1].copy()
exec(pathlib.Path("solution.py").read_text("utf-8"), notebook)
assert all(notebook[name] is value for name, value in given.items())
assert torch.equal(notebook["train_imgs"], data["train"])
assert (numpy.random.get_state()[1] == random_state).all()

solution = notebook["solution"]
answers = {name: [solution(img) for img in data[name]] for name in ("ten", "four", "odd")}
assert all(type(answer) is int for answer in answers["ten"])
assert solution(data["ten"][0].float().requires_grad_()) == answers["ten"][0]
print(json.dumps(answers))
"""


@pytest.fixture(scope="module")
def text():
    return assemble_solution()


def test_it_is_short_and_imports_only_what_the_rules_allow(text):
    assert len(text.splitlines()) < 350
    nodes = list(ast.walk(ast.parse(text)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {module.split(".")[0] for module in modules} <= ALLOWED
    assert not re.search(r"\b(open|load|fromfile|exec|eval|__import__)\(", text)


def test_no_module_takes_the_name_of_anothers(text):
    names = []
    for statement in ast.parse(text).body:
        if isinstance(statement, ast.Assign):
            names += re.findall(r"\w+", ast.unparse(statement.targets[0]))
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.append(statement.name)
    assert len(names) == len(set(names)) > 20


def test_it_answers_alone_in_a_fresh_process(tenpixels, tmp_path):
    assert tenpixels("solution", "--out", "solution.py").code == 0
    # A sixth of the drawings, to be quick. `benchmarks.table` runs the file as it is.
    file = Path("solution.py")
    text, changes = re.subn(r"\b60_000\b", "10_000", file.read_text("utf-8"))
    assert changes == 1
    file.write_text(text, "utf-8")

    images, labels = whole_digits()
    train = masks_of(images[:500])
    train[0], train[1] = 0, masks_of(images[1:2], pixels=3)[0]
    sets = {
        "train": train,
        "ten": masks_of(images[500:]),
        "four": masks_of(images[500:700], pixels=4),
        "odd": np.stack([images[0] * 0, images[0] * 0 + 255, np.eye(28) * 9]),
    }
    halves = {name: unit(masks).astype(np.float16) for name, masks in sets.items()}
    np.savez("data.npz", labels=labels[:500], **halves)
    finished = python("-I", "-W", "error::RuntimeWarning", "-c", NOTEBOOK, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr

    answers = json.loads(finished.stdout)
    assert np.mean(answers["ten"] == labels[500:]) > 0.73  # The editorial's method gets 0.64.
    assert np.mean(answers["four"] == labels[500:700]) > 0.42
    assert set(answers["odd"]) <= set(range(10))


def test_it_will_not_replace_a_notebook(tenpixels):
    Path("entry.ipynb").write_text("{}")
    tenpixels("solution", "--out", "entry.ipynb").assert_refused("must end in .py")
    assert Path("entry.ipynb").read_text() == "{}"


def test_it_will_not_replace_a_students_edits(tenpixels):
    for _ in range(2):
        assert tenpixels("solution", "--out", "entry.py").code == 0
    Path("entry.py").write_text("# Mine")
    tenpixels("solution", "--out", "entry.py").assert_refused("holds other code")
    assert Path("entry.py").read_text() == "# Mine"
