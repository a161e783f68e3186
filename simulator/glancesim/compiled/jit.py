"""How rules are compiled, and where the machine code is kept."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILED_SOURCES = (
    "parameters.py",
    "units.py",
    "compiled/*.py",
    "models/**/*.py",
    "engine/*.py",
    "glance_data/sequences.py",
    "inference/calibration/replaying.py",
)
# Rules allocate nothing, and reference counting would cost them a third of their time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SPECIALISED: dict[Any, Any] = {}


def rule(function: Function) -> Function:
    """Compile a small function of numbers and records, to be inlined where it is used."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    return cast(Function, cached(numba.njit(nogil=True, **_OPTIONS)(function)))


def cached(dispatcher: Any) -> Any:
    """Keep a Numba function's machine code in this build's own folder, if that can be written."""
    folder = cache_folder()
    if folder is not None:
        users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        dispatcher.enable_caching()
        numba.config.CACHE_DIR = users_choice
    return dispatcher


def specialised(function: Function, *arguments: Any) -> Function:
    """An entry point that always gets these types, without the dispatch, which costs more than a small step."""
    if function not in _SPECIALISED:
        _SPECIALISED[function] = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
    return cast(Function, _SPECIALISED[function])


def is_compiled(function: Callable[..., Any]) -> bool:
    """Whether an entry point can be called without waiting for the compiler."""
    dispatcher = cast(Any, function)
    on_disk = cache_folder() and any(Path(dispatcher.stats.cache_path).glob(f"*.{function.__name__}-*.nbc"))
    return bool(dispatcher.signatures or on_disk)


@cache
def source_hash() -> str:
    """A digest of all source that can end up in machine code."""
    package = Path(__file__).parents[1]
    sources = sorted(path for pattern in _COMPILED_SOURCES for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


@cache
def cache_folder() -> Path | None:
    """A folder per build, because Numba alone serves stale code after a callee in another file changes."""
    cpu = llvmlite.binding.get_host_cpu_name()
    build = f"{source_hash()} {sys.version} {numba.__version__} {cpu} {numba.config.BOUNDSCHECK}"
    root = os.environ.get("GLANCESIM_CACHE") or platformdirs.user_cache_dir("glancesim")
    folder = Path(root) / hashlib.sha256(build.encode()).hexdigest()[:16]
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None
