"""Recorded conflicts: time series of speed and gap, with the real driver's evasive response taken out."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # its parts load on first use, and most studies need neither

from glancesim.compiled.records import Array, Floats
from glancesim.errors import InputError
from glancesim.files.tables import Table
from glancesim.models.glances.areas import off_path_point
from glancesim.models.glances.logit import Focal

GRID_S = 0.1
MAX_HOLE_S, MAX_DURATION_S = 1.0, 120.0
# Our names, and those of QUADRIS's long format.
_ALIASES = {"event": "id", "time_s": "t", "speed_mps": "v_f", "lead_speed_mps": "v_l", "gap_m": "d"}
RECORDED_COLUMNS = (*_ALIASES, *_ALIASES.values(), "range_rate_mps", "accel_mps2", "brake", "gaze", "response_s")
RANGES = {"time_s": (-1e10, 1e10), "speed_mps": (-0.05, 110), "lead_speed_mps": (-0.05, 110), "gap_m": (-1, 1000)}
RANGES |= {"range_rate_mps": (-110, 110), "accel_mps2": (-30, 30), "brake": (0, 1), "response_s": (-1e10, 1e10)}
RANGES |= {"weight": (0, 1e100)}
_MISSING_GAZE = ("", "no video")
# All assumed: braking without a pedal signal, the smoothing of a radar's range rate, and the bounds of the possible.
_BRAKING_MPS2, _EVASIVE_MPS2, _SMOOTHING_SAMPLES = 0.5, 1.5, 5
_MAX_ACCEL_MPS2, _MAX_GAP_JUMP_M = 30.0, 5.0


@dataclass(frozen=True)
class Recording:
    """One event on a 0.1 s grid, from the last brake release before the response. Times count from there."""

    name: str
    weight: float
    started_s: float  # on the file's clock
    response_s: float  # NaN if the driver never responded
    gap_m: float
    speed_mps: Floats  # up to the response
    lead_speed_mps: Floats
    looks: list[tuple[float, float, Focal]] | None


def is_time_series(table: Table) -> bool:
    return "time_s" in table or "t" in table


def read_recordings(table: Table, on_path: Collection[str]) -> Iterator[Recording]:
    written = {name: name for name in (*RANGES, "event")}
    written |= {name: alias for name, alias in _ALIASES.items() if name not in table and alias in table}
    needed = ["time_s", "speed_mps", "gap_m", *([] if "range_rate_mps" in table else ["lead_speed_mps"])]
    present = [name for name in RANGES if name in needed or written[name] in table]
    samples = pd.DataFrame({name: table.numbers(written[name], RANGES[name]) for name in present})
    if "gaze" in table:
        samples["gaze"] = gaze_points(table, on_path)
    names = table.text(written["event"]).to_numpy() if written["event"] in table else np.full(len(samples), "event")
    for name, event in samples.groupby(names, sort=False):
        yield _recording(str(name), event.sort_values("time_s", kind="stable"), table, written)


def gaze_points(table: Table, on_path: Collection[str]) -> "pd.Series[float]":
    """The focal point in each row, or NaN where the gaze is missing."""
    labels, wanted = table.text("gaze").str.casefold(), {name.casefold() for name in on_path}
    if not labels.isin(wanted).any():
        found = ", ".join(sorted(labels.unique())[:20])
        raise InputError(f"{table.path}: no gaze is on-path ({', '.join(on_path)}); set on_path from: {found}")

    def point(label: str) -> float:
        if label in wanted or label in _MISSING_GAZE:
            return Focal.LANE_PERCEPTION if label in wanted else np.nan
        return off_path_point(label)

    return labels.map({label: float(point(label)) for label in labels.unique()}).reset_index(drop=True)


def _recording(name: str, event: pd.DataFrame, table: Table, written: dict[str, str]) -> Recording:
    series = {str(column): event[column].to_numpy() for column in event}
    _check(name, series, event.index.to_numpy(), table, written)
    time_s, speed = series["time_s"], series["speed_mps"]
    response_s, started_s = _response(series)
    held_s = time_s[np.argmin(series["gap_m"])] if np.isnan(response_s) else response_s
    if "accel_mps2" in series:  # a speedometer lags and moves in steps, so it gives only the level
        change = scipy.integrate.cumulative_trapezoid(series["accel_mps2"], time_s, initial=0)
        near = np.abs(time_s - held_s + 1) <= 1 + MAX_HOLE_S / 2
        speed = change + np.mean((speed - change)[near])

    # The grid has a point at the response, so that not a moment of the response stays in.
    before = int((held_s - started_s) / GRID_S + 1e-6)
    grid_s = held_s + GRID_S * np.arange(-before, int((time_s[-1] - held_s) / GRID_S + 1e-6) + 1)
    follower = np.maximum(np.interp(grid_s, time_s, speed), 0)
    if "lead_speed_mps" in series:
        lead = np.interp(grid_s, time_s, series["lead_speed_mps"])
    else:
        lead = _smoothed(np.interp(grid_s, time_s, speed + series["range_rate_mps"]))
    lead = np.maximum(lead, 0)
    # The gap is exact at the response, where it matters most; earlier it follows from the speeds.
    opened_m = np.trapezoid((lead - follower)[: before + 1], dx=GRID_S)
    gap_m = float(np.interp(held_s, time_s, series["gap_m"]) - opened_m)
    if gap_m <= 0:
        raise table.error(int(event.index[0]), written["gap_m"], f"event {name} starts with no gap; check the speeds")
    looks = _looks(time_s - grid_s[0], event["gaze"]) if "gaze" in series else None
    weight = series["weight"][0] if "weight" in series else 1.0
    return Recording(name, weight, grid_s[0], response_s - grid_s[0], gap_m, follower[: before + 1], lead, looks)


def _check(name: str, series: dict[str, Array], rows: Array, table: Table, written: dict[str, str]) -> None:
    time_s = series["time_s"]
    step_s = np.diff(time_s)

    def refuse(wrong: Array, column: str, problem: str) -> None:
        if np.any(wrong):
            raise table.error(int(rows[-len(wrong) :][np.argmax(wrong)]), written[column], f"event {name} {problem}")

    refuse(np.array([len(time_s) < 3]), "time_s", "has fewer than 3 samples; remove it")
    refuse(step_s == 0, "time_s", "has this time twice; remove one row, or give each event its own name")
    refuse(step_s > MAX_HOLE_S + 1e-9, "time_s", f"has a hole of over {MAX_HOLE_S:g} s before this; cut it there")
    refuse(time_s - time_s[0] > MAX_DURATION_S, "time_s", f"lasts over {MAX_DURATION_S:g} s; cut it, or use seconds")
    speed = series["speed_mps"]
    rate = series["range_rate_mps"] if "range_rate_mps" in series else series["lead_speed_mps"] - speed
    for column in {"speed_mps", "lead_speed_mps"} & series.keys():
        jumps = np.abs(np.diff(series[column])) > 3 + _MAX_ACCEL_MPS2 * step_s
        refuse(jumps & (series["gap_m"][1:] > 0), column, "changes speed faster than a car can; correct the sample")
    unexplained_m = np.diff(series["gap_m"]) - (rate[1:] + rate[:-1]) / 2 * step_s
    refuse(np.abs(unexplained_m) > _MAX_GAP_JUMP_M, "gap_m", "has a gap that jumps, as to another lead; cut it there")
    moved_m = np.abs(np.diff(series["gap_m"])).sum() + np.sum(np.abs(rate[1:]) * step_s)
    drifts = np.abs(np.cumsum(unexplained_m)) > _MAX_GAP_JUMP_M + 0.2 * moved_m
    refuse(drifts, "gap_m", "has a gap that disagrees with its speeds; use m/s, and a negative range rate when closing")
    for column in {"response_s", "weight"} & series.keys():
        refuse(series[column] != series[column][0], column, "needs the same value in each of its rows")
    if "response_s" in series:
        refuse(
            ~((time_s[0] <= series["response_s"]) & (series["response_s"] <= time_s[-1])),
            "response_s",
            "has no such time",
        )


def _response(series: dict[str, Array]) -> tuple[float, float]:
    """The last brake press before the closest call, and the last release before that press."""
    time_s, speed = series["time_s"], series["speed_mps"]
    decel = -series["accel_mps2"] if "accel_mps2" in series else -np.append(np.diff(speed) / np.diff(time_s), 0)
    braking = series["brake"] > 0.5 if "brake" in series else decel > _BRAKING_MPS2
    edges = np.diff(np.concatenate([[0], braking, [0]]).astype(int))
    presses, releases = np.flatnonzero(edges > 0), np.flatnonzero(edges < 0)
    if "response_s" in series:
        response_s = float(series["response_s"][0])
    else:
        rate = series["range_rate_mps"] if "range_rate_mps" in series else series["lead_speed_mps"] - speed
        closest = np.argmax(-rate / np.maximum(series["gap_m"], 0.01))
        evasive = [
            press
            for press, release in zip(presses, releases, strict=True)
            if press <= closest and ("brake" in series or decel[press:release].max() >= _EVASIVE_MPS2)
        ]
        response_s = float(time_s[evasive[-1]]) if evasive else np.nan
    released_s = time_s[releases[releases < len(time_s)]] if "brake" in series else time_s[:0]
    return response_s, float(released_s[released_s < response_s].max(initial=time_s[0]))


def _smoothed(values: Floats) -> Floats:
    """A running mean that leaves a straight line as it is, at the ends too."""
    half = _SMOOTHING_SAMPLES // 2
    return scipy.ndimage.uniform_filter1d(np.pad(values, half, "reflect", reflect_type="odd"), _SMOOTHING_SAMPLES)[
        half:-half
    ]


def _looks(time_s: Floats, gaze: "pd.Series[float]") -> list[tuple[float, float, Focal]]:
    """Off-path glances. Where gaze is missing it stays where it last was, and the last glance has no end."""
    points = gaze.ffill().fillna(Focal.LANE_PERCEPTION).to_numpy()
    changes = np.flatnonzero(np.diff(points, prepend=-1))
    spans = zip(time_s[changes], np.append(time_s[changes[1:]], np.inf), points[changes], strict=True)
    return [(max(a, 0.0), b, Focal(int(point))) for a, b, point in spans if point >= Focal.MIRROR and b > 1e-9]
