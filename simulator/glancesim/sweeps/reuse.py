"""Work that one cell has done and another need not repeat, such as a baseline that the varied keys leave alone."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from glancesim.engine.batches import Batch, Chunk, in_order
from glancesim.runs.workers import Workers

_CAPACITY_BYTES = 150_000_000
_ENTRY_BYTES = 10_000  # at least, so that the number of entries is bounded too


class Memo:
    """Values by key, for many threads. When it is full, the least recently used go."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._bytes, self._lock = 0, threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Any, size_bytes: int = 0) -> None:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, size_bytes + _ENTRY_BYTES
                self._bytes += size_bytes + _ENTRY_BYTES
            while self._bytes > _CAPACITY_BYTES:
                self._bytes -= self._entries.popitem(last=False)[1][1]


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
