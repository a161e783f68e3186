"""Output folders that change only when the work is complete, and never lose a file that we did not write."""

import hashlib
import json
import platform
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from glancesim.errors import InputError

PROVENANCE, REPORT = "provenance.json", "report.html"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("glancesim", "numpy", "scipy", "numba", "pandas")}
    return packages | {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}


def fresh_folder(name: str) -> Path:
    """`results/NAME`, or else the first free `results/NAME-2`, …, so that no earlier result is replaced."""
    folders = (Path("results") / (name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def read_provenance(folder: Path) -> dict[str, Any]:
    """A folder's record of itself; empty if it has none that we wrote."""
    try:
        provenance = json.loads((folder / PROVENANCE).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    is_ours = isinstance(provenance, dict) and "glancesim" in str(provenance.get("versions"))
    return provenance if is_ours and isinstance(provenance.get("files"), dict) else {}


def open_provenance(folder: Path, kind: str, format_version: int) -> dict[str, Any]:
    """The record of a finished result that this release can read."""
    provenance = read_provenance(folder)
    if provenance and provenance.get("kind") != kind:
        raise InputError(f"{folder}: not a result folder of `{kind}`, but of `{provenance.get('kind')}`; give one")
    if not provenance:
        raise InputError(f"{folder}: not a result folder of a finished {kind} (no valid {PROVENANCE}); give one")
    if provenance.get("format_version") != format_version:
        raise InputError(f"{folder}: written in a newer format ({provenance.get('format_version')}); upgrade glancesim")
    return provenance


def seal(folder: Path, provenance: dict[str, Any]) -> None:
    """Write `provenance.json`, with the hash of every file in the folder."""
    files = {name: sha256(folder / name) for name in _names(folder) if name != PROVENANCE}
    complete = provenance | {"versions": versions(), "files": files}
    (folder / PROVENANCE).write_text(json.dumps(complete, indent=2) + "\n", encoding="utf-8")


@contextmanager
def staged(out: Path, kind: str, names: tuple[str, ...], scratch: Path | None = None) -> Iterator[Path]:
    """A folder to write in, whose files move to `out` on success. `names` are checked before any work is done.

    It is made in `scratch`, a folder within `out`, or else in `out` itself.
    """
    with _writing(out):
        refuse_other_kind(out, kind)
        refuse_foreign(out, [*names, PROVENANCE])
        is_new = not out.exists()
        out.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=".incomplete-", dir=scratch or out))
        try:
            yield stage
            _publish(stage, out)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    out.rmdir()


def staged_if_wanted(out: str | Path | None, kind: str, names: tuple[str, ...]) -> AbstractContextManager[Path | None]:
    return nullcontext() if out is None else staged(Path(out), kind, names)


def _publish(stage: Path, out: Path) -> None:
    # In a new folder the record goes first, so that after a kill the files that were moved are known to be ours.
    replaces = (out / PROVENANCE).exists()
    new = sorted(_names(stage), key=lambda name: (name == PROVENANCE) == replaces)
    refuse_foreign(out, new)
    outdated = read_provenance(out).get("files", {}).keys() - set(new)
    outdated = [name for name in outdated if _is_inside(out, name) and _is_as_written(out, name)]
    with _uninterrupted():
        for name in outdated:
            (out / name).unlink()
        for name in new:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).replace(out / name)


def refuse_other_kind(out: Path, kind: str) -> None:
    """A result replaces only an earlier one of its own kind, as `provenance.json` names it."""
    if (found := read_provenance(out).get("kind", kind)) != kind:
        raise InputError(f"{out} holds the result of `{found}`, which this would replace; choose another folder")


def refuse_foreign(out: Path, names: list[str]) -> None:
    """Raise if writing these files would replace anything but our own, unchanged work."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; give a folder to write to")
    for name in names:
        if ((out / name).exists() or (out / name).is_symlink()) and not _is_as_written(out, name):
            raise InputError(
                f"{out / name} was not written by glancesim, or has changed since; move it or choose another folder"
            )


def _is_as_written(out: Path, name: str) -> bool:
    provenance, path = read_provenance(out), out / name
    if not provenance or not path.is_file():
        return False
    return name == PROVENANCE or provenance["files"].get(name) == sha256(path)


def _is_inside(out: Path, name: str) -> bool:
    return (out / name).resolve().is_relative_to(out.resolve())


def _names(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{out}: cannot write here ({error.strerror or error}); choose another folder") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C for the moment that it takes to move finished files into place."""
    stoppers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in stoppers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
