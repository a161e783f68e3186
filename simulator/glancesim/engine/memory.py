"""One block of memory that holds several record arrays, with the list of numbers to draw into it for each run."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np

from glancesim.compiled.distributions import Distribution
from glancesim.compiled.records import Array, Floats, Record, blank, stored_fields
from glancesim.compiled.streams import key_of
from glancesim.engine.scene import Column
from glancesim.engine.state import Draw
from glancesim.parameters import Parameters

Kind = TypeVar("Kind", bound=Record)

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
        self._pointers: list[Array] = []
        for number, array in enumerate(arrays):
            self.block(number)[:] = array

    def block(self, number: int, words: Floats | None = None) -> Array:
        """A record array within the template, or within a copy of it."""
        offset, dtype, count = self._layout[number]
        return np.ndarray(count, dtype, self.words if words is None else words, offset)

    def slots(self, target: Array) -> Array:
        """Where the elements of a view start, in words."""
        first = target.ctypes.data - self.words.ctypes.data
        return np.asarray((first + target.strides[0] * np.arange(len(target))) // _WORD)

    def instance(self) -> tuple[Floats, Floats]:
        """Memory for one thread, and what each run resets it to."""
        memory = self.words.copy()
        first = self.words.copy()
        for slots in self._pointers:
            first.view(np.int64)[slots] += memory.ctypes.data
        return memory, first

    def writer(self, _: type[Kind], target: Array, owners: Array, purpose: str) -> Kind:
        """Stands for these records: what is assigned to one of its fields is written to them all."""
        return cast(Kind, _Writer(self, target, owners, purpose))

    def write(self, target: Array, value: Any, owners: Array, purpose: str) -> None:
        """Store a value, a record's values, or the instruction to draw one from each owner's stream."""
        if isinstance(value, Distribution | Column):
            self._add_draws(target, value, owners, purpose)
        elif isinstance(value, Record):
            for name, item in stored_values(value).items():
                self.write(target[name], item, owners, f"{purpose}.{name}")
        else:
            target[:] = math.nan if value is None else value

    def link(self, links: Array, step_address: int, own: Array) -> None:
        """Point each `Link` at a plug-in's code, and at its own record of that plug-in."""
        links["step_address"] = step_address
        links["own_address"] = _WORD * self.slots(own)
        self._pointers.append(self.slots(links["own_address"]))

    def _add_draws(self, target: Array, source: Distribution | Column, owners: Array, purpose: str) -> None:
        draws = blank(Draw, len(target))
        draws["slot"] = self.slots(target)
        draws["owner"] = owners
        draws["purpose"] = key_of(purpose)
        if isinstance(source, Column):
            draws["column"] = self._columns.index(source.name)
        else:
            draws["distribution"] = source.family, source.a, source.b, source.low, source.high
        self.draws.append(draws)


def stored_values(record: Record) -> dict[str, Any]:
    """Of parameters; or those of a dataclass that a blank record does not hold already."""
    if isinstance(record, Parameters):
        return record.stored_values()
    values = {name: getattr(record, name) for name in stored_fields(cast(type, type(record)))}
    return {name: value for name, value in values.items() if value is not getattr(type(record), name, None)}


class _Writer:
    _place: tuple[Template, Array, Array, str]

    def __init__(self, template: Template, target: Array, owners: Array, purpose: str) -> None:
        vars(self)["_place"] = template, target, owners, purpose

    def __getattr__(self, name: str) -> "_Writer":
        template, target, owners, purpose = self._place
        return _Writer(template, target[name], owners, f"{purpose}.{name}")

    def __setattr__(self, name: str, value: Any) -> None:
        template, target, owners, purpose = self._place
        template.write(target[name], value, owners, f"{purpose}.{name}")
