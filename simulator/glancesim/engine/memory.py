"""One block of memory that holds several record arrays, with the list of numbers to draw into it for each run."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glancesim.compiled.distributions import Distribution
from glancesim.compiled.records import Array, Floats, blank
from glancesim.compiled.streams import key_of
from glancesim.engine.scene import Column
from glancesim.engine.state import Draw
from glancesim.parameters import Parameters

_WORD = 8  # bytes


class Template:
    """A run starts as a copy of `words`, into which `draws` are made."""

    def __init__(self, blocks: Sequence[tuple[type, int]], columns: Sequence[str] = ()) -> None:
        arrays = [blank(cls, count) for cls, count in blocks]
        starts = np.cumsum([0] + [math.ceil(array.nbytes / _WORD) for array in arrays])
        self._layout = [(int(start) * _WORD, a.dtype, len(a)) for start, a in zip(starts, arrays, strict=False)]
        self._columns = list(columns)
        self.words: Floats = np.zeros(starts[-1])
        self.draws: list[Array] = []
        for number, array in enumerate(arrays):
            self.block(number)[:] = array

    def block(self, number: int, words: Floats | None = None) -> Array:
        """A record array within the template, or within a copy of it."""
        offset, dtype, count = self._layout[number]
        return np.ndarray(count, dtype, self.words if words is None else words, offset)

    def offsets(self, target: Array) -> Array:
        """Where the elements of a view are, in bytes from the start."""
        return np.asarray(target.ctypes.data - self.words.ctypes.data + target.strides[0] * np.arange(len(target)))

    def write(self, target: Array, value: Any, owners: Array, purpose: str) -> None:
        """Store a value, a table of them, or the instruction to draw one from each owner's stream."""
        if isinstance(value, Parameters):
            value = value.stored_values()
        if isinstance(value, Mapping):
            for name, item in value.items():
                self.write(target[name], item, owners, f"{purpose}.{name}")
        elif isinstance(value, Distribution | Column):
            self._add_draws(target, value, owners, purpose)
        else:
            target[:] = math.nan if value is None else value

    def _add_draws(self, target: Array, source: Distribution | Column, owners: Array, purpose: str) -> None:
        draws = blank(Draw, len(target))
        draws["slot"], draws["owner"], draws["purpose"] = self.offsets(target) // _WORD, owners, key_of(purpose)
        if isinstance(source, Column):
            draws["column"] = self._columns.index(source.name)
        else:
            draws["distribution"] = source.family, source.a, source.b, source.low, source.high
        self.draws.append(draws)
