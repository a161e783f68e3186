"""Seeds as Mesa's users give them, and what `mesa.batch_run` needs of a model."""

import inspect
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import mesa
import numpy as np

from glancesim.compiled.streams import MAX_SEED
from glancesim.errors import InputError


def seed_from(rng: Any) -> int | None:
    """A whole number is the study's seed itself. Anything else that NumPy can seed from draws one."""
    if rng is None or (isinstance(rng, Integral) and 0 <= int(rng) <= MAX_SEED):
        return None if rng is None else int(rng)
    try:
        return int(np.random.default_rng(rng).integers(MAX_SEED))
    except (TypeError, ValueError):
        raise InputError(f"rng: {rng!r:.40} is no seed; give a whole number from 0, or a NumPy Generator") from None


def batch_iteration() -> int | None:
    """The iteration of the `mesa.batch_run` that is making a model now, if one is.

    Mesa tells a model neither that nor, before 3.4, any seed. Unseeded models could differ by chance instead, but
    then no script would give the same numbers twice.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__") == "mesa.batchrunner" and "iteration" in frame.f_locals:
            return int(frame.f_locals["iteration"])
    return None


def outcome_collector(outcome: Callable[[], dict[str, Any]], names: Iterable[str]) -> Any:
    """Reports each of these entries of the outcome."""
    return mesa.DataCollector({name: lambda _, name=name: outcome()[name] for name in names})
