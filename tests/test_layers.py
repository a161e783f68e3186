import ast

import pytest

from support import ROOT

PACKAGE = ROOT / "simulator" / "glancesim"
LAYERS = ["core", "analysis", "attention", "driving", "adas", "engine", "estimates", "study", "runs", "observed"]
LAYERS += ["inference", "agents", "sweeps", "validation", "report", "api", "cli", "__main__", "__init__"]


def layer_of(name):
    return LAYERS.index(name.removesuffix(".py"))


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("part", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}))
def test_imports_run_one_way(part):
    paths = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] == part]
    ours = {(path.name, name) for path in paths for name in imported(path) if name.startswith("glancesim.")}
    assert [pair for pair in ours if layer_of(pair[1].split(".")[1]) > layer_of(part)] == []
