"""Simulate, extract, fit, compare: do simulated drivers give back the paper that they came from?"""

import numpy as np
import pandas as pd

from glancesim.experiment.drives import run_drives
from glancesim.experiment.workers import Workers
from glancesim.glance_data.extractor import extract_vts
from glancesim.inference.mixed_models.conditions import split_conditions
from glancesim.models.glances.measures import glance_measures, summarise
from glancesim.models.glances.posterior import load_posterior
from glancesim.study.loading import load_study
from glancesim.validation.checks import FITTED, STANDARD_ERRORS, Check, Finding, Plan
from glancesim.validation.recovery import quick_draws

PREDICTED = "predicted"

_DRIVERS, _DRIVE_MINUTES = 16, 30
_OPEN_ROAD = {"speed_kmh": 100, "desired_speed_kmh": 100, "lead_braking": {"per_hour": 0}}
_PRC_ROUNDING = 0.005  # the paper gives two digits and no interval
_ROLES = {
    **dict.fromkeys(["off_p50_s", "off_p95_s", "pgd_off_2", "on_p50_s", "on_path_lambda", "pgd_on_1"], FITTED),
    "ttt_mean_s": FITTED,
    **dict.fromkeys(["ttt_median_s", "ttt_sigma", "vts_prc", "prc_phi"], PREDICTED),
}


def closed_loop(plan: Plan) -> Check:
    studies, findings = plan.size(6, 40), []
    for condition in ("manual", "acc_lka"):
        posterior = load_posterior(condition=condition)
        paper = summarise(_quantities(posterior.draws))
        repeats = plan.repeats(f"Closing the loop, {condition}", studies)
        estimates = pd.DataFrame([_one_study(condition, plan, rng) for rng in repeats])
        found, tolerance = estimates.mean(), _PRC_ROUNDING + STANDARD_ERRORS * estimates.sem()["prc"]
        findings.append(
            Finding.near(f"{condition}: overall PRC", found["prc"], posterior.overall_prc, tolerance, FITTED)
        )
        for name, role in _ROLES.items():
            mean, low, high = paper.T[name]
            excuse = "known misfit" if name == "prc_phi" else ""
            findings.append(Finding(f"{condition}: {name}", found[name], mean, low, high, role, excuse))
    method = (
        f"For each condition, {studies} studies of {_DRIVERS} drivers drove routinely on an open road for "
        f"{_DRIVE_MINUTES} minutes. "
        "Their glances went through the extractor and the four mixed models, and the mean estimate must be inside "
        "Morando et al.'s 95% HPD interval. A fitted quantity was put into the simulator, so its match verifies the "
        "code. A predicted one was not, so its match supports the model. The PRC of simulated sequences varies less "
        "than that of real ones, which makes φ too high."
    )
    return Check("The closed loop", method, findings)


def _one_study(condition: str, plan: Plan, rng: np.random.Generator) -> "pd.Series[float]":
    drives = {"hours": _DRIVERS * _DRIVE_MINUTES / 60, "drive_minutes": _DRIVE_MINUTES} | _OPEN_ROAD
    settings = {"seed": int(rng.integers(2**31)), "driver": {"condition": condition}, "uneventful": drives}
    glances = next(
        run_drives(load_study(settings | {"conflict": {"speed_kmh": 100, "gap_m": 60}}), Workers(plan.workers))
    ).glances
    data = next(split_conditions(extract_vts(glances)))
    fits = [quick_draws(model, data.observations[model.name], plan, rng) for model in plan.models]
    return _quantities(pd.concat(fits, axis="columns")).assign(prc=data.overall_prc).mean()


def _quantities(draws: pd.DataFrame) -> pd.DataFrame:
    return draws.join(glance_measures(draws)).assign(ttt_mean_s=np.exp(draws.ttt_beta + draws.ttt_sigma**2 / 2))
