"""The brake presses in recorded following, and the time in which there could have been one."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, Floats
from glancesim.engine.memory import Template
from glancesim.inference.calibration.replaying import needs_along, urges_along
from glancesim.models.glances.logit import FIRST_OFF_PATH
from glancesim.models.mind import TICK_S
from glancesim.models.responses.braking import USUAL_LIMIT_MPS2
from glancesim.models.responses.naturalistic.model import Naturalistic

# A press is a conflict if the driver brakes this hard, and the lead calls for half as much.
CONFLICT_MPS2 = 4.0
OFF_PEDAL_TICKS = 5  # a press that follows a release more closely belongs to the last one
_SEEN_TICKS = 6  # a lead must have been tracked this long before a press can be for it
_SLOWEST_MPS, _STOPPING_MPS = 2.0, 1.0
_LONGEST_PRESS_TICKS, _PEAK_TICKS = 60, 30
_TOO_LATE_S = 0.8  # of time to brake


@dataclass(frozen=True, eq=False)
class Presses:
    """`ticks` has `need_mps2`, `time_to_brake_s`, `is_free` (a press could come) and `is_press`.

    `table` has a row per press, with its `first` tick and the `stop` of its braking.
    """

    ticks: pd.DataFrame
    table: pd.DataFrame
    seen: Floats
    passed_leads: int

    @classmethod
    def found_in(cls, ticks: pd.DataFrame) -> Self:
        ticks = ticks.assign(inverse_tau=(ticks.speed_mps - ticks.lead_speed_mps) / ticks.gap_m)
        seen, (needs, times_to_brake) = _as_seen(ticks), np.empty((2, len(ticks)))
        needs_along(_assumed(), USUAL_LIMIT_MPS2, seen, needs, times_to_brake)
        ticks = ticks.assign(need_mps2=needs, time_to_brake_s=times_to_brake)
        has_history = ticks.groupby("track").cumcount() >= _SEEN_TICKS
        is_free = has_history & (ticks.released_ticks >= OFF_PEDAL_TICKS) & (ticks.speed_mps > _SLOWEST_MPS)
        is_press = is_free & (ticks.brake == 1)
        stretch = (~is_free).cumsum()[is_free]
        # Nobody who neither brakes nor crashes by then has this object in their path.
        was_passed = ~is_press[is_free].groupby(stretch).any() & (
            ticks.time_to_brake_s[is_free].groupby(stretch).min() < _TOO_LATE_S
        )
        is_free[is_free] = ~was_passed[stretch].to_numpy()
        ticks = ticks.assign(is_free=is_free, is_press=is_press)
        return cls(ticks, _press_table(ticks), seen, int(was_passed.sum()))

    def urges(self, foresight_s: float) -> Floats:
        urges = np.empty(len(self.seen))
        urges_along(_assumed(), USUAL_LIMIT_MPS2, foresight_s, self.seen, urges)
        return urges

    @property
    def hours(self) -> float:
        return len(self.ticks) * TICK_S / 3600


def _as_seen(ticks: pd.DataFrame) -> Floats:
    """With the eyes away, the state stays as it was last seen. Where the gaze is unknown, they count as on the road."""
    states = ticks[["gap_m", "speed_mps", "lead_speed_mps", "lead_accel_mps2"]]
    held = states.mask(ticks.point >= FIRST_OFF_PATH, axis="index").groupby(ticks.track).ffill()
    return np.array(held.fillna({"gap_m": np.inf}).fillna(0.0), order="C")


@cache
def _assumed() -> Array:
    """The driver's record, for the parameters that are not estimated."""
    template = Template([(Naturalistic, 1)])
    template.write(template.block(0), Naturalistic(), np.zeros(1), "response")
    return template.block(0)


def _press_table(ticks: pd.DataFrame) -> pd.DataFrame:
    first = np.flatnonzero(ticks.is_press)
    ends = np.flatnonzero((ticks.brake == 0) | (ticks.speed_mps < _STOPPING_MPS) | ticks.track.diff().ne(0))
    stop = np.minimum(np.append(ends, len(ticks))[np.searchsorted(ends, first, "right")], first + _LONGEST_PRESS_TICKS)
    table = ticks.iloc[first][["driver", "event", "time_s", "speed_mps", "inverse_tau"]].reset_index(drop=True)
    table = table.assign(first=first, stop=stop)
    table["peak_decel_mps2"] = _peaks(-ticks.accel_mps2.to_numpy(), first, stop)
    table["peak_need_mps2"] = _peaks(ticks.need_mps2.to_numpy(), first - _SEEN_TICKS, stop)
    is_sudden = _peaks(-ticks.accel_mps2.to_numpy(), first, np.minimum(stop, first + _PEAK_TICKS)) >= CONFLICT_MPS2
    return table.assign(is_conflict=is_sudden & (table.peak_need_mps2 >= CONFLICT_MPS2 / 2))


def _peaks(values: Floats, firsts: Array, stops: Array) -> Floats:
    return np.array([values[first:stop].max() for first, stop in zip(firsts, stops, strict=True)])
