"""The finished cells of a sweep that is under way. SQLite keeps each whole or not at all, whatever stops us."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from glancesim.errors import InputError
from glancesim.experiment.sweeps.cells import Finished

CHECKPOINT, LOCK = ".checkpoint", ".lock"
_FORMAT = 1
_CELL_COLUMNS = "cell INTEGER PRIMARY KEY, estimates, runs, is_precise, uneventful_crashes, vehicle_steps, wall_s"


class Checkpoint:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database

    def cells(self) -> set[int]:
        return {cell for (cell,) in self._database.execute("SELECT cell FROM cells")}

    def add(self, finished: Finished, wall_s: float) -> None:
        """`wall_s` is the time since the cell before it."""
        with self._database:
            self._database.execute("INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?)", (*finished, wall_s))

    def finished(self) -> Iterator[Finished]:
        """In order of cell."""
        return (Finished(*row[:-1]) for row in self._database.execute("SELECT * FROM cells ORDER BY cell"))

    @property
    def wall_s(self) -> float:
        return float(self._database.execute("SELECT total(wall_s) FROM cells").fetchone()[0])


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Hold a folder against other sweeps. The system frees the lock when a process dies."""
    with saving(out):
        out.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(out / LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"{out}: another sweep is writing here; wait for it, or choose another folder") from None
    with held:
        yield


@contextmanager
def checkpoint_in(out: Path, fingerprint: str) -> Iterator[Checkpoint]:
    """The checkpoint of this sweep and no other. It stays until `discard` is called."""
    folder, identity = out / CHECKPOINT, f"{_FORMAT} {fingerprint}"
    with saving(out):
        folder.mkdir(exist_ok=True)
        with closing(sqlite3.connect(folder / "cells.sqlite")) as database:
            database.execute("CREATE TABLE IF NOT EXISTS sweep (identity)")
            database.execute(f"CREATE TABLE IF NOT EXISTS cells ({_CELL_COLUMNS})")
            checkpoint = Checkpoint(folder, database)
            if not checkpoint.cells():
                with database:
                    database.execute("DELETE FROM sweep")
                    database.execute("INSERT INTO sweep VALUES (?)", (identity,))
            if database.execute("SELECT identity FROM sweep").fetchall() != [(identity,)]:
                raise another_sweep(out)
            yield checkpoint


def discard(out: Path) -> None:
    shutil.rmtree(out / CHECKPOINT, ignore_errors=True)


def another_sweep(out: Path) -> InputError:
    return InputError(
        f"{out} holds the results of a different study, design, input file or version of the code; "
        "choose another folder, or delete this one"
    )


@contextmanager
def saving(out: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"{out}: cannot write here ({getattr(error, 'strerror', None) or error}). "
            "Finished cells are kept: make room, and run the same command again"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{out / CHECKPOINT} is damaged ({error}); delete it to start the sweep again") from None
