"""Each layer imports only those listed before it, and public names are documented."""

import ast
import importlib.util
import sys

import pytest

from support import ROOT

LAYERS = {
    "runtime": [
        "core",
        "files",
        "pictures",
        "readers",
        "scoring",
        "writing",
        "cli",
        "_pyinstaller",
    ],
    "export": ["data", "audit", "convert", "publishing", "models", "core", "cli"],
}
# The only upward imports: the core's two public classes load `pictures` once they are given one.
LAZY_IMPORTS = {
    ("runtime.classifier", "runtime.pictures"),
    ("runtime.number_reader", "runtime.pictures"),
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in LAYERS
    for path in (ROOT / package).rglob("*.py")
}
TREES = {module: ast.parse(path.read_text("utf-8")) for module, path in MODULES.items()}


def layer_of(module):
    package, name, *_ = *module.split("."), "core"
    if name == "__main__":
        return "cli"
    if name not in LAYERS[package]:
        assert MODULES[module].parent.name == package, f"{module} is in no known layer"
        return "core"
    return name


def imports_of(module):
    """The module that each import names, the names that it takes, and the statement."""
    package = module if MODULES[module].name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from ((alias.name, [], node) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                inner = f"{source}.{alias.name}"
                yield (inner, [], node) if inner in MODULES else (source, [alias.name], node)


def listed_names(module):
    for node in TREES[module].body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return ast.literal_eval(node.value)
    return []


def definition(module, name):
    for node in TREES[module].body:
        if getattr(node, "name", None) == name:
            return node
    sources = (source for source, names, _ in imports_of(module) if names == [name])
    return next((definition(source, name) for source in sources if source in TREES), None)


@pytest.mark.parametrize("package", LAYERS)
def test_a_layer_imports_only_the_layers_below_it(package):
    order = LAYERS[package].index
    for module in (name for name in MODULES if name.startswith(package)):
        for target, _, node in imports_of(module):
            if target.split(".")[0] == package and order(layer_of(target)) > order(
                layer_of(module)
            ):
                assert (module, target) in LAZY_IMPORTS
                assert node.col_offset > 0, f"{module} must load {target} only when it is needed"


def test_only_a_command_line_imports_the_runtimes_command_line():
    for module in MODULES:
        if any(f"{target}.".startswith("runtime.cli.") for target, *_ in imports_of(module)):
            assert layer_of(module) == "cli", module


def test_the_runtime_imports_itself_relatively_and_never_export():
    for module in MODULES:
        if module.startswith("runtime") and layer_of(module) != "_pyinstaller":
            for target, _, node in imports_of(module):
                assert target.split(".")[0] not in LAYERS or getattr(node, "level", 0), module


def test_the_core_needs_only_numpy_and_onnxruntime():
    allowed = {*sys.stdlib_module_names, "numpy", "onnxruntime", "runtime"}
    for module in MODULES:
        if module.startswith("runtime") and layer_of(module) in ("core", "scoring"):
            assert {target.split(".")[0] for target, *_ in imports_of(module)} <= allowed, module


def test_no_modules_import_each_other():
    import graphlib

    loads = {
        module: {
            target
            for target, _, node in imports_of(module)
            if target in MODULES and node.col_offset == 0 and not module.startswith(target)
        }
        for module in MODULES
    }
    assert len(list(graphlib.TopologicalSorter(loads).static_order())) == len(MODULES)


def test_export_takes_only_the_public_names_of_the_runtime():
    for module in (name for name in MODULES if name.startswith("export")):
        for target, names, _ in imports_of(module):
            if not target.startswith("runtime"):
                continue
            if layer_of(target) == "core":
                assert not any(name.startswith("_") and name != "__version__" for name in names)
            else:
                assert MODULES[target].name == "__init__.py", f"{module} reaches into {target}"
                assert set(names) <= set(listed_names(target)), module


def test_the_data_and_the_audit_need_no_torch():
    for module in MODULES:
        if module.startswith(("export.data", "export.audit")):
            assert not any(target.startswith("torch") for target, *_ in imports_of(module)), module


def test_public_names_have_docstrings():
    public = [
        (module, name) for module in MODULES if module != "export" for name in listed_names(module)
    ]
    public += [(source, *names) for source, names, _ in imports_of("export") if source in TREES]
    assert len(public) > 60
    for module, name in public:
        node = definition(module, name)
        methods = [each for each in getattr(node, "body", []) if isinstance(each, ast.FunctionDef)]
        for each in [node, *methods] if isinstance(node, ast.ClassDef) else filter(None, [node]):
            assert each.name.startswith("_") or ast.get_docstring(each), f"{name}: {each.name}"
