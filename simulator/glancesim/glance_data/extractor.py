"""Visual time-sharing sequences from a glance log."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, dtype_of
from glancesim.errors import InputError
from glancesim.glance_data.logs import MAX_GAP_S, folded, in_order, keys_of, times, zones
from glancesim.glance_data.sequences import Glance, Sequence, Zone, find_sequences, merge_zones
from glancesim.parameters import Parameters, number

ON_PATH_AREA = "forward"
_COLUMNS = ("driver", "segment", "start_s", "duration_s", "area")
_SOURCE = "Morando et al. 2020"


class VtsRules(Parameters):
    """The thresholds of the extractor and its metrics. Ahlström & Kircher use 4 s and 1 glance."""

    max_on_path_s: float = number(3.0, "s", _SOURCE, within=(0.01, 600), may_vary=False)
    min_off_glances: int = number(3, "glances", _SOURCE, within=(1, 1000))
    long_off_path_s: float = number(2.0, "s", _SOURCE, within=(0.01, 600), may_vary=False)
    short_on_path_s: float = number(1.0, "s", _SOURCE, within=(0.01, 600), may_vary=False)
    max_gap_s: float = number(MAX_GAP_S, "s", within=(0, 10), may_vary=False)


@dataclass(frozen=True)
class Extraction:
    """What the extractor found. Each table starts with `driver`, `segment`, any `condition`, and `start_s`.

    Attributes:
        sequences: the complete sequences, with `ttt_s`, `prc`, `tgt_on_s`, `tgt_off_s` and `off_glances`.
        censored: the same for sequences that touch the edge of a segment or missing data.
        glances: the log merged by zone, with `duration_s`, `off_path`, `whole` (not cut off by such an edge)
            and `sequence` (a row of `sequences`, or -1).
    """

    sequences: pd.DataFrame
    censored: pd.DataFrame
    glances: pd.DataFrame
    rules: VtsRules


def extract_vts(
    log: pd.DataFrame,
    on_path: Collection[str] = (ON_PATH_AREA,),
    missing: Collection[str] = (),
    rules: VtsRules | Mapping[str, Any] | None = None,
) -> Extraction:
    """Find the visual time-sharing sequences in a log of `driver, segment, start_s, duration_s, area`.

    Areas match in any letter case. Those that are neither `on_path` nor `missing` are off-path. Empty areas, and
    holes in time longer than `rules.max_gap_s`, are missing data.

    Raises:
        InputError: if a column is absent, a time is invalid, glances overlap, or no area is on-path.
    """
    rules = VtsRules.read(rules, "rules")
    if absent := [column for column in _COLUMNS if column not in log]:
        raise InputError(f"the glance log has no column '{absent[0]}'; it needs {', '.join(_COLUMNS)}")
    log, segment = in_order(log, rules.max_gap_s)

    glances = np.empty(len(log), dtype_of(Glance))
    zone = _zones(log["area"], on_path, missing)
    glances = glances[: merge_zones(segment, *times(log), zone, rules.max_gap_s, glances)]
    found = np.empty((len(glances) + 1) // rules.min_off_glances, dtype_of(Sequence))
    found = found[: find_sequences(glances, rules.max_on_path_s, rules.min_off_glances, found)]

    origins = log[[*keys_of(log), "start_s"]]
    return Extraction(
        _sequence_table(origins, found, np.flatnonzero(~found["censored"])),
        _sequence_table(origins, found, np.flatnonzero(found["censored"])),
        _glance_table(origins, glances),
        rules,
    )


def _zones(areas: "pd.Series[str]", on_path: Collection[str], missing: Collection[str]) -> Array:
    on_path, missing = ([names] if isinstance(names, str) else names for names in (on_path, missing))
    zone = zones(areas, on_path, missing)
    if len(zone) and not (zone == Zone.ON_PATH.value).any():
        found = ", ".join(sorted({folded(area) for area in areas.dropna().unique()})[:20])
        raise InputError(f"no glance is on-path ({', '.join(map(folded, on_path))}); the log's areas are: {found}")
    return zone


def _sequence_table(origins: pd.DataFrame, found: Array, chosen: Array) -> pd.DataFrame:
    on_s, off_s, count, rows = (found[name][chosen] for name in ("tgt_on_s", "tgt_off_s", "off_glances", "row"))
    ttt_s = on_s + off_s
    return _table(origins, rows, ttt_s=ttt_s, prc=on_s / ttt_s, tgt_on_s=on_s, tgt_off_s=off_s, off_glances=count)


def _glance_table(origins: pd.DataFrame, glances: Array) -> pd.DataFrame:
    fields = {name: glances[name] for name in ("duration_s", "off_path", "sequence")}
    return _table(origins, glances["row"], **fields, whole=~(glances["opens"] | glances["closes"]))


def _table(origins: pd.DataFrame, rows: Array, **columns: Array) -> pd.DataFrame:
    """These rows of the log, which are in order, with more columns. Copying would take longer than extracting."""
    rows = np.ascontiguousarray(rows)
    taken = {str(name): _take(origins[name], rows) for name in origins}
    return pd.DataFrame(taken | columns, copy=False)


def _take(column: "pd.Series[Any]", rows: Array) -> Any:
    """The rows are known to be valid, and checking them again would double the time."""
    return column.to_numpy().take(rows, mode="clip") if isinstance(column.dtype, np.dtype) else column.array.take(rows)
