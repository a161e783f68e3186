"""Cross-validation over drivers: each is predicted by a fit to others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glancesim.experiment.sensitivity import COMPARED_RESPONSES
from glancesim.inference.calibration.conflicts import Conflicts
from glancesim.inference.calibration.presses import Presses
from glancesim.inference.calibration.response import ResponseFit
from glancesim.inference.calibration.simulated import SimulatedFit
from glancesim.inference.onsets import Onsets, predict_onsets, scored
from glancesim.models.responses.response import Response

FOLDS = 5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`conflicts` are time series for `onsets`, which is None if there are none.

    For the naturalistic driver, `presses` gains each one's `predicted_peak_mps2`, and `chances` has that of a press at
    each tick where one could come.
    """

    presses: pd.DataFrame
    chances: pd.DataFrame
    conflicts: pd.DataFrame
    onsets: Onsets | None


def folds_of(drivers: pd.Index, seed: int) -> "pd.Series[int]":
    return pd.Series(np.random.default_rng(seed).permutation(len(drivers)) % FOLDS, drivers)


def cross_validate(
    fit: ResponseFit | SimulatedFit, presses: Presses, conflicts: Conflicts, fold_of: "pd.Series[int]"
) -> HeldOut:
    table = presses.table.drop(columns=["first", "stop"]).assign(fold=presses.table.driver.map(fold_of))
    trainings = [np.array(fold_of != fold, float) for fold in range(FOLDS)]
    chances = pd.DataFrame()
    if isinstance(fit, ResponseFit):
        table["predicted_peak_mps2"], chances = _every_press(fit, presses, fold_of)
    responses = [
        {"model": fit.model} | {name: own[name] for name in fit.names} for own in map(fit.estimates, trainings)
    ]
    onsets = _onsets(conflicts, fit.model, responses, fold_of) if len(conflicts.presses) else None
    return HeldOut(table, chances, conflicts.series, onsets)


def _every_press(
    fit: ResponseFit, presses: Presses, fold_of: "pd.Series[int]"
) -> tuple["pd.Series[float]", pd.DataFrame]:
    peaks = pd.Series(np.nan, presses.table.index)
    chances = presses.ticks.loc[presses.ticks.is_free, ["driver", "inverse_tau", "is_press"]].assign(chance=np.nan)
    for fold in range(FOLDS):
        onset, pedal = fit.best(np.array(fold_of != fold, float))
        predicted = pd.Series(fit.pedal.peaks(onset.delay_s, pedal), fit.pedal.presses.index)
        peaks = peaks.mask(presses.table.driver.map(fold_of) == fold, predicted)
        chances["chance"] = chances.chance.mask(chances.driver.map(fold_of) == fold, fit.onset.chances(onset))
    return peaks, chances


def _onsets(conflicts: Conflicts, model: type[Response], by_fold: list[Any], fold_of: "pd.Series[int]") -> Onsets:
    """The engine drives each conflict, under its fold's estimates and under each other model."""
    others = {name: name for name in COMPARED_RESPONSES if name != model.key()}
    with conflicts.as_file() as path:
        events = predict_onsets(path, {str(fold): own for fold, own in enumerate(by_fold)} | others, None).events
    is_own_fold = events.model == events.event.map(conflicts.presses.driver.map(fold_of)).astype(str)
    events = pd.concat([events[is_own_fold].assign(model=model.key()), events[events.model.isin(others)]])
    return scored(events.assign(observed_peak_mps2=events.event.map(conflicts.presses.peak_decel_mps2)))
