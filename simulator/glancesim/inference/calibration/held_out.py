"""Cross-validation over drivers: each is predicted by a fit to others."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from glancesim.experiment.sensitivity import COMPARED_RESPONSES
from glancesim.glance_data.extractor import ON_PATH_AREA
from glancesim.inference.calibration.presses import Presses
from glancesim.inference.calibration.response import ResponseFit
from glancesim.inference.onsets import Onsets, predict_onsets, scored
from glancesim.models.driver import DEFAULT_RESPONSE
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.models.mind import TICK_S
from glancesim.models.responses.naturalistic.equations import ESTIMATED

FOLDS = 5
_BEFORE_TICKS, _AFTER_TICKS = 100, 80
_MOST_CONFLICTS = 500
_LABELS = {float(point): point.name.lower() for point in Focal if point >= FIRST_OFF_PATH}


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`presses` gains each one's `predicted_peak_mps2`, and `chances` has that of a press at each tick where one
    could come. `conflicts` are time series for `onsets`, which is None if there are none."""

    presses: pd.DataFrame
    chances: pd.DataFrame
    conflicts: pd.DataFrame
    onsets: Onsets | None


def cross_validate(fit: ResponseFit, presses: Presses, drivers: pd.Index, seed: int) -> HeldOut:
    fold_of = pd.Series(np.random.default_rng(seed).permutation(len(drivers)) % FOLDS, drivers)
    table = presses.table.assign(fold=presses.table.driver.map(fold_of), predicted_peak_mps2=np.nan)
    chances = presses.ticks.loc[presses.ticks.is_free, ["driver", "inverse_tau", "is_press"]].assign(chance=np.nan)
    models = {}
    for fold in range(FOLDS):
        onset, pedal = fit.best(np.array(fold_of != fold, float))
        peaks = pd.Series(fit.pedal.peaks(onset.delay_s, pedal), fit.pedal.presses.index)
        table.loc[table.fold == fold, "predicted_peak_mps2"] = peaks
        chances["chance"] = chances.chance.mask(chances.driver.map(fold_of) == fold, fit.onset.chances(onset))
        models[str(fold)] = {name: (onset._asdict() | pedal._asdict())[name] for name in ESTIMATED}

    chosen = table[table.is_conflict].head(_MOST_CONFLICTS)
    chosen = chosen.set_index(chosen.driver + " " + chosen.event + " at " + chosen.time_s.round(1).astype(str) + " s")
    conflicts = _time_series(presses.ticks, chosen)
    onsets = _held_out_onsets(conflicts, chosen, models) if len(chosen) else None
    return HeldOut(table.drop(columns=["first", "stop"]), chances, conflicts, onsets)


def _held_out_onsets(conflicts: pd.DataFrame, chosen: pd.DataFrame, models: dict[str, dict[str, float]]) -> Onsets:
    """The engine drives each conflict, under its fold's estimates and under each published model."""
    published = {name: name for name in COMPARED_RESPONSES if name != DEFAULT_RESPONSE}
    with tempfile.TemporaryDirectory(prefix="glancesim-") as folder:
        conflicts.to_parquet(path := Path(folder, "conflicts.parquet"))
        events = predict_onsets(path, {**models, **published}, None).events
    is_own_fold = events.model == events.event.map(chosen.fold).astype(str)
    events = pd.concat([events[is_own_fold].assign(model=DEFAULT_RESPONSE), events[events.model.isin(published)]])
    return scored(events.assign(observed_peak_mps2=events.event.map(chosen.peak_decel_mps2)))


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
