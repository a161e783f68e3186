"""The response models against what their authors published."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from glancesim.models.driver import DEFAULT_RESPONSE
from glancesim.units import GRAVITY_MPS2, KMH
from glancesim.validation.checks import COMPARED, FITTED, STANDARD_ERRORS, Check, Finding, Plan
from glancesim.validation.known_answers import outcomes

# Follower (km/h), lead (km/h), headway (s), lead braking (g), and the mean brake time (s) that was observed.
SIMULATOR_STUDIES = (
    (70, 80, 1.5, 0.51, 2.18),
    (90, 90, 2.5, 0.55, 3.16),
    (80, 80, 1.5, 0.35, 1.82),
    (80, 48, 1.3, 0.60, 1.04),
    (90, 90, 5.0, 0.92, 3.32),
)


def markkula_example(plan: Plan) -> Check:
    def simulated(driver: dict[str, Any]) -> tuple[float, float]:
        conflict = {"speed_kmh": 22.2 / KMH, "headway_s": 2, "lead_decel_mps2": 5, "friction_mps2": math.inf}
        driver = {"glances": {"off_path_s": [[0, 2.2]]}} | driver
        found = outcomes({"seed": plan.seed, "step_s": 0.01, "driver": driver, "conflict": conflict}, runs)
        return 100 * found["crashed"].mean(), float(np.median(np.nan_to_num(found["brake_onset_s"], nan=np.inf)))

    runs, half_gain = plan.size(20_000, 200_000), {"lognormal": {"median": math.exp(1.23) / 2, "sigma": 0.62}}
    halved = simulated({"response": {"model": "markkula2016", "inverse_tau": 0.4}, "braking": {"jerk_gain": half_gain}})
    default, expected = simulated({"response": "markkula2016"}), _from_the_equations(runs, plan.seed)
    tolerance = STANDARD_ERRORS * math.sqrt(2 * expected[0] * (100 - expected[0]) / runs)
    findings = [
        Finding.near("crashes (%), with the code's τ⁻¹", halved[0], 91.8, 1.5),
        Finding.near("median brake onset (s), with the code's τ⁻¹", halved[1], 2.80, 0.02),
        Finding.near("crashes (%), with the true τ⁻¹", default[0], expected[0], tolerance),
        Finding.near("median brake onset (s), with the true τ⁻¹", default[1], expected[1], 0.02),
    ]
    method = (
        "Both at 22.2 m/s and 2 s apart, the lead brakes at 5 m/s² while the driver looks away until 2.2 s. "
        "Markkula's code gives 91.8% crashes. It takes the lead's angle as 2·atan(width/gap), twice the true one, "
        "which halves τ⁻¹; a threshold of 0.4 and half the jerk gain imitate that. Our default is the true τ⁻¹, "
        "and is held against the model's equations, worked out without the simulator."
    )
    return Check("The markkula2016 model", method, findings)


def _from_the_equations(runs: int, seed: int) -> tuple[float, float]:
    """τ⁻¹ is 0.34 when the eyes return, so the off-path α applies from then."""
    random, speed, gap_m = np.random.default_rng(seed), 22.2, 44.4
    onset_s = 2.2 + random.lognormal(-1.40, 0.71, runs) * (math.sqrt(gap_m / 2.5) - 2.2)
    inverse_tau = 5 * onset_s / np.maximum(gap_m - 2.5 * onset_s**2, 1e-9)
    jerk, peak = (
        GRAVITY_MPS2 * inverse_tau * random.lognormal(1.23, 0.62, runs),
        random.normal(6.68, 1.69, runs).clip(1),
    )
    rise_s = peak / jerk
    stopped_at_m = speed * (onset_s + rise_s / 2) + speed**2 / (2 * peak) - peak * rise_s**2 / 24
    # The lead stands still from 4.44 s, before any follower does, so the gap is least when the follower stops.
    return 100 * float(np.mean(stopped_at_m > gap_m + speed**2 / 10)), float(np.median(onset_s))


def simulator_brake_times(plan: Plan) -> Check:
    published, default = _brake_times("accumulator", 1, plan.seed), _brake_times(DEFAULT_RESPONSE, 2000, plan.seed)
    predicted, observed = np.array([(finding.found, finding.expected) for finding in published]).T
    r_squared = 1 - np.sum((predicted - observed) ** 2) / np.sum((observed - observed.mean()) ** 2)
    method = (
        "Drivers with the eyes on the road, against the mean brake times of five simulator studies. Bianchi Piccinini "
        "et al. fitted the accumulator's gain to them, so its R² checks the code. The default driver never saw them."
    )
    fitted = [
        replace(finding, role=FITTED) for finding in (*published, Finding("accumulator: R²", r_squared, 0.77, 0.7, 1.0))
    ]
    return Check("Brake times in simulator studies", method, [*fitted, *default])


def _brake_times(model: str, runs: int, seed: int) -> list[Finding]:
    findings = []
    for speed_kmh, lead_kmh, headway_s, braking_g, observed_s in SIMULATOR_STUDIES:
        conflict = {"speed_kmh": speed_kmh, "lead_speed_kmh": lead_kmh, "headway_s": headway_s}
        study = {
            "seed": seed,
            "driver": {"glances": "attentive", "response": model},
            "conflict": conflict | {"lead_decel_mps2": braking_g * GRAVITY_MPS2},
        }
        quantity = f"{model}: brake time (s), {speed_kmh} behind {lead_kmh} km/h, {headway_s:g} s, {braking_g:g} g"
        onset_s = float(np.nanmean(outcomes(study, runs)["brake_onset_s"]))
        findings.append(Finding(quantity, onset_s, observed_s, -math.inf, math.inf, COMPARED, "shown only"))
    return findings
