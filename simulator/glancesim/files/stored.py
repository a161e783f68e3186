"""Results that live in a folder."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from glancesim.errors import InputError
from glancesim.files.folders import sha256


@dataclass(frozen=True)
class Stored:
    """A folder, with its record of itself. `plugins` are the user's classes, in the process that made it."""

    folder: Path
    provenance: dict[str, Any] = field(repr=False)
    plugins: tuple[Any, ...] = field(default=(), repr=False, compare=False)

    def path(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} has no {name}")
        return self.folder / name

    def _refuse_changed(self, names: Iterable[str]) -> None:
        for name in names:
            if sha256(self.path(name)) != self.provenance["files"].get(name):
                raise InputError(
                    f"{self.folder / name} has changed since the {self.provenance['kind']}; "
                    "restore it, or run the study again"
                )


Kept = TypeVar("Kept", bound=Stored)


def in_temporary_folder(write: Callable[[Path], Kept]) -> Kept:
    """A result whose folder lasts as long as the object does."""
    folder = Path(tempfile.mkdtemp(prefix="glancesim-"))
    try:
        result = write(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    return result
