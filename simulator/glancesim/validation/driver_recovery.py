"""Does a calibration find the driver that made its recordings?"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from glancesim.experiment.replaying import simulation_of
from glancesim.glance_data.extractor import ON_PATH_AREA
from glancesim.inference.calibration.drives import read_drives
from glancesim.inference.calibration.presses import Presses
from glancesim.inference.calibration.response import ResponseFit, resampled_weights
from glancesim.inference.calibration.signals import following
from glancesim.models.mind import TICK_S
from glancesim.study.loading import load_study
from glancesim.validation.checks import FALSE_ALARM, REQUIRED, Check, Finding, Plan

# Unlike the defaults, so that an estimator that fell back on those would fail.
TRUE_DRIVER = {"delay_s": 0.45, "press_gain": 12.0, "foresight_s": 0.8, "reserve_mps2": 0.8, "lag_s": 0.3}
_DRIVERS, _DRIVE_S, _BRAKING_EVERY_S, _APART_M = 40, 160, 16, 20_000
_BIAS = 0.15  # of the true value


def simulated_recordings(response: Any, rng: np.random.Generator, drivers: int = _DRIVERS) -> pd.DataFrame:
    """Routine drivers, each behind a lead of their own that brakes now and then, as their cars would record it."""
    vehicles: dict[str, Any] = {}
    for driver in range(drivers):
        speed_kmh = rng.uniform(45, 100)
        vehicles[f"driver {driver}"] = {
            "position_m": driver * _APART_M,
            "speed_kmh": speed_kmh,
            "desired_speed_kmh": 130,
        }
        lead = {"control": "scripted", "ahead_of": f"driver {driver}", "headway_s": rng.uniform(1, 2.5)}
        vehicles[f"lead {driver}"] = lead | {"events": _stop_and_go(speed_kmh, rng)}
    study = {
        "seed": int(rng.integers(2**31)),
        "step_s": TICK_S / 5,
        "driver": {"response": response},
        "vehicles": vehicles,
    }
    simulation = simulation_of(
        load_study(study | {"road": {"lanes": 1, "duration_s": _DRIVE_S}}), record_every_s=TICK_S
    )
    moves = simulation.finish().history.trajectories()
    lead_mps = moves.set_index(["time_s", "vehicle"]).speed_mps
    own = moves[moves.focal_point.notna() & (moves.gap_m < 200)]
    return own[["time_s", "speed_mps", "accel_mps2", "gap_m"]].assign(
        driver=own.vehicle.astype(str),
        range_rate_mps=lead_mps[list(zip(own.time_s, own.lead, strict=True))].to_numpy() - own.speed_mps,
        brake=own.braking.astype(int),
        gaze=own.focal_point.astype(str).where(own.off_path, ON_PATH_AREA),
    )


def _stop_and_go(speed_kmh: float, rng: np.random.Generator) -> list[dict[str, Any]]:
    events: list[dict[str, Any]] = []
    for from_s in range(0, _DRIVE_S, _BRAKING_EVERY_S):
        at_s, decel_mps2 = from_s + rng.uniform(2, 4), min(rng.lognormal(np.log(2.2), 0.45), 6)
        events.append(
            {"do": "brake", "at_s": at_s, "decel_mps2": decel_mps2, "to_speed_kmh": speed_kmh * rng.uniform(0.3, 0.8)}
        )
        events.append({"do": "accelerate", "at_s": at_s + 6, "accel_mps2": 1.5, "to_speed_kmh": speed_kmh})
    return events


def driver_recovery(plan: Plan) -> Check:
    count, truth = plan.size(6, 60), pd.Series(TRUE_DRIVER)
    found = [_estimated(rng)[truth.index] for rng in plan.repeats("Recovering the driver", count)]
    estimates = pd.DataFrame([each.iloc[0] for each in found])
    covers = pd.DataFrame([(each[1:].quantile(0.025) <= truth) & (truth <= each[1:].quantile(0.975)) for each in found])
    fewest = 100 * stats.binom.ppf(FALSE_ALARM, count, 0.95) / count
    findings = []
    for name, value in TRUE_DRIVER.items():
        findings.append(Finding.near(f"{name}: mean estimate", estimates[name].mean(), value, _BIAS * value, REQUIRED))
        findings.append(
            Finding(f"{name}: intervals that cover (%)", 100 * covers[name].mean(), 95, fewest, 100, REQUIRED)
        )
    method = (
        f"In each of {count} data sets, {_DRIVERS} simulated drivers followed a lead that braked every "
        f"{_BRAKING_EVERY_S} s, for {_DRIVE_S} s. Their recordings went through the calibration."
    )
    return Check("Recovery of the driver", method, findings)


def _estimated(rng: np.random.Generator) -> pd.DataFrame:
    """The estimates, and then the draws."""
    with tempfile.TemporaryDirectory(prefix="glancesim-") as folder:
        simulated_recordings(TRUE_DRIVER, rng).to_parquet(path := Path(folder, "drives.parquet"), index=False)
        drives = read_drives(path, [ON_PATH_AREA])
    drivers = pd.Index(drives.driver.unique())
    fit = ResponseFit(Presses.found_in(following(drives)[0]), drivers)
    weights = [np.ones(len(drivers)), *resampled_weights(len(drivers), int(rng.integers(2**31)))]
    return pd.DataFrame(map(fit.estimates, weights))
