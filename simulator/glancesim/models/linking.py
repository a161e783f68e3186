"""Compiling a plug-in on its own, so that the engine can call it by address, and knowing which code that is."""

import hashlib
import re
import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from glancesim.compiled.internals import Linked, NumbaError, link
from glancesim.compiled.jit import checked_step, own_step, source_hash
from glancesim.compiled.records import dtype_of, stored_fields, without
from glancesim.compiled.snapshots import Snapshot, is_ours, snapshot_of
from glancesim.errors import InputError, suggestion
from glancesim.models.plugins import Interface, Plugin

_UNSEEDED = re.compile(r"@numba_get_(np|py)_random_state")
# Numba numbers its own symbols differently in each process. Each is defined in the code that uses it.
_NUMBA_SYMBOL = re.compile(r"(?<![\w.])(?:_ZN|\.const\.pickle|\.bytes\.-?)[\w.$]+")
_COMMENT = re.compile(r"^(?:;|source_filename).*", re.MULTILINE)


@dataclass(frozen=True)
class Code:
    """`digest` is the same in any process that compiles the same instructions and constants."""

    address: int
    digest: str


_USERS: dict[Hashable, tuple[Code, Linked, Snapshot]] = {}  # the last two only have to stay alive
_COMPILING = threading.Lock()


def code_of(plugin: type[Plugin], interface: Interface | None = None) -> Code:
    """A user's `step` is compiled again whenever it, or anything that it reads, has changed."""
    function = plugin.step
    interface = interface or plugin.interface
    own = dtype_of(plugin)
    given = without(interface.record, frozenset(interface.hidden))
    if is_ours(plugin.__module__):
        return Code(_ours(function, own, given).address, source_hash())
    snapshot = snapshot_of(function)
    key = snapshot.digest, own, given
    with _COMPILING:
        if key not in _USERS:
            _check_class(plugin)
            linked = _checked(f"{plugin.__name__}.step", snapshot.copy(), own, given, interface)
            _USERS[key] = Code(linked.address, _digest(linked, snapshot)), linked, snapshot
    return _USERS[key][0]


def identity_of(plugin: Plugin) -> str:
    """A digest of all that the engine gets from a plug-in."""
    kind = type(plugin)
    code = code_of(kind).digest if kind.has_step() else None
    values = {name: np.asarray(value).tolist() for name, value in plugin.stored_values().items()}
    parts = [kind.key(), kind.draws_key(), kind.outputs(), code, values, plugin.traits()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _ours(function: Any, own: np.dtype[Any], given: np.dtype[Any]) -> Linked:
    return link(own_step(function), own, given)


def _check_class(plugin: type[Plugin]) -> None:
    if plugin.step is Plugin.step:
        raise InputError(f"{plugin.__name__} needs a method step(self, {plugin.interface.record.__name__.lower()})")
    for name in plugin.outputs():
        if stored_fields(plugin).get(name) is not np.float64:
            raise InputError(f"{plugin.__name__}.{name}: an output is a float; write {name}: float = gs.output(…)")


def _checked(name: str, function: Any, own: np.dtype[Any], given: np.dtype[Any], interface: Interface) -> Linked:
    try:
        linked = link(checked_step(function), own, given)
    except KeyError as error:
        fields = [*(given.names or ()), *(own.names or ())]
        raise InputError(f"{name} uses {_missing(error.args[0], fields, interface.hidden)}") from None
    except (NumbaError, TypeError) as error:
        raise InputError(f"Numba cannot compile {name}:\n{error}") from None
    if not linked.returns_nothing:
        raise InputError(f"{name} must return nothing; it acts on the record that it is given")
    if _UNSEEDED.search(linked.llvm_text):
        raise InputError(
            f"{name} draws from np.random or random, which no seed of a study controls, so treatments would not be "
            "paired and runs could not be replayed; use gs.random_normal or gs.random_uniform"
        )
    for field in set(linked.assigned_fields()) - set(interface.writable):
        raise InputError(f"{name} sets {field}, which it can only read; it can set {', '.join(interface.writable)}")
    return linked


def _missing(field: str, fields: list[str], hidden: Mapping[str, str]) -> str:
    if field in hidden:
        return f"'{field}', {hidden[field]}"
    return f"the unknown field '{field}'; {suggestion(field, fields)}"


def _digest(linked: Linked, snapshot: Snapshot) -> str:
    numbers: dict[str, int] = {}
    instructions = _COMMENT.sub("", linked.llvm_text)
    instructions = _NUMBA_SYMBOL.sub(lambda symbol: str(numbers.setdefault(symbol[0], len(numbers))), instructions)
    outside = snapshot.digest if linked.reads_by_address else ""
    return hashlib.sha256((instructions + outside).encode()).hexdigest()
