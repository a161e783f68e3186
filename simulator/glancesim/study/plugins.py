"""Users' own systems, from Python files that the user names. Nothing in a study file can cause an import."""

import runpy
import traceback
from collections.abc import Iterable
from pathlib import Path

from glancesim.errors import InputError
from glancesim.models.systems.system import System


def load_systems(paths: Iterable[str | Path]) -> list[type[System]]:
    """Run these files, and return the `System` classes that they define."""
    return [system for path in paths for system in _systems_in(Path(path))]


def _systems_in(path: Path) -> list[type[System]]:
    if not path.is_file():
        raise InputError(f"{path}: no such file; check the path")
    module = f"plugin_{path.stem}"
    try:
        names = runpy.run_path(str(path), run_name=module)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}") from error
    classes = [value for value in names.values() if isinstance(value, type) and value.__module__ == module]
    systems = [cls for cls in classes if issubclass(cls, System)]
    if not systems:
        raise InputError(f"{path}: defines no subclass of glancesim.System")
    return systems
