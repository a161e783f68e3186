"""Annotated classes that describe NumPy records.

A rule is annotated with the class, so mypy checks its fields, and is called with a record of the derived dtype.
"""

from enum import IntEnum
from functools import cache
from typing import Annotated, Any, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]

_SCALARS = {float: np.float64, int: np.int64, bool: np.bool_, np.uint64: np.uint64}


class Record:
    """Base of every record class. Class-level values are the fields' initial values; the rest start at zero.

    A field is a float, int, bool, IntEnum, another record, or `Annotated[Array, dtype, shape]`.
    Fields of any other type stay on the Python side.
    """

    @classmethod
    def initial_values(cls) -> dict[str, Any]:
        return {name: getattr(cls, name) for name in stored_fields(cast(type, cls)) if hasattr(cls, name)}


@cache
def stored_fields(cls: type) -> dict[str, Any]:
    """The fields that compiled code sees, each with its record class or NumPy type."""
    storage = {name: _storage(hint) for name, hint in get_type_hints(cls, include_extras=True).items()}
    return {name: kind for name, kind in storage.items() if kind is not None and not name.startswith("_")}


@cache
def dtype_of(cls: type) -> np.dtype[np.void]:
    """The aligned dtype of a record class."""
    fields = [(name, dtype_of(k) if _is_record(k) else k) for name, k in stored_fields(cls).items()]
    return np.dtype(fields, align=True)


@cache
def without(cls: type, hidden: frozenset[str]) -> np.dtype[np.void]:
    """The dtype of the same memory, with no way to these fields."""
    whole = dtype_of(cls)
    return whole[[name for name in stored_fields(cls) if name not in hidden]] if hidden else whole


def blank(cls: type, count: int = 1) -> Array:
    """An array of records in their initial state."""
    return np.repeat(_prototype(cls), count)


@cache
def _prototype(cls: Any) -> Array:
    record = np.zeros(1, dtype_of(cls))
    for name, kind in stored_fields(cls).items():
        if _is_record(kind):
            record[name] = _prototype(kind)
    for name, value in cls.initial_values().items():
        record[name] = value
    return record


def _storage(hint: Any) -> Any:
    if get_origin(hint) is Annotated and get_args(hint)[0] != Array:
        return _storage(get_args(hint)[0])
    if get_origin(hint) is Annotated:
        _, element, shape = get_args(hint)
        return np.dtype((element, shape))
    if isinstance(hint, type) and issubclass(hint, IntEnum):
        return np.int64
    return hint if _is_record(hint) else _SCALARS.get(hint)


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)
