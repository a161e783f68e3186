import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support import ROOT

PACKAGE = ROOT / "simulator" / "glancesim"
TABLE = re.findall(r"^\| (`\w+(?:/|\.py)`.*?) \|", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.M)
LAYERS = re.findall(r"`(\w+)(?:/|\.py)`", " ".join(TABLE))
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if not path.name.startswith("__")
}


def imported(module):
    """Also in functions, and for type checking alone."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{source}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layer_of(name):
    """The package's own names are those of the API."""
    part = [*name.split("."), ""][1]
    return LAYERS.index(part if part in LAYERS else "api")


def test_the_manual_lists_every_folder():
    assert sorted(LAYERS) == sorted({name.split(".")[1] for name in MODULES})


@pytest.mark.parametrize("layer", range(len(LAYERS)), ids=LAYERS)
def test_imports_run_one_way(layer):
    imports = [(module, name) for module in MODULES if layer_of(module) == layer for name in imported(module)]
    assert [pair for pair in imports if pair[1].partition(".")[0] == "glancesim" and layer_of(pair[1]) > layer] == []


def test_no_modules_import_each_other():
    graph = {module: {n if n in MODULES else n.rpartition(".")[0] for n in imported(module)} for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) >= MODULES.keys()


def test_one_module_knows_the_inside_of_numba():
    private = re.compile(
        r"numba\.(core|extending)|llvmlite import ir|\.(overloads|py_func|targetoptions|stats\.cache)|_nrt"
    )
    knowing = [module for module, path in MODULES.items() if private.search(path.read_text("utf-8"))]
    assert knowing == ["glancesim.compiled.internals"]
