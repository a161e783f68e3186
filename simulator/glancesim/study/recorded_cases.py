"""Recordings as cases: a row each, whose columns fill the scripts of the two vehicles."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glancesim.compiled.records import Floats
from glancesim.engine.scene import column
from glancesim.engine.state import Action, Event
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.study.recordings import GRID_S, Recording
from glancesim.units import KMH

Script = tuple[Event, ...]


class Scripts(NamedTuple):
    """`looks` is None for recordings without gaze."""

    columns: dict[str, Floats]
    lead: Script
    follower: Script
    looks: Script | None


def starts_of(recordings: Sequence[Recording]) -> pd.DataFrame:
    rows = [
        (r.speed_mps[0] / KMH, r.gap_m, r.lead_speed_mps[0] / KMH, r.started_s, r.response_s, r.weight)
        for r in recordings
    ]
    names = pd.Index([recording.name for recording in recordings], name="case")
    return pd.DataFrame(rows, names, ["speed_kmh", "gap_m", "lead_speed_kmh", "started_s", "response_s", "weight"])


def scripts_of(recordings: Sequence[Recording]) -> Scripts:
    """Past its last sample each vehicle holds its speed: the follower from the response, the lead from the end."""
    columns: dict[str, Floats] = {}

    def add(name: str, series: list[Any], filler: float) -> list[float]:
        padded = np.full((max(map(len, series)), len(series)), filler)
        for case, values in enumerate(series):
            padded[: len(values), case] = values
        columns.update({f"{name} {number}": row for number, row in enumerate(padded)})
        return [column(f"{name} {number}") for number in range(len(padded))]

    def speeds(name: str, series: list[Floats]) -> Script:
        accels = add(name, [np.append(np.diff(speed) / GRID_S, 0.0) for speed in series], 0.0)
        return tuple(Event(at_s=k * GRID_S, accel_mps2=a) for k, a in enumerate(accels))

    def looks_at(point: Focal) -> Script:
        spans_by_case = [[(start, end - start) for start, end, at in r.looks or () if at == point] for r in recordings]
        starts = add(f"{point.name} start", [[start for start, _ in own] for own in spans_by_case], np.inf)
        durations = add(f"{point.name} duration", [[duration for _, duration in own] for own in spans_by_case], 0.0)
        spans = zip(starts, durations, strict=True)
        return tuple(Event(action=Action.LOOK, area=point, at_s=at_s, duration_s=span_s) for at_s, span_s in spans)

    lead, follower = (
        speeds("lead", [r.lead_speed_mps for r in recordings]),
        speeds("own", [r.speed_mps for r in recordings]),
    )
    looks = tuple(look for point in Focal if point >= FIRST_OFF_PATH for look in looks_at(point))
    return Scripts(columns, lead, follower, None if recordings[0].looks is None else looks)
