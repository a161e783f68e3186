"""A calibration, from the recordings to its result."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glancesim.engine.batches import all_cores
from glancesim.errors import InputError
from glancesim.experiment.common_sense import first_failure
from glancesim.experiment.workers import Progress
from glancesim.inference.calibration.conflicts import Conflicts
from glancesim.inference.calibration.drives import check_units, read_drives
from glancesim.inference.calibration.glances import CONTEXT_TERMS, LOGIT_TERMS, GlanceFit
from glancesim.inference.calibration.held_out import FOLDS, HeldOut, cross_validate, folds_of
from glancesim.inference.calibration.presses import Presses
from glancesim.inference.calibration.response import ResponseFit, resampled_weights
from glancesim.inference.calibration.signals import Sensors, following
from glancesim.inference.calibration.simulated import SimulatedFit
from glancesim.models.driver import Driver
from glancesim.models.registry import BUILT_IN
from glancesim.models.responses.calibrations import CALIBRATION_FORMAT
from glancesim.models.responses.naturalistic.equations import ESTIMATED
from glancesim.models.responses.naturalistic.model import Naturalistic
from glancesim.models.responses.response import Response

_FEWEST_PRESSES, _FEWEST_CONFLICTS = 30, 10


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """A driver estimated from recordings.

    Attributes:
        model: the response model, of which `estimated` names the parameters that were.
        unsettled: those among them that came out at an end of the range that was searched.
        estimates: by parameter, its `estimate` and 95% interval (`low`, `high`) over drivers.
        draws: a row per resample of the drivers.
        held_out: the cross-validation, with `presses`, `conflicts` and `onsets`.
        counts: how much of each kind of data there was.
        sensors: the lags that were taken out, and the smoothing of the lead's speed.
        folder: where it is stored, to be named as a study's `driver.response`.
    """

    name: str
    model: type[Response]
    estimated: tuple[str, ...]
    unsettled: list[str]
    estimates: pd.DataFrame
    draws: pd.DataFrame
    held_out: HeldOut
    counts: dict[str, float]
    sensors: Sensors
    folder: Path | None = None

    def __repr__(self) -> str:
        return f"Calibration({self.name!r})"

    @property
    def failure(self) -> str:
        """Which check of common sense this driver fails; empty if none."""
        response = {"model": self.model.key()} | self.estimates.estimate[list(self.estimated)].to_dict()
        driver = Driver.model_validate({"response": response}, context=BUILT_IN.including([self.model]))
        return first_failure(driver, all_cores())

    @property
    def is_of_every_press(self) -> bool:
        """Whether ordinary presses were fitted too, and not conflicts alone."""
        return self.model is Naturalistic

    @property
    def ordinary_presses(self) -> pd.DataFrame:
        """Observed beside predicted for held-out drivers: the presses, their median τ⁻¹ and their median peak."""
        if not self.is_of_every_press:
            raise InputError(f"{self.model.key()} is calibrated on conflicts alone, so it predicts no ordinary presses")
        presses, chances = self.held_out.presses, self.held_out.chances
        ordinary = presses[~presses.is_conflict].dropna(subset="predicted_peak_mps2")
        predicted_tau = np.quantile(chances.inverse_tau, 0.5, weights=chances.chance, method="inverted_cdf")
        rows = {
            "presses": (len(presses), chances.chance.sum()),
            "inverse_tau": (presses.inverse_tau.median(), predicted_tau),
            "peak_decel_mps2": (ordinary.peak_decel_mps2.median(), ordinary.predicted_peak_mps2.median()),
        }
        return pd.DataFrame.from_dict(rows, orient="index", columns=["observed", "predicted"])

    def as_table(self) -> dict[str, Any]:
        """The contents of `driver.toml`, but for its source."""
        values = {str(name): _rounded(value) for name, value in self.estimates.estimate.items()}
        groups = {"response": self.estimated, "glance_context": CONTEXT_TERMS, "logit": LOGIT_TERMS}
        table: dict[str, Any] = {"format": CALIBRATION_FORMAT, "model": self.model.key()}
        table |= {group: {name: values[name] for name in names if name in values} for group, names in groups.items()}
        table["intervals"] = {name: [_rounded(row.low), _rounded(row.high)] for name, row in self.estimates.iterrows()}
        table["data"] = self.counts | self.sensors._asdict()
        table["held_out"] = self.ordinary_presses.map(_rounded).to_dict("index") if self.is_of_every_press else {}
        if onsets := self.held_out.onsets:
            table["held_out"]["conflicts"] = onsets.summary.map(_rounded).to_dict("index")
        return table | {"draws": self.draws[list(self.estimated)].map(_rounded).to_dict("list")}


def calibrate_driver(
    path: Path,
    on_path: Collection[str],
    model: type[Response],
    names: Sequence[str],
    seed: int,
    progress: Progress | None = None,
) -> Calibration:
    """The naturalistic driver by its likelihood, and any other model by simulation."""
    if model is Naturalistic and names:
        raise InputError("estimate: the naturalistic driver's five parameters are estimated together; remove it")
    drives = read_drives(path, on_path)
    check_units(drives, path)
    ticks, sensors = following(drives)
    presses, drivers = Presses.found_in(ticks), pd.Index(drives.driver.unique())
    conflicts, fold_of, glances = Conflicts.among(presses), folds_of(drivers, seed), GlanceFit(drives, drivers)
    weightings = np.array([np.ones(len(drivers)), *resampled_weights(len(drivers), seed)])
    fit: ResponseFit | SimulatedFit
    if model is Naturalistic:
        fit, unsettled = ResponseFit(_enough(presses, path), drivers), []
        _check_ranges(fit.estimates(weightings[0]), path)
    else:
        fit = SimulatedFit(model, names, _enough_conflicts(conflicts, path), drivers, weightings, seed, progress)
        unsettled = fit.at_an_end(fit.estimates(weightings[0]))
    rows = []
    for weights in weightings:
        rows.append(fit.estimates(weights) | glances.estimates(weights))
        if progress:
            progress("Resampling the drivers", len(rows), len(weightings))
    draws = pd.DataFrame(rows[1:])
    estimates = pd.DataFrame({"estimate": rows[0], "low": draws.quantile(0.025), "high": draws.quantile(0.975)})
    if progress:
        progress("Cross-validating", 0, 1)
    held_out, counts = cross_validate(fit, presses, conflicts, fold_of), _counts(presses, glances)
    return Calibration(path.stem, model, fit.names, unsettled, estimates, draws, held_out, counts, sensors)


def _counts(presses: Presses, glances: GlanceFit) -> dict[str, float]:
    counts = {"drivers": presses.ticks.driver.nunique(), "hours_following": round(presses.hours, 2)}
    counts |= {"presses": len(presses.table), "conflicts": int(presses.table.is_conflict.sum())}
    return counts | {"passed_leads": presses.passed_leads, "glances": len(glances.glances)}


def _enough_conflicts(conflicts: Conflicts, path: Path) -> Conflicts:
    count, drivers = len(conflicts.presses), conflicts.presses.driver.nunique()
    if count < _FEWEST_CONFLICTS or drivers < FOLDS:
        raise InputError(
            f"{path}: holds {count} conflicts of {drivers} drivers, and this model is calibrated on conflicts alone; "
            f"give at least {_FEWEST_CONFLICTS}, of {FOLDS} drivers"
        )
    return conflicts


def _enough(presses: Presses, path: Path) -> Presses:
    called_for = presses.table[presses.table.peak_need_mps2 > 0]
    if len(called_for) < _FEWEST_PRESSES:
        raise InputError(
            f"{path}: holds {len(called_for)} brake presses behind a slowing lead, in {presses.hours:.2g} hours of "
            f"following, and a calibration needs {_FEWEST_PRESSES}; add ordinary following, in SI units"
        )
    if (drivers := called_for.driver.nunique()) < FOLDS:
        raise InputError(
            f"{path}: the presses are of {drivers} of the {FOLDS} drivers that intervals need; "
            "add drivers, and tell them apart in a column 'driver'"
        )
    return presses


def _check_ranges(estimates: dict[str, float], path: Path) -> None:
    """An estimate at the end of its range was not estimated."""
    for name in ESTIMATED:
        spec = Naturalistic.spec(name)
        assert spec is not None
        lowest = 0.0 if name == "delay_s" else 1.1 * spec.low  # the shortest delay gets a caveat instead
        if not lowest < estimates[name] < 0.99 * spec.high:
            raise InputError(
                f"{path}: these drivers do not seem to brake for their leads ({name} comes out at "
                f"{estimates[name]:.2g}); check that all columns are on one clock, and beside a speedometer that lags "
                "or moves in steps, give accel_mps2"
            )


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
