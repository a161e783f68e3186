"""From what the sensors wrote to how both vehicles moved.

A speedometer and a radar lag behind an accelerometer. Left in, the radar's lag makes the lead seem to brake whenever
the follower does, and hides the driver's delay.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter

from glancesim.compiled.records import Array, Floats
from glancesim.models.mind import TICK_S

_LAGS = range(11)  # in ticks
_DRIFT_TICKS = 61  # over longer times than this the speedometer is right, and over shorter ones the accelerometer
_SHORTEST_TRACK_TICKS = 15
_SMOOTHING_TICKS, _LEAST_SMOOTHING_TICKS, _NOISELESS_MPS = 7, 3, 0.002
_MAX_ACCEL_MPS2 = 12.0  # anything more is an impact
_JUMP_M = 5.0  # in the gap, beyond what the speeds explain: another lead


class Sensors(NamedTuple):
    speedometer_lag_s: float
    radar_lag_s: float
    smoothing_s: float


def following(drives: pd.DataFrame) -> tuple[pd.DataFrame, Sensors]:
    """The ticks behind a lead, by `track`, with both vehicles' speeds and accelerations."""
    needed = drives.columns.intersection(["speed_mps", "accel_mps2", "brake"])
    drives = _pieces(drives, drives[needed].notna().all(axis="columns"), drives.recording, "recording")
    drives, speedometer_lag = _own_motion(drives)
    drives["released_ticks"] = _ticks_off_pedal(drives)
    rate = drives.range_rate_mps if "range_rate_mps" in drives else drives.lead_speed_mps - drives.speed_mps
    jumps = (drives.gap_m.diff() - rate * TICK_S).abs() > _JUMP_M
    track = (jumps | drives.track.diff().ne(0) | drives.recording.diff().ne(0)).astype(int).cumsum()
    ticks = _pieces(drives, (drives.gap_m > 0) & rate.notna(), track, "track")

    radar_lag = 0
    if "lead_speed_mps" not in ticks:
        radar_lag = _smoothest(lambda lag: ticks.speed_mps + _later(ticks, "range_rate_mps", "track", lag), ticks.track)
        ticks["lead_speed_mps"] = ticks.speed_mps + _later(ticks, "range_rate_mps", "track", radar_lag)
        ticks["gap_m"] = _later(ticks, "gap_m", "track", radar_lag)
        ticks = _pieces(ticks, ticks.gap_m.notna(), ticks.track, "track")
    window = _window_for(ticks)
    ticks["lead_accel_mps2"] = _by(ticks.track, ticks.lead_speed_mps, lambda speed: _line(speed, window, slope=True))
    ticks["lead_speed_mps"] = _by(ticks.track, ticks.lead_speed_mps, lambda speed: _line(speed, window)).clip(0)
    return ticks, Sensors(*(round(count * TICK_S, 1) for count in (speedometer_lag, radar_lag, window)))


def _pieces(ticks: pd.DataFrame, is_kept: "pd.Series[bool]", group: "pd.Series[int]", name: str) -> pd.DataFrame:
    """The unbroken runs of kept ticks that are long enough, numbered in the column `name`."""
    piece = (~is_kept | group.diff().ne(0)).cumsum()[is_kept]
    piece = piece[piece.groupby(piece).transform("size") >= _SHORTEST_TRACK_TICKS]
    return ticks.loc[piece.index].assign(**{name: pd.factorize(piece)[0]}).reset_index(drop=True)


def _own_motion(drives: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    recording = drives.recording
    if "accel_mps2" not in drives:
        return drives.assign(accel_mps2=_by(recording, drives.speed_mps, _change)), 0
    accel_mps2 = drives.accel_mps2.clip(-_MAX_ACCEL_MPS2, _MAX_ACCEL_MPS2)
    gained_mps = accel_mps2.groupby(recording).cumsum() * TICK_S
    lag = _smoothest(lambda lag: _later(drives, "speed_mps", "recording", lag) - gained_mps, recording, ticks_apart=10)
    error_mps = (_later(drives, "speed_mps", "recording", lag) - gained_mps).groupby(recording).ffill()
    drift_mps = _by(recording, error_mps, lambda error: _line(error, _DRIFT_TICKS))
    offset_mps2 = _by(recording, error_mps, lambda error: _line(error, _DRIFT_TICKS, slope=True))
    return drives.assign(speed_mps=(gained_mps + drift_mps).clip(0), accel_mps2=accel_mps2 + offset_mps2), lag


def _ticks_off_pedal(drives: pd.DataFrame) -> "pd.Series[int]":
    """How many of the ticks just before each had the pedal up."""
    was_down = drives.brake.shift().ne(0) | drives.recording.diff().ne(0)
    return drives.groupby(was_down.cumsum()).cumcount()


def _later(ticks: pd.DataFrame, column: str, within: str, lag: int) -> "pd.Series[float]":
    return ticks.groupby(within)[column].shift(-lag)


def _smoothest(series_at: Callable[[int], "pd.Series[float]"], group: "pd.Series[int]", ticks_apart: int = 4) -> int:
    """The lag at which two sensors, combined, bend least."""
    bends = pd.DataFrame({lag: _difference(series_at(lag), group, ticks_apart, 2) for lag in _LAGS}).dropna()
    return int(np.argmin(bends.abs().sum()))


def _difference(
    values: "pd.Series[float]", group: "pd.Series[int]", ticks_apart: int, order: int
) -> "pd.Series[float]":
    for _ in range(order):
        values = values.groupby(group).diff(ticks_apart)
    return values


def _window_for(ticks: pd.DataFrame) -> int:
    """Smoothing blurs the moment that the lead brakes, so a simulator's exact speeds are spared it."""
    is_noisy = _difference(ticks.lead_speed_mps, ticks.track, 2, 3).abs().median() > _NOISELESS_MPS
    return _SMOOTHING_TICKS if is_noisy else _LEAST_SMOOTHING_TICKS


def _by(group: "pd.Series[int]", values: "pd.Series[float]", change: Callable[[Floats], Array]) -> "pd.Series[float]":
    parts: list[Array] = np.split(values.to_numpy(), np.flatnonzero(np.diff(group)) + 1) if len(values) else []
    return pd.Series(np.concatenate([[], *map(change, parts)]), values.index)


def _line(values: Floats, window: int, slope: bool = False) -> Array:
    """The level or the slope of a straight line through the ticks around each."""
    window = min(window, len(values) - 1 + len(values) % 2)
    return savgol_filter(values, window, 1, deriv=int(slope), delta=TICK_S)


def _change(speed_mps: Floats) -> Array:
    return np.diff(speed_mps, prepend=2 * speed_mps[0] - speed_mps[1]) / TICK_S
