"""Copies of users' code, with all that it reads, as it is at one moment.

Numba freezes the constants that a function reads when it first compiles it. So what gets compiled is always a copy
made from a pickle, and a change that the pickle does not show cannot reach the machine code.
"""

import hashlib
import io
import pickle
import sys
import sysconfig
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import cloudpickle
import numba
import numpy as np

from glancesim.compiled.internals import Dispatcher, source_of

# What compiled code can read, and the containers in which a pickle holds it.
_COPIED = (
    NoneType, int, float, complex, str, bytes, bytearray, tuple, list, dict, np.ndarray, np.generic, np.dtype,
    pickle.PickleBuffer, FunctionType, CodeType, CellType, ModuleType, Dispatcher,
)  # fmt: skip
_REGISTERING = threading.Lock()  # cloudpickle has one list of the modules to copy


@dataclass(frozen=True)
class Snapshot:
    """`shared` are the objects that it refers to without copying them, such as classes."""

    pickled: bytes
    shared: dict[int, Any]

    @property
    def digest(self) -> str:
        """It tells snapshots apart within one process."""
        return hashlib.sha256(self.pickled).hexdigest()

    def copy(self) -> Any:
        shared = self.shared

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, identity: int) -> Any:
                return shared[identity]

        return Unpickler(io.BytesIO(self.pickled)).load()


def snapshot_of(function: Callable[..., Any]) -> Snapshot:
    shared: dict[int, Any] = {}

    class Pickler(_WithUsersCode):
        def persistent_id(self, value: Any) -> int | None:
            if isinstance(value, _COPIED):
                return None
            shared[id(value)] = value
            return id(value)

    return Snapshot(Pickler.pickled(function, [function.__module__]), shared)


def portable(classes: Collection[type]) -> bytes:
    """For another process, which may have other versions of the users' modules, or none."""
    return _WithUsersCode.pickled(list(classes), [cls.__module__ for cls in classes])


def is_ours(module: str) -> bool:
    return module.startswith("glancesim.") and not module.startswith("glancesim.scenarios")


def is_library(module: str) -> bool:
    """Whether an imported module is Python's own, or installed."""
    return _is_installed(getattr(sys.modules[module], "__file__", None))


class _WithUsersCode(cloudpickle.Pickler):  # type: ignore[misc]
    """Takes users' modules by value, and libraries by name. `packages` count as the user's wherever they are."""

    packages: set[str]
    registered: list[ModuleType]

    @classmethod
    def pickled(cls, value: Any, modules: Collection[str]) -> bytes:
        pickler = cls(buffer := io.BytesIO())
        pickler.packages, pickler.registered = {_package_of(name) for name in modules}, []
        with _REGISTERING:
            try:
                pickler.dump(value)
            finally:
                for module in pickler.registered:
                    cloudpickle.unregister_pickle_by_value(module)
        return buffer.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Dispatcher):
            function, options = source_of(value)
            if self._is_users(function.__module__):
                return _not_yet_compiled, (function, options)
            return getattr, (sys.modules[function.__module__], function.__name__)
        if isinstance(value, ModuleType | FunctionType | type):
            self._take_by_value(value.__name__ if isinstance(value, ModuleType) else value.__module__)
        return super().reducer_override(value)

    def _take_by_value(self, name: str) -> None:
        if name in sys.modules and self._is_users(name) and name not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            self.registered.append(sys.modules[name])

    def _is_users(self, name: str) -> bool:
        package = _package_of(name)
        if package == "glancesim":
            return name.startswith("glancesim.scenarios.")
        if package in self.packages or package == "__main__" or name not in sys.modules:
            return True
        return not is_library(name)


def _package_of(module: str | None) -> str:
    """Code that was run by `exec` may have no module."""
    return (module or "__main__").partition(".")[0]


@cache
def _is_installed(file: str | None) -> bool:
    if file is None:
        return True
    path = Path(file)
    return path.is_relative_to(sysconfig.get_path("stdlib")) or bool({"site-packages", "dist-packages"} & {*path.parts})


def _not_yet_compiled(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return numba.jit(**options)(function)
