"""The regimes of the glance clock, as a study writes them."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from glancesim.compiled.distributions import is_number
from glancesim.errors import suggestion
from glancesim.models.glances.glance_file import GlanceFile
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.parameters import Parameters, number

_NAMED = ("routine", "task", "attentive", "logit", "recorded")


class TimedTask(Parameters):
    """Time-sharing from the start for this long, and routine driving after it."""

    task_s: float = number(..., "s", within=(0, math.inf))


class ScriptedGlances(Parameters):
    """Eyes on the road, except in these intervals."""

    off_path_s: tuple[tuple[float, float], ...]
    area: Focal = Focal.IN_VEHICLE

    @field_validator("off_path_s", mode="plain")
    @classmethod
    def _read_intervals(cls, intervals: Any) -> tuple[tuple[float, float], ...]:
        def is_interval(pair: Any) -> bool:
            return isinstance(pair, list | tuple) and len(pair) == 2 and all(map(is_number, pair))

        if not (isinstance(intervals, list | tuple) and all(map(is_interval, intervals))):
            raise ValueError("expected a list of [start, end] pairs, such as [[0.0, 3.2]]")
        ordered = sorted((float(start), float(end)) for start, end in intervals)
        for start, end in ordered:
            if not 0 <= start < end:
                raise ValueError(f"[{start:g}, {end:g}] must start at 0 or later, and end after it starts")
        for (_, end), (start, _) in pairwise(ordered):
            if start < end:
                raise ValueError(f"the glance from {start:g} s overlaps the one before; merge them")
        return tuple(ordered)

    @field_validator("area")
    @classmethod
    def _off_path_area(cls, area: Focal) -> Focal:
        if area < FIRST_OFF_PATH:
            raise ValueError("that area is on-path; choose from: mirror, roadside, in_vehicle")
        return area


Regime = Literal["routine", "task", "attentive", "logit", "recorded"] | TimedTask | ScriptedGlances | GlanceFile


def read_regime(written: Any) -> Any:
    if isinstance(written, str | Path) and Path(written).suffix:
        written = {"file": written}
    if isinstance(written, dict) and "file" in written:
        return GlanceFile.model_validate(written)
    if isinstance(written, dict):
        is_task = any(str(key).startswith("task") for key in written)
        return (TimedTask if is_task else ScriptedGlances).model_validate(written)
    if str(written).lower() not in _NAMED:
        forms = [*_NAMED, "{ task_s = 20 }", "{ off_path_s = [[0.0, 3.2]] }", "a .csv file"]
        raise ValueError(f"unknown value {written!r:.40}; {suggestion(str(written), forms)}")
    return str(written).lower()
