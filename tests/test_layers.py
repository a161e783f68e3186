import ast
import re
from importlib.util import resolve_name

import pytest

from support import ROOT

PACKAGE = ROOT / "simulator" / "glancesim"
TABLE = re.findall(r"^\| (`\w+/`.*?) \|", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.M)
LAYERS = re.findall(r"`(\w+)/`", " ".join(TABLE))


def imported(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layer_of(name):
    """The package's own names are those of the API."""
    part = [*name.split("."), ""][1]
    return LAYERS.index(part if part in LAYERS else "api")


def test_the_manual_lists_every_folder():
    assert sorted(LAYERS) == sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    ours = [(path.name, name) for path in (PACKAGE / layer).rglob("*.py") for name in imported(path)]
    ours = [(file, name) for file, name in ours if name.partition(".")[0] == "glancesim"]
    assert ours
    assert [pair for pair in ours if layer_of(pair[1]) > LAYERS.index(layer)] == []
