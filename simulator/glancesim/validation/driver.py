"""The default driver against common sense, and against real drivers."""

import math
from typing import Any

import numpy as np

from glancesim.experiment.common_sense import requirements
from glancesim.experiment.drives import run_drives
from glancesim.experiment.workers import Workers
from glancesim.files.published import published
from glancesim.inference.onsets import predict_onsets
from glancesim.models.driver import DEFAULT_RESPONSE, Driver
from glancesim.study.loading import load_study
from glancesim.validation.checks import FITTED, REQUIRED, STANDARD_ERRORS, Check, Finding, Plan
from glancesim.validation.known_answers import outcomes

_SPEEDS_KMH = (10, 30, 50, 70, 90, 110, 130)
_MOST_CRASHING = 0.1
_ABOUT = 2.0  # within this factor


def same_either_way(plan: Plan) -> Check:
    runs, findings = plan.size(20_000, 200_000), []
    speed, headway, decel = {"uniform": [40, 100]}, {"uniform": [0.8, 1.6]}, {"uniform": [4, 8]}
    shared = {"seed": plan.seed, "driver": {"glances": "task"}}
    conflict = {"speed_kmh": speed, "headway_s": headway, "lead_decel_mps2": decel}
    expected = outcomes(shared | {"conflict": conflict}, runs)["crashed"].mean()
    tolerance = STANDARD_ERRORS * math.sqrt(2 * expected * (1 - expected) / runs)
    for at_s in (0, 5):
        lead = {"control": "scripted", "ahead_of": "ego", "headway_s": headway}
        vehicles = {
            "ego": {"speed_kmh": speed},
            "lead": lead | {"events": [{"do": "brake", "at_s": at_s, "decel_mps2": decel}]},
        }
        found = outcomes(shared | {"road": {"lanes": 1, "duration_s": 6}, "vehicles": vehicles}, runs)["crashed"].mean()
        quantity = f"crashes (%) as [vehicles], with the hazard at {at_s} s"
        findings.append(Finding.near(quantity, 100 * found, 100 * expected, 100 * tolerance, REQUIRED))
    method = f"{runs:,} drivers on a task follow a lead that brakes hard. The expected rate is that of a [conflict]."
    return Check("One hazard, written two ways", method, findings)


def common_sense(plan: Plan) -> Check:
    findings = [
        Finding(each.claim.format("…%"), 100 * each.found, math.nan, 100 * each.low, 100 * each.high, REQUIRED)
        for each in requirements(Driver(), plan.size(4000, 40_000), _SPEEDS_KMH, plan.seed, plan.workers)
    ]
    method = "Drivers who are looking avoid what any real driver would, and drivers who never look up do not."
    return Check("Crashes come from looking away", method, findings)


def real_conflicts(plan: Plan) -> Check:
    if plan.near_crashes is None:
        scores: dict[Any, Any] = published("naturalistic")["held_out"]["conflicts"]
        method = (
            "Nothing was simulated here: these are the cross-validated scores that the bundled calibration stored, on "
            "the conflicts in its recordings. Those are picked for hard braking, and too many simulated drivers crash "
            "in them, mostly where the real one braked harder than the assumed limit. That is the model's shortfall, "
            "not your installation's. With --near-crashes FILE, your recorded near-crashes are driven instead."
        )
    else:
        scores = predict_onsets(plan.near_crashes, None, None).summary.to_dict("index")
        method = f"Each model drove the near-crashes in {plan.near_crashes.name}, with any recorded gaze."
    own = scores[DEFAULT_RESPONSE]
    findings = [
        Finding(
            f"median miss of the onset (s), against {model}",
            own["median_miss_s"],
            math.nan,
            0,
            other["median_miss_s"],
            REQUIRED,
        )
        for model, other in scores.items()
        if model != DEFAULT_RESPONSE
    ]
    crashing = Finding("drivers who crash (%)", 100 * own["crash_rate"], 0, 0, 100 * _MOST_CRASHING, REQUIRED)
    return Check("Real conflicts", method, [*findings, crashing])


def ordinary_presses(plan: Plan) -> Check:
    conflict = {
        "speed_kmh": 54,
        "headway_s": {"lognormal": {"median": 1.0, "sigma": 0.55}, "clip": [0.5, 4]},
        "lead_decel_mps2": {"lognormal": {"median": 1.2, "sigma": 0.5}, "clip": [0.1, 4]},
        "lead_final_speed_kmh": {"uniform": [20, 50]},
    }
    found = outcomes({"seed": plan.seed, "conflict": conflict}, plan.size(5000, 50_000))
    pressed, real = found[np.isfinite(found["brake_onset_s"])], published("naturalistic")["held_out"]
    measures = {
        "median τ⁻¹ at the press (1/s)": (pressed["brake_inverse_tau"], real["inverse_tau"]["observed"]),
        "median peak deceleration (m/s²)": (pressed["peak_decel_mps2"], real["peak_decel_mps2"]["observed"]),
    }
    findings = [
        Finding(quantity, float(np.median(values)), observed, observed / _ABOUT, observed * _ABOUT, FITTED)
        for quantity, (values, observed) in measures.items()
    ]
    method = (
        "Routine drivers follow at 54 km/h, at the 100-Car drivers' headways, behind a lead that slows at a median of "
        "1.2 m/s². Their first press must be within a factor of two of the recorded ones, whose leads differ from this."
    )
    return Check("Ordinary brake presses", method, findings)


def cabin_monitor(plan: Plan) -> Check:
    monitor = {"euro_ncap": {"areas": ["in_vehicle"]}}
    study = {"seed": plan.seed, "conflict": {"speed_kmh": 80, "gap_m": 40}, "treatments": {"cabin": monitor}}
    drives = next(run_drives(load_study(study), Workers(plan.workers)))
    alerts = next(row for row in drives.estimates if row.metric == "alerts_per_hour")
    off_path = drives.glances[drives.glances.area != "forward"]
    long_share = off_path.area[off_path.duration_s > 2].eq("in_vehicle").mean()
    findings = [
        Finding("alerts per hour", alerts.estimate, math.nan, 0.1, math.inf, REQUIRED),
        Finding(
            "glances over 2 s that are in the cabin (%)",
            100 * long_share,
            math.nan,
            100 * off_path.area.eq("in_vehicle").mean(),
            100,
            REQUIRED,
        ),
    ]
    method = (
        "A Euro NCAP monitor that watches only the cabin alerts in 50 hours of routine driving. Long glances go there "
        "more often than others do."
    )
    return Check("A monitor of the cabin alone", method, findings)
