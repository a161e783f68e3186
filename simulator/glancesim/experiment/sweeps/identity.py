"""Digests of the code behind a sweep, so that results of different code are never mixed."""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from glancesim.models.systems.system import System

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


def system_digest(system: type[System]) -> str:
    """Of a system's methods, with the functions and constants that they use. Comments and line numbers do not count."""
    own = (item for cls in system.__mro__ if issubclass(cls, System) for item in vars(cls).values())
    methods = tuple(getattr(item, "fget", item) for item in own if isinstance(item, FunctionType | property))
    memory = {name: field.default for name, field in system.model_fields.items() if field.exclude}
    parts = [system.key(), memory, *_described(methods, (), set())]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _described(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """`names` are those that the code which refers to the value uses, and so may take from a module."""
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and value not in seen and not _is_library(value.__module__):
        seen.add(value)
        yield from _described(value.__code__, (), seen)
        names = value.__code__.co_names
        used = [value.__globals__.get(name) for name in names] + [
            cell.cell_contents for cell in value.__closure__ or ()
        ]
        for item in (*used, value.__defaults__):
            yield from _described(item, names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _described(value.co_consts, (), seen)
    elif isinstance(value, ModuleType | type) and (value, names) not in seen:
        seen.add((value, names))
        yield from _described(tuple(vars(value).get(name) for name in names), names, seen)
    elif isinstance(value, tuple):
        for item in value:
            yield from _described(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.tolist()
    elif isinstance(value, int | float | np.generic):
        yield value


def _is_library(module: str | None) -> bool:
    """Code whose version `code_digest` holds."""
    return str(module).partition(".")[0] in ("glancesim", "numba", "numpy", "pydantic")
