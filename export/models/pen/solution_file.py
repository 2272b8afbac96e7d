"""Assemble the olympiad's solution, as one file, from the modules that the package itself runs."""

import ast
import inspect
import textwrap
from collections import defaultdict
from types import ModuleType

from runtime import contract

from ...data import stroke_variation, styles
from . import em_fitting, likelihood, solver

# Each needs only those before it.
_MODULES = (styles, stroke_variation, likelihood, em_fitting, solver)

_OPENING = '''\
"""A solution to "Pixels": name an MNIST digit from ten of its pixels. Made by `tenpixels solution`.

500 masks are too few to learn what digits look like, but we know how digits are written. So this
draws digits with a model of a pen, fits that pen to the masks, and asks which drawings could have
given each new mask. Paste it into a cell below the one that sets `train_imgs` and `train_labels`.

Read from the end: `solution` asks a `PenSolver`, which calls `fit_hands` and keeps a `Gallery` of
each digit's drawings. A `Hand` makes those from a `Style`.
"""
'''
_CLOSING = '''\
# By way of lists, tensors of any type and on any device become arrays.
pen_solver = PenSolver(np.array(train_imgs.tolist()), np.array(train_labels.tolist()))


def solution(img):
    """The digit in a 1×28×28 tensor."""
    return pen_solver.answer(np.array(img.tolist()))
'''


def assemble_solution() -> str:
    """The text of a Python file that defines `solution(img)` from the notebook's globals."""
    sections = [_section(number, module) for number, module in enumerate(_MODULES, start=1)]
    return "\n\n".join([f"{_OPENING}\n{_preamble()}", *sections, _CLOSING])


def _imports(module: ModuleType) -> list[ast.Import | ast.ImportFrom]:
    statements = ast.parse(inspect.getsource(module)).body
    return [line for line in statements if isinstance(line, ast.Import | ast.ImportFrom)]


def _preamble() -> str:
    """The modules' imports of libraries, each once, and the constants they take from `contract`."""
    plain, names_by_module = set(), defaultdict[str, set[str]](set)
    for statement in (line for module in _MODULES for line in _imports(module)):
        if isinstance(statement, ast.Import):
            plain.add(ast.unparse(statement))
        elif not statement.level:  # A relative import is of a module that is pasted in.
            names_by_module[str(statement.module)].update(alias.name for alias in statement.names)
    constants = sorted(names_by_module.pop(contract.__name__))
    lines = sorted(plain)
    for module, names in sorted(names_by_module.items()):
        lines.append(f"from {module} import {', '.join(sorted(names))}")
    lines += ["", *(f"{name} = {getattr(contract, name)!r}" for name in constants)]
    return "\n".join(lines) + "\n"


def _section(number: int, module: ModuleType) -> str:
    """A module's code from below its imports, under its docstring as a heading."""
    source = inspect.getsource(module)
    docstring = ast.parse(source).body[0]
    last_of_header = [docstring, *_imports(module)][-1]
    code = "\n".join(source.splitlines()[last_of_header.end_lineno :]).strip()
    title = f"{number}. {ast.get_docstring(ast.parse(source))}"
    heading = textwrap.fill(title, 100, initial_indent="# ---- ", subsequent_indent="#      ")
    return f"{heading}\n\n{code}\n"
