"""A user's glance log, in any usual layout, as the standard one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, Floats
from glancesim.errors import InputError
from glancesim.files.folders import sha256
from glancesim.glance_data.columns import Columns, find_columns
from glancesim.glance_data.gaps import bridge, fill, join_areas
from glancesim.glance_data.log_format import LogFormat, option
from glancesim.glance_data.logs import MAX_GAP_S, folded, in_order, zones
from glancesim.glance_data.plausibility import check_areas, check_holes, check_unit, layout_of
from glancesim.glance_data.sequences import Zone
from glancesim.glance_data.timing import timed
from glancesim.units import HOUR_S

LogSource = str | Path | pd.DataFrame
FormatSource = LogFormat | Mapping[str, Any] | None

_EMPTY = ("na", "n/a", "#n/a", "nan", "<na>", "null")
_ALWAYS_MISSING = (*_EMPTY, "missing", "no data", "no video")
# A "driver" called Total is a spreadsheet's summary row.
_NO_KEY = {
    "driver": ("nan", "#n/a", "total", "sum", "average"),
    "segment": ("nan", "#n/a"),
    "condition": ("nan", "#n/a"),
}
_LONGEST_GLANCE_S = 24 * HOUR_S
_ORDER = ("driver", "segment", "start_s", "duration_s", "area", "condition", "trial")


@dataclass(frozen=True)
class Reading:
    """A standard log, with how it was read and the length of each dropout that was bridged."""

    log: pd.DataFrame
    layout: str
    bridged_s: Floats


def log_name(source: LogSource) -> str:
    return "the glance log" if isinstance(source, pd.DataFrame) else Path(source).name


def log_provenance(source: LogSource, log_format: LogFormat) -> dict[str, Any]:
    """What a result folder records of the log that it was made from."""
    inputs = {} if isinstance(source, pd.DataFrame) else {log_name(source): sha256(Path(source).expanduser())}
    return {"inputs": inputs, "log_format": log_format.as_table()}


def read_log(source: LogSource, log_format: FormatSource = None) -> pd.DataFrame:
    """Read a glance log from CSV, TSV, a workbook, Parquet or a DataFrame.

    Returns:
        A row per glance, by recording and time: `driver, segment, start_s, duration_s, area`, and `condition` and
        `trial` if the log has them. Labels are categorical text. It is ready for
        `extract_vts(log, log_format.on_path, log_format.missing)`.

    Raises:
        InputError: naming the file, the line or option, and the fix.
    """
    return read_glances(source, LogFormat.read(log_format, "log_format")).log


def read_glances(source: LogSource, log_format: LogFormat) -> Reading:
    columns = find_columns(source, log_format)
    labels, name = _labels(columns), str(columns.table.path)
    check_areas(list(labels.area.cat.categories), columns)
    log = timed(labels, columns)
    if not (log.duration_s > 0).any():
        raise InputError(f"{name}: no glance lasts any time; check the time columns")
    _check_unit(log[log.duration_s > 0], columns)
    log = in_order(log[log.duration_s > 0], MAX_GAP_S, name)[0]
    check_holes(log, columns)
    for row in log.index[log.duration_s > _LONGEST_GLANCE_S]:
        raise InputError(f"{name}, {log.index.name} {row}: the glance would last over a day; correct or remove it")
    bridged_s = np.zeros(0)
    if log_format.gaps_on_path:
        log = fill(log, next(area for area in log.area.cat.categories if folded(area) == folded(log_format.on_path[0])))
    if log_format.bridge_s:
        log, bridged_s = bridge(log, _is_in(Zone.MISSING, log, log_format), log_format.bridge_s)
    log = join_areas(log).round({"start_s": 9, "duration_s": 9})
    return Reading(log[[name for name in _ORDER if name in log]].reset_index(drop=True), layout_of(columns), bridged_s)


def _labels(columns: Columns) -> pd.DataFrame:
    log_format, index = columns.log_format, columns.table.cells.index
    only_one = pd.Categorical.from_codes(np.zeros(len(index), np.int8), pd.Index(["1"]))
    labels = {"driver": only_one, "segment": only_one}
    labels |= {role: columns.labels(role, words, required=True) for role, words in _NO_KEY.items() if role in columns}
    named = set(map(folded, log_format.on_path + log_format.missing))
    labels["area"] = columns.labels("area", tuple(label for label in _ALWAYS_MISSING if label not in named))
    if log_format.gaps_on_path and folded(log_format.on_path[0]) not in map(folded, labels["area"].categories):
        labels["area"] = labels["area"].add_categories([log_format.on_path[0]])
    if "trial" in columns:
        labels["trial"] = columns.labels("trial", _EMPTY)
    return pd.DataFrame(labels, index)


def _is_in(zone: Zone, log: pd.DataFrame, log_format: LogFormat) -> Array:
    return np.asarray(zones(log.area, log_format.on_path, log_format.missing) == zone.value)


def _check_unit(log: pd.DataFrame, columns: Columns) -> None:
    log_format = columns.log_format
    glances = join_areas(log)
    off_path_s = glances.duration_s.to_numpy()[_is_in(Zone.OFF_PATH, glances, log_format)]
    fix = f"set {option('time_unit')} to s, ms, us or frames"
    check_unit(off_path_s, columns.table.path, log_format.time_unit is not None, fix)
