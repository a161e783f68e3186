"""The built-in glance models that need no file."""

import math
from itertools import pairwise
from typing import Any

from pydantic import field_validator

from glancesim.compiled.distributions import is_number
from glancesim.models.glances.glance_model import GlanceModel, Look, Regime
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.parameters import number


class Routine(GlanceModel):
    """As Morando's drivers, with time-sharing sequences among long on-path glances."""

    def regime(self) -> Regime:
        return Regime("routine", may_be_a_task=False)


class Task(GlanceModel):
    """Time-sharing throughout."""

    def regime(self) -> Regime:
        return Regime("task", task_s=math.inf)


class Attentive(GlanceModel):
    """Never off-path."""

    def regime(self) -> Regime:
        return Regime("attentive", has_clock=False, knows_mirror=True, may_be_a_task=False)


class LogitAlone(GlanceModel):
    """Wong's model, which crosses between the zones by itself."""

    def regime(self) -> Regime:
        return Regime("logit", has_clock=False, logit_only=True, may_be_a_task=False)

    @classmethod
    def key(cls) -> str:
        return "logit"


class Recorded(GlanceModel):
    """As the driver of a recorded conflict looked."""

    def regime(self) -> Regime:
        return Regime("recorded", has_clock=False, is_recorded=True)


class TimedTask(GlanceModel):
    """Time-sharing from the start for this long, and routine driving after it."""

    known_by = "task_s"

    task_s: float = number(..., "s", within=(0, math.inf))

    def regime(self) -> Regime:
        return Regime(f"a task for {self.task_s} s, then routine", task_s=self.clipped().task_s)


class ScriptedGlances(GlanceModel):
    """Eyes on the road, except in these intervals."""

    known_by = "off_path_s"

    off_path_s: tuple[tuple[float, float], ...]
    area: Focal = Focal.IN_VEHICLE

    def regime(self) -> Regime:
        return Regime("scripted", has_clock=False, looks=tuple(Look(*span, self.area) for span in self.off_path_s))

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
