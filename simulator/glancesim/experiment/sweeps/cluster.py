"""Cells on a Dask cluster. A cell is a task, which Dask runs again elsewhere if its worker dies."""

import ctypes
import pickle
import platform
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

from glancesim.compiled.snapshots import portable
from glancesim.errors import InputError
from glancesim.experiment.sweeps.cells import CellRunner, Finished, Results
from glancesim.experiment.sweeps.identity import code_digest
from glancesim.experiment.sweeps.plan import Plan
from glancesim.experiment.workers import Progress
from glancesim.models.registry import BUILT_IN, Registry

WAITING = "Waiting for a Dask worker"
CONNECT_TIMEOUT_S = 5
_CELLS_IN_FLIGHT = 4096
_RESUME = "Once it is back, run the same command again"
_SENT = WeakValueDictionary[bytes, Registry]()


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address, closed afterwards; or the user's own client, left open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('scheduler: Dask is not installed; run pip install "glancesim[cluster]"') from None
    if isinstance(scheduler, Client):
        if scheduler.status != "running":
            raise InputError(f"scheduler: the Dask client is {scheduler.status}; make a new one")
        yield scheduler
        return
    if not (isinstance(scheduler, str) and scheduler.strip()):
        raise InputError("scheduler: give an address such as tcp://HOST:8786, or a dask.distributed.Client")
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler} ({error}); start one with `dask scheduler`, and give the "
            "address that it prints"
        ) from None
    try:
        yield client
    finally:
        client.close()


def on_cluster(plan: Plan, cells: Sequence[int], client: Any, progress: Progress | None) -> Results:
    from distributed import KilledWorker, as_completed
    from distributed.client import ClosedClientError

    name, waiting, running = f"glancesim-{uuid.uuid4().hex[:8]}", iter(cells), set[Any]()
    try:
        while progress and not client.nthreads():
            progress(WAITING, 0, 1)
            time.sleep(0.5)
        # A task's result, unlike scattered data, can be made again after the workers that held it die.
        job = code_digest(), plan.inputs, _pickled(plan.registry)
        runner = client.submit(RemoteRunner, *job, key=(f"{name}-inputs", 0))

        def submit(count: int) -> list[Any]:
            futures = [
                client.submit(RemoteRunner.run, runner, cell, plan.cells[cell], key=(name, cell))
                for cell in islice(waiting, count)
            ]
            running.update(futures)
            return futures

        completed = as_completed(submit(_CELLS_IN_FLIGHT), loop=client.loop)
        while running:
            future = _next_done(completed, client)
            yield future.result()
            running.remove(future)
            completed.update(submit(1))
    except KilledWorker as error:
        raise InputError(f"cell {error.task[1]} ended several Dask workers; check their memory and logs") from None
    except (CancelledError, ClosedClientError, OSError) as error:
        raise InputError(f"the Dask cluster failed or was lost ({error!s:.200}). {_RESUME}") from None
    finally:
        if running and client.status == "running":
            with suppress(OSError):
                client.cancel(list(running))


def _next_done(completed: Any, client: Any) -> Any:
    """Dask's own wait may never end once its client has closed."""
    while client.status != "closed":
        if completed.has_ready():
            return next(completed)
        time.sleep(0.02)
    raise ConnectionError("its client has closed")


class RemoteRunner:
    """A `CellRunner` that each worker builds for itself, because compiled plug-ins exist in one process only."""

    def __init__(self, code: str, inputs: dict[str, bytes], plugins: bytes) -> None:
        self._job, self._lock = (code, inputs, plugins), threading.Lock()
        self._runner: CellRunner | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return RemoteRunner, self._job

    def run(self, cell: int, packed: bytes) -> Finished:
        code, inputs, plugins = self._job
        if code != code_digest():
            raise InputError(
                "a Dask worker has another version of glancesim, Python, NumPy, SciPy, Numba or pandas; "
                "start the workers from the same environment as this command"
            )
        with self._lock:
            if self._runner is None:
                _reuse_freed_memory()
                self._runner = CellRunner(inputs, _unpickled(plugins))
        return self._runner(cell, packed)


def _reuse_freed_memory() -> None:
    """Dask starts workers with glibc giving every freed array back at once, which costs a tenth of a cell's time."""
    if platform.libc_ver()[0] == "glibc":
        libc, trim_threshold, mmap_threshold = ctypes.CDLL(None), -1, -3
        libc.mallopt(trim_threshold, 128 << 20)
        libc.mallopt(mmap_threshold, 32 << 20)


def _pickled(registry: Registry) -> bytes:
    pickled = portable(registry.own)
    _SENT[pickled] = registry
    return pickled


def _unpickled(pickled: bytes) -> Registry:
    """A worker in the sender's own process takes the classes themselves, which unpickling would overwrite."""
    return _SENT.get(pickled) or BUILT_IN.including(pickle.loads(pickled))
