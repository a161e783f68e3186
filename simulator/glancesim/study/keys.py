"""Dotted keys, and the places in a study's tables that they name."""

import tomllib
from collections.abc import Mapping
from typing import Any

from glancesim.errors import InputError

Table = dict[str, Any]

Place = tuple[str, ...]
"""The keys that lead to a table."""


def nest(key: str, value: Any) -> Table:
    """`nest("a.b", 1)` is `{"a": {"b": 1}}`. Parts of the key may be quoted, as in TOML."""
    try:
        nested = inner = tomllib.loads(f"{key} = 0")
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(f"{key!r:.60} is not a key; write it like conflict.speed_kmh") from None
    while isinstance(inner[last := next(iter(inner))], dict):
        inner = inner[last]
    inner[last] = value
    return nested


def place_of(key: str) -> Place:
    """The parts of a dotted key."""
    parts, table = [], nest(key, None)
    while table is not None:
        [(part, table)] = table.items()
        parts.append(part)
    return tuple(parts)


def at(table: Any, place: Place) -> Any:
    """The value at a place, or None."""
    for part in place:
        table = table.get(part) if isinstance(table, Mapping) else None
    return table


def without(table: Table, place: Place) -> Table:
    first, *rest = place
    kept = {key: value for key, value in table.items() if key != first}
    return table | {first: without(table[first], tuple(rest))} if rest else kept


def parse_setting(written: str) -> tuple[str, Any]:
    """Split KEY=VALUE."""
    key, equals, value = written.partition("=")
    if not equals or not value.strip():
        raise InputError(f"--set {written}: write KEY=VALUE, such as conflict.speed_kmh=80")
    return key.strip(), parse_value(value)


def parse_value(written: str) -> Any:
    """A TOML value, or else plain text."""
    try:
        return tomllib.loads(f"value = {written}")["value"]
    except (ValueError, RecursionError):
        return written.strip()
