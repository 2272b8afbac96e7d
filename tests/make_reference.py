"""Rewrite docs/reference.md from the docstrings: `PYTHONPATH=. python tests/make_reference.py`."""

import ast
import inspect
import re
import textwrap

import export
import export.audit
import runtime
import runtime.pictures
import runtime.readers
from support import ROOT

PAGE = ROOT / "docs" / "reference.md"
NAMES = {
    runtime: [
        "Classifier",
        "Prediction",
        "NumberReader",
        "Reading",
        *(name for name in runtime.__all__ if "Error" in name),
    ],
    runtime.readers: ["read", "stream", "list_splits", "Examples"],
    runtime.pictures: ["read_digits"],
    export: sorted(export.__all__, key=lambda name: (name[0].isupper(), name)),
    export.audit: export.audit.__all__,
}


def call(function, name):
    """How it is called, as its source has it, without the annotations."""
    [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    arguments = node.args
    arguments.args = [each for each in arguments.args if each.arg not in ("self", "cls")]
    for each in (*arguments.args, *arguments.kwonlyargs):
        each.annotation = None
    defaults = (*arguments.defaults, *arguments.kw_defaults)
    text = f"{name}({ast.unparse(arguments)})"
    for default in defaults:
        if isinstance(default, ast.Name | ast.Attribute):
            source = ast.unparse(default)
            value = eval(source, inspect.unwrap(function).__globals__)
            text = re.sub(rf"={re.escape(source)}\b", f"={value!r}", text)
    return text


def as_markdown(docstring):
    text = re.sub(r"\n {8}", " ", docstring)
    text = re.sub(r"^(Args|Attributes|Returns|Raises):$", r"*\1*\n", text, flags=re.MULTILINE)
    text = re.sub(r"^ {4}(\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)
    return re.sub(r"^ {4}", "", text, flags=re.MULTILINE)


def describe(name, thing):
    has_own_init = "__init__" in vars(thing) and not hasattr(thing, "__dataclass_fields__")
    function = thing if inspect.isfunction(thing) else thing.__init__ if has_own_init else None
    yield f"### `{name}`"
    if function and "Error" not in name:
        yield (
            "```text\n"
            + textwrap.fill(call(function, name), 100, subsequent_indent="    ")
            + "\n```"
        )
    yield as_markdown(inspect.getdoc(thing))
    for member, value in vars(thing).items() if inspect.isclass(thing) else ():
        is_method = inspect.isfunction(value) and value.__module__ == thing.__module__
        if not member.startswith("_") and (is_method or isinstance(value, property)):
            title = call(value, member) if is_method else member
            yield f"**`{title}`** {as_markdown(inspect.getdoc(value))}"


def render():
    parts = ["# Python reference", "Made from the docstrings, by `tests/make_reference.py`."]
    for module, names in NAMES.items():
        parts.append(f"## `{module.__name__}`")
        for name in names:
            parts += describe(name, getattr(module, name))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
