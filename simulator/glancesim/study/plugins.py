"""Users' own plug-ins, from Python files that the user names. Nothing in a study file can cause an import."""

import pkgutil
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType

from glancesim.compiled.snapshots import is_library
from glancesim.errors import InputError
from glancesim.models.plugins import Plugin


def load_systems(paths: Iterable[str | Path]) -> list[type[Plugin]]:
    """Run these files, and return the systems, response models and glance models that they define."""
    return [
        plugin for path in ([paths] if isinstance(paths, str | Path) else paths) for plugin in _defined_in(Path(path))
    ]


def _defined_in(path: Path) -> list[type[Plugin]]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; check the path")
    module = f"plugin_{path.stem}"
    try:
        with _importing_from(path.resolve().parent):
            names = runpy.run_path(str(path), run_name=module)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}") from error
    classes = [value for value in names.values() if isinstance(value, type) and value.__module__ == module]
    plugins = [cls for cls in classes if issubclass(cls, Plugin)]
    if not plugins:
        raise InputError(f"{path}: defines no subclass of glancesim.System, Response or GlanceModel")
    return plugins


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Its files can be imported. They are read anew and then forgotten, so that an edit is never missed."""
    earlier, writes_no_bytecode = _forget_modules_in(folder), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # which would hide an edit that is made within the same second
    invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_no_bytecode
        sys.path.remove(str(folder))
        _forget_modules_in(folder)
        sys.modules.update(earlier)


def _forget_modules_in(folder: Path) -> dict[str, ModuleType]:
    """Or any other of the user's that has the name of a file there."""
    beside = {module.name for module in pkgutil.iter_modules([str(folder)])} - {"glancesim", "__main__"}
    names = [name for name in sys.modules if name.partition(".")[0] in beside and not is_library(name)]
    return {name: sys.modules.pop(name) for name in names}
