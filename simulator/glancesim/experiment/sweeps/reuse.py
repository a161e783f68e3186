"""Work that one cell has done and another need not repeat, such as a baseline that the varied keys leave alone."""

import threading
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

from glancesim.engine.batches import Batch, Chunk, in_order
from glancesim.experiment.workers import Workers

_CAPACITY_BYTES = 150_000_000
_ENTRY_BYTES = 10_000  # at least, so that the number of entries is bounded too


class Memo:
    """Values by key, for many threads. When it is full, the least recently used go."""

    def __init__(self) -> None:
        self._entries = LRUCache[Hashable, tuple[Any, int]](_CAPACITY_BYTES, getsizeof=itemgetter(1))
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key, (None, 0))[0]

    def put(self, key: Hashable, value: Any, size_bytes: int = 0) -> None:
        with self._lock, suppress(ValueError):  # which says that it is too large to keep
            self._entries[key] = value, size_bytes + _ENTRY_BYTES


@dataclass
class ReusingWorkers(Workers):
    """A chunk is known by what the engine would read, so one from the memo is the one that it would compute."""

    memo: Memo = field(default_factory=Memo)

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        tasks = (chunk if chunk.log else partial(self._once, chunk, chunk.blueprint.fingerprint) for chunk in chunks)
        return in_order(tasks, self.threads, self.pool)

    def _once(self, chunk: Chunk, fingerprint: bytes) -> Batch:
        key = fingerprint, chunk.seed, chunk.runs, chunk.other_posterior
        batch: Batch | None = self.memo.get(key)
        if batch is None:
            batch = chunk()
            self.memo.put(key, batch._replace(vehicle_steps=0), batch.outcomes.nbytes)
        return batch
