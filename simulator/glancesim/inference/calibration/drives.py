"""Recorded drives, read and put on the driver's own ticks."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, Floats
from glancesim.errors import InputError, suggestion
from glancesim.files.tables import Table, read_table
from glancesim.models.mind import TICK_S
from glancesim.study.recordings import RANGES, gaze_points

MAX_HOURS = 300

_MEASURED = ("speed_mps", "accel_mps2", "gap_m", "range_rate_mps", "lead_speed_mps")
_COLUMNS = ("event", "driver", "time_s", *_MEASURED, "brake", "lead_track", "gaze", "signal")
_MAX_HOLE_S = 0.55
_CHECKED_TICKS, _CLEAR_CHANGE, _MOST_DISAGREEMENT = 20, 2.0, 0.35
_PEDAL_WORDS = {"true": "1", "false": "0"}


def read_drives(path: Path, on_path: Collection[str]) -> pd.DataFrame:
    """A row per tick. A `recording` is an event, or a part of one between holes; `track` changes with the lead."""
    table = read_table(path, _COLUMNS)
    _check_columns(table)
    samples = pd.DataFrame({name: table.measurements(name, RANGES[name]) for name in _MEASURED if name in table})
    if "accel_mps2" in samples and samples.accel_mps2.isna().all():
        del samples["accel_mps2"]
    samples["time_s"] = table.numbers("time_s", RANGES["time_s"])
    samples["brake"] = _pedal(table)
    samples["event"] = _text(table, "event", "driver")
    samples["driver"] = _text(table, "driver", "event")
    samples["track"] = pd.factorize(_text(table, "lead_track"))[0]
    samples["signalling"] = table.measurements("signal", (0, 3)) % 3 > 0 if "signal" in table else False
    has_gaze = "gaze" in table and table.text("gaze").ne("").any()
    samples["gaze"] = np.char.lower(_text(table, "gaze").astype(str))
    samples["point"] = gaze_points(table, on_path).to_numpy(np.float64, na_value=np.nan) if has_gaze else np.nan
    samples["recording"] = samples.groupby(["driver", "event"], sort=False).ngroup()
    return _on_ticks(_in_order(samples, table), path)


def check_units(drives: pd.DataFrame, path: Path) -> None:
    """Raise unless each rate of change adds up to the change in its quantity, as in SI units it does, and the brake
    slows the car."""
    gained_mps = drives.groupby("recording").speed_mps.diff(_CHECKED_TICKS).shift(-_CHECKED_TICKS // 2)
    if gained_mps[drives.brake == 1].mean() > gained_mps[drives.brake == 0].mean():
        raise InputError(f"{path}: the cars slow more when brake is 0 than when it is 1; give 1 for a pressed pedal")
    rate = drives.range_rate_mps if "range_rate_mps" in drives else drives.lead_speed_mps - drives.speed_mps
    pairs = [("gap_m", rate, "its speeds; use m and m/s, and a range rate that is negative when closing")]
    if "accel_mps2" in drives:
        pairs.append(("speed_mps", drives.accel_mps2, "accel_mps2; use m/s and m/s², negative when braking"))
    for name, change_per_s, other in pairs:
        changed = drives.groupby(["recording", "track"])[name].diff(_CHECKED_TICKS)
        expected = change_per_s.rolling(_CHECKED_TICKS).sum() * TICK_S
        ratio = (changed / expected)[changed.abs() > _CLEAR_CHANGE].median()
        if abs(ratio - 1) > _MOST_DISAGREEMENT:
            raise InputError(
                f"{path}: {name} changes {ratio:.2g} times as fast as it should, so it disagrees with {other}"
            )


def _check_columns(table: Table) -> None:
    lead = "lead_speed_mps" if "lead_speed_mps" in table else "range_rate_mps"
    for name in ("time_s", "speed_mps", "gap_m", lead, "brake"):
        if name not in table:
            others = [column for column in table.header if column not in _COLUMNS]
            hint = f"rename one ({suggestion(name, others[:20])})" if others else "add it"
            raise InputError(f"{table.path}: has no column '{name}'; {hint}")
    table.refuse_near_misses([name for name in _COLUMNS if name != "lead_speed_mps"], (*_COLUMNS, "lateral_accel_mps2"))


def _text(table: Table, *columns: str) -> Array:
    """The first of these columns that the table has."""
    present = next((name for name in columns if name in table), None)
    return table.text(present).to_numpy() if present else np.full(len(table.cells), "")


def _pedal(table: Table) -> Floats:
    if table.column("brake").dtype.kind not in "fiu":
        table = Table(table.path, table.cells.assign(brake=table.text("brake").str.lower().replace(_PEDAL_WORDS)))
    brake = table.measurements("brake", (0, 1))
    table.refuse((brake > 0) & (brake < 1), "brake", "is neither 0 nor 1")
    return brake


def _in_order(samples: pd.DataFrame, table: Table) -> pd.DataFrame:
    samples = samples.sort_values(["recording", "time_s"], kind="stable")
    step_s = samples.time_s.diff().where(samples.recording.diff() == 0)
    if (step_s == 0).any():
        problem = "its event has this time twice; remove one row, or tell recordings apart in a column 'event'"
        raise table.error(samples.index[step_s == 0][0], "time_s", problem)
    if not step_s.median() <= _MAX_HOLE_S:
        raise InputError(f"{table.path}: time_s: needs two samples a second or more in each event; give seconds")
    return samples.assign(recording=(~(step_s <= _MAX_HOLE_S)).cumsum() - 1).reset_index(drop=True)


def _on_ticks(samples: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Measurements are interpolated. What switches, such as the pedal, is as at the last sample."""
    times = samples.groupby("recording").time_s
    ticks = ((samples.time_s - times.transform("first")) / TICK_S).round(4)
    counts = ticks.groupby(samples.recording).last().to_numpy().astype(np.int64) + 1
    if counts.sum() * TICK_S > MAX_HOURS * 3600:
        raise InputError(f"{path}: holds more than the limit of {MAX_HOURS} hours; take a sample of the events")
    firsts = np.cumsum(counts + 1) - (counts + 1)  # a spare tick keeps each recording's last sample from the next
    clock = ticks.to_numpy() + firsts[samples.recording]
    wanted = np.delete(np.arange(counts.sum() + len(counts)), firsts + counts)
    rows = np.searchsorted(clock, wanted, side="right") - 1
    drives = samples.iloc[rows].reset_index(drop=True)
    for name in drives.columns.intersection(["time_s", *_MEASURED]):
        drives[name] = np.interp(wanted, clock, samples[name])
    is_between_leads = (clock[rows] < wanted) & (np.append(np.diff(samples.track), 0)[rows] != 0)
    return drives.assign(gap_m=drives.gap_m.mask(is_between_leads))
