"""A user's glance log, or a histogram of off-path durations, as a regime of the clock."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import field_validator

from glancesim.analysis.extractor import extract_vts
from glancesim.analysis.histogram import is_histogram, read_histogram
from glancesim.analysis.log_format import LogFormat
from glancesim.analysis.reading import read_log
from glancesim.attention.durations import SEQUENCE_BREAK_S
from glancesim.attention.observed import duration_table
from glancesim.core.errors import InputError
from glancesim.core.parameters import input_path
from glancesim.core.records import Array, Floats

_FEWEST_GLANCES = 20


class Durations(NamedTuple):
    """Tables to draw from. A histogram has no on-path glances, so the posterior's short ones are used."""

    off_path: Array
    on_path: Array | None


class GlanceFile(LogFormat):
    """Glances drawn at random from `file`, pooled over its drivers. `condition` picks one of a log's conditions."""

    file: Path
    condition: str | None = None

    @property
    def durations(self) -> Durations:
        return _read(self, self.file.stat().st_mtime_ns if self.file.exists() else 0)

    def unused(self) -> dict[str, str]:
        is_log = self.durations.on_path is not None
        return {} if is_log else dict.fromkeys([*LogFormat.key_names(), "condition"], "on a histogram")

    @field_validator("file", mode="plain")
    @classmethod
    def _read_path(cls, file: Any) -> Path:
        return input_path(file)


@lru_cache(maxsize=8)
def _read(source: GlanceFile, _modified: int) -> Durations:
    has_log_options = bool(source.model_fields_set - {"file"})
    if not has_log_options and is_histogram(source.file):
        return Durations(duration_table(*read_histogram(source.file)), None)
    glances = extract_vts(_one_condition(source), source.on_path, source.missing).glances
    whole = glances[glances.whole]
    off_s, on_s = whole.duration_s[whole.off_path].to_numpy(), whole.duration_s[~whole.off_path].to_numpy()
    if min(len(off_s), len(on_s)) < _FEWEST_GLANCES:
        raise InputError(
            f"{source.file}: too few whole glances to draw from; give at least {_FEWEST_GLANCES} of each kind"
        )
    on_per_off = glances.duration_s[~glances.off_path].sum() / glances.duration_s[glances.off_path].sum()
    on_s = _with_mean(on_s, on_per_off * off_s.mean())
    return Durations(duration_table(off_s, np.ones(len(off_s))), duration_table(on_s, np.ones(len(on_s))))


def _one_condition(source: GlanceFile) -> Any:
    log = read_log(source.file, source)
    conditions = [str(name) for name in log.condition.unique()] if "condition" in log else []
    if source.condition is None and len(conditions) <= 1:
        return log
    if source.condition not in conditions:
        raise InputError(
            f"{source.file}: set condition to one of its conditions: {', '.join(conditions[:20]) or 'none'}"
        )
    return log[log.condition == source.condition]


def _with_mean(on_s: Floats, mean_s: float) -> Floats:
    """The ends of recordings cut off long on-path glances most, so the whole ones alone give too low a PRC.

    As in routine driving, their excess over 3 s is stretched, until the PRC is the log's own.
    """
    excess_s = np.maximum(on_s - SEQUENCE_BREAK_S, 0)
    if not excess_s.any():
        return on_s
    return np.asarray(on_s + excess_s * max((mean_s - on_s.mean()) / excess_s.mean(), -1.0))
