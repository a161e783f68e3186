"""The presses that are conflicts, as time series that the engine can drive."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from glancesim.glance_data.extractor import ON_PATH_AREA
from glancesim.inference.calibration.presses import Presses
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.models.mind import TICK_S

_BEFORE_TICKS, _AFTER_TICKS = 100, 80
_MOST_CONFLICTS = 500
_LABELS = {float(point): point.name.lower() for point in Focal if point >= FIRST_OFF_PATH}


@dataclass(frozen=True, eq=False)
class Conflicts:
    """`presses` has a row for each, by its name in `series`."""

    presses: pd.DataFrame
    series: pd.DataFrame

    @classmethod
    def among(cls, presses: Presses) -> Self:
        chosen = presses.table[presses.table.is_conflict].head(_MOST_CONFLICTS)
        chosen = chosen.set_index(
            chosen.driver + " " + chosen.event + " at " + chosen.time_s.round(1).astype(str) + " s"
        )
        return cls(chosen, _time_series(presses.ticks, chosen))

    @contextmanager
    def as_file(self) -> Iterator[Path]:
        """So that they pass the same checks as a user's recorded conflicts."""
        with tempfile.TemporaryDirectory(prefix="glancesim-") as folder:
            self.series.to_parquet(path := Path(folder, "conflicts.parquet"))
            yield path


def _time_series(ticks: pd.DataFrame, chosen: pd.DataFrame) -> pd.DataFrame:
    """Each conflict from up to 10 s before its press. The gap is the measured one at the press, and else follows from
    the speeds."""
    columns = ["event", "time_s", "speed_mps", "lead_speed_mps", "gap_m", "brake", "gaze", "response_s"]
    series = [pd.DataFrame(columns=columns)][: chosen.empty]
    for name, press in chosen["first"].items():
        own = ticks.loc[max(press - _BEFORE_TICKS, 0) : press + _AFTER_TICKS]
        own = own[own.track == ticks.track[press]]
        rate_mps = own.lead_speed_mps - own.speed_mps
        opened_m = ((rate_mps + rate_mps.shift()) / 2 * TICK_S).fillna(0).cumsum()
        gap_m = (own.gap_m[press] + opened_m - opened_m[press]).clip(lower=0.1)
        gaze = own.point.map(_LABELS).fillna(ON_PATH_AREA)
        series.append(own.assign(event=name, gap_m=gap_m, gaze=gaze, response_s=own.time_s[press])[columns])
    return pd.concat(series, ignore_index=True)
