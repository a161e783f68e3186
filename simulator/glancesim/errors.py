"""The one error that bad input raises, and the commonest ways to word it."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Something the user gave is wrong. The message says where, and how to fix it."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or else all of them."""
    names = list(known)
    nearest = get_close_matches(word.lower(), names, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from: {', '.join(names)}"


def known(name: str, names: Iterable[str], lack: str) -> str:
    """The name, if it is among these. `lack` starts the message, as in "this fit has no condition"."""
    names = list(names)
    if name not in names:
        raise InputError(f"{lack} '{name}'; {suggestion(str(name), names[:50])}")
    return name


def check_whole(name: str, value: object, low: int, high: int) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{name}: {value!r:.40} is out of range; use a whole number from {low} to {high:,}")
