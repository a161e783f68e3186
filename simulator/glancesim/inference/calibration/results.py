"""A calibration, from the recordings to its result."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glancesim.engine.batches import all_cores
from glancesim.errors import InputError
from glancesim.experiment.common_sense import first_failure
from glancesim.experiment.workers import Progress
from glancesim.inference.calibration.drives import check_units, read_drives
from glancesim.inference.calibration.glances import CONTEXT_TERMS, LOGIT_TERMS, GlanceFit
from glancesim.inference.calibration.held_out import FOLDS, HeldOut, cross_validate
from glancesim.inference.calibration.presses import Presses
from glancesim.inference.calibration.response import DRAWS, ResponseFit, resampled_weights
from glancesim.inference.calibration.signals import Sensors, following
from glancesim.models.driver import Driver
from glancesim.models.responses.calibrations import CALIBRATION_FORMAT
from glancesim.models.responses.naturalistic.equations import ESTIMATED
from glancesim.models.responses.naturalistic.model import Naturalistic

_FEWEST_PRESSES = 30


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """A driver estimated from recordings.

    Attributes:
        estimates: by parameter, its `estimate` and 95% interval (`low`, `high`) over drivers.
        draws: a row per resample of the drivers.
        held_out: the cross-validation, with `presses`, `conflicts` and `onsets`.
        counts: how much of each kind of data there was.
        sensors: the lags that were taken out, and the smoothing of the lead's speed.
        folder: where it is stored, to be named as a study's `driver.response`.
    """

    name: str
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
        response = self.estimates.estimate[list(ESTIMATED)].to_dict()
        return first_failure(Driver.model_validate({"response": response}), all_cores())

    @property
    def ordinary_presses(self) -> pd.DataFrame:
        """Observed beside predicted for held-out drivers: the presses, their median τ⁻¹ and their median peak."""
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
        groups = {"response": ESTIMATED, "glance_context": CONTEXT_TERMS, "logit": LOGIT_TERMS}
        table: dict[str, Any] = {"format": CALIBRATION_FORMAT}
        table |= {group: {name: values[name] for name in names if name in values} for group, names in groups.items()}
        table["intervals"] = {name: [_rounded(row.low), _rounded(row.high)] for name, row in self.estimates.iterrows()}
        table["data"] = self.counts | self.sensors._asdict()
        table["held_out"] = self.ordinary_presses.map(_rounded).to_dict("index")
        if onsets := self.held_out.onsets:
            table["held_out"]["conflicts"] = onsets.summary.map(_rounded).to_dict("index")
        return table | {"draws": self.draws[list(ESTIMATED)].map(_rounded).to_dict("list")}


def calibrate_driver(path: Path, on_path: Collection[str], seed: int, progress: Progress | None = None) -> Calibration:
    drives = read_drives(path, on_path)
    check_units(drives, path)
    ticks, sensors = following(drives)
    presses, drivers = _enough(Presses.found_in(ticks), path), pd.Index(drives.driver.unique())
    response, glances = ResponseFit(presses, drivers), GlanceFit(drives, drivers)
    rows = [response.estimates(np.ones(len(drivers))) | glances.estimates(np.ones(len(drivers)))]
    _check_ranges(rows[0], path)
    for weights in resampled_weights(len(drivers), seed):
        rows.append(response.estimates(weights) | glances.estimates(weights))
        if progress:
            progress("Resampling the drivers", len(rows), DRAWS + 1)
    draws = pd.DataFrame(rows[1:])
    estimates = pd.DataFrame({"estimate": rows[0], "low": draws.quantile(0.025), "high": draws.quantile(0.975)})
    if progress:
        progress("Cross-validating", 0, 1)
    counts = {"drivers": presses.ticks.driver.nunique(), "hours_following": round(presses.hours, 2)}
    counts |= {"presses": len(presses.table), "conflicts": int(presses.table.is_conflict.sum())}
    counts |= {"passed_leads": presses.passed_leads, "glances": len(glances.glances)}
    return Calibration(path.stem, estimates, draws, cross_validate(response, presses, drivers, seed), counts, sensors)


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
