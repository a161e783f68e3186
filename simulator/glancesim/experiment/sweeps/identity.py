"""A digest of the code behind a sweep, so that results of different code are never mixed."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

# The last two are inside the package once it is installed, and beside it in a checkout.
_APART = ("cli", "report", "scenarios", "fitted_params")


@cache
def code_digest() -> str:
    """Of our source, the published parameters, and the versions of what computes with them."""
    package = Path(__file__).parents[2]
    sources = [path for path in sorted(package.rglob("*.py")) if path.relative_to(package).parts[0] not in _APART]
    sources += sorted(Path(str(files("glancesim.fitted_params"))).glob("*.toml"))
    libraries = [sys.version_info[:2], *map(version, ("numpy", "scipy", "numba", "pandas"))]
    texts = (path.read_text("utf-8") for path in sources)
    return hashlib.sha256(repr([libraries, *texts]).encode()).hexdigest()
