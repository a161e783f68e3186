"""Conflicts whose outcome can be worked out without the simulator."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit

from glancesim.compiled.records import Array, Floats
from glancesim.engine.batches import Chunk
from glancesim.engine.blueprint import Blueprint
from glancesim.models.glances.posterior import Posterior, load_posterior
from glancesim.models.registry import Plugins
from glancesim.study.loading import StudySource, load_study
from glancesim.units import KMH
from glancesim.validation.checks import STANDARD_ERRORS, Check, Finding, Plan


def threshold_driver(glances: Any, decel_mps2: float, **more: Any) -> dict[str, Any]:
    """One who brakes fully and at once, 0.5 s after seeing τ⁻¹ ≥ 0.2."""
    braking = {"decel_mps2": decel_mps2, "jerk_mps3": math.inf}
    return {"glances": glances, "response": {"model": "threshold"}, "braking": braking, **more}


CHECK_A: dict[str, Any] = {
    "runs": 1,
    "sensitivity_runs": 0,
    "driver": threshold_driver({"off_path_s": [[0.0, 3.2]]}, 8),
    "conflict": {"speed_kmh": 50, "gap_m": 60, "lead_speed_kmh": 0},
    "uneventful": {"hours": 0},
}
CHECK_B = CHECK_A | {
    "driver": threshold_driver("task", 6),
    "conflict": {"speed_kmh": 120, "gap_m": 250, "lead_speed_kmh": 0},
}


def outcomes(
    study: StudySource,
    runs: int = 1,
    treatment: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    systems: Plugins = (),
) -> Array:
    """The engine's outcomes, without estimates or files."""
    study = load_study(study, overrides, systems)
    return Chunk(Blueprint(study.scene(study.treatment(treatment))), study.seed, range(runs))().outcomes


def check_b_by_draw(posterior: Posterior, slack_s: float = 5 - 0.5 - 120 * KMH / 12) -> Floats:
    """P = E[(off − s)₊] / (E[off] + E[on]) per driver, averaged over drivers by quadrature. SciPy alone."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    d = {name: column.to_numpy()[:, None, None] for name, column in posterior.draws.items()}
    mu, sigma = d["off_path_beta"] + d["off_path_sigma_z"] * nodes[:, None], d["off_path_sigma"]
    off_s, z = np.exp(mu + sigma**2 / 2), (mu - math.log(slack_s)) / sigma
    excess_s = off_s * stats.norm.cdf(z + sigma) - slack_s * stats.norm.cdf(z)
    on_mu, shape = 3 * expit(d["on_path_beta"] + d["on_path_sigma_z"] * nodes), d["on_path_lambda"]
    on = stats.invgauss(on_mu / shape, scale=shape)
    on_s = on_mu * on.sf(on_mu**2 / 3) / on.cdf(3)
    return np.asarray(np.einsum("dij,i,j->d", excess_s / (off_s + on_s), weights, weights) / weights.sum() ** 2)


def scripted_glance(plan: Plan) -> Check:
    speed_mps, onset_s = 50 * KMH, 3.2 + 0.5
    impact_mps = math.sqrt(speed_mps**2 - 2 * 8 * (60 - speed_mps * onset_s))
    outcome = outcomes(CHECK_A)[0]
    findings = [
        Finding.near("brake onset (s)", outcome["brake_onset_s"], onset_s, 0.001),
        Finding.near("impact speed (m/s)", outcome["impact_speed_mps"], impact_mps, 0.001),
    ]
    method = (
        "At 50 km/h, 60 m from a stationary lead, the driver looks away for 3.2 s and then brakes at 8 m/s² after "
        "0.5 s. The answer is from the equations of motion."
    )
    return Check("One scripted glance", method, findings)


def time_sharing_crash_rate(plan: Plan) -> Check:
    runs, findings = plan.size(200_000, 1_000_000), []
    for condition in ("manual", "acc_lka"):
        expected = float(check_b_by_draw(load_posterior(condition=condition)).mean())
        crashed = outcomes(CHECK_B, runs, overrides={"seed": plan.seed, "driver.condition": condition})["crashed"]
        tolerance = STANDARD_ERRORS * math.sqrt(expected * (1 - expected) / runs)
        findings.append(
            Finding.near(f"crashes (%), {condition}", 100 * crashed.mean(), 100 * expected, 100 * tolerance)
        )
    method = (
        f"{runs:,} time-sharing drivers meet a stationary lead at 120 km/h. One crashes if an off-path glance outlasts "
        "the threshold of looming by 1.722 s, and renewal theory gives that chance exactly."
    )
    return Check("The crash rate of time-sharing drivers", method, findings)


def aeb_stops_short(plan: Plan) -> Check:
    def crashes(treatment: str) -> int:
        speeds = ({"conflict.speed_kmh": speed_kmh} for speed_kmh in speeds_kmh)
        return sum(int(outcomes(study, 1, treatment, speed)["crashed"][0]) for speed in speeds)

    speeds_kmh = (10, 20, 30, 50, 80)
    study = CHECK_A | {"driver": {"glances": {"off_path_s": [[0, math.inf]]}, "response": "threshold"}}
    study |= {"conflict": {"speed_kmh": 50, "headway_s": 4, "lead_speed_kmh": 0}}
    study |= {"treatments": {"none": {}, "aeb": {"aeb": {}}}}
    findings = [
        Finding.near("crashes without AEB", crashes("none"), len(speeds_kmh), 0),
        Finding.near("crashes with AEB", crashes("aeb"), 0, 0),
    ]
    method = "A driver who never looks up nears a stationary lead at 10, 20, 30, 50 and 80 km/h."
    return Check("The default AEB stops short", method, findings)
