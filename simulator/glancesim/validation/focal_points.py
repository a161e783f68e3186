"""Does the logit's estimator find the coefficients that its choices were made with?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from glancesim.agents.model import TrafficModel
from glancesim.compiled.records import Floats
from glancesim.files.published import published
from glancesim.inference.logit.choices import POINT_NAMES, choices_from_fixations
from glancesim.inference.logit.estimation import LogitFit, estimate_logit
from glancesim.models.glances.logit import PAPER_POINTS, STAGE_S, Logit
from glancesim.validation.checks import FALSE_ALARM, STANDARD_ERRORS, Check, Finding, Plan

STAGES = 8000

# Unlike the defaults, so that an estimator that fell back on those would fail.
_MOTIVATED = {"occupied": 0.9, "decelerating": 0.4, "changing_lane": 1.6, "state_change": 0.8, "complex": 0.2}
_LANE_CHANGE = {"lane_change_mirror": 2.4, "lane_change_critical": 2.5, "lane_change_reaction": 1.0}


def table_1_fixations(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A fixation log from the generator of Wong and Huang's Table 1, rounded to the nearest stage, at least 1."""
    table = published("wong2011")["table1"]
    thresholds, points = np.cumsum(table["transition_percent"], axis=1), [2]
    for chance in rng.uniform(0, 100, count - 1):
        points.append(int(np.searchsorted(thresholds[points[-1]], chance, side="right")))
    stages = rng.normal(np.take(table["mean_stages"], points), np.take(table["sd_stages"], points))
    duration_s = STAGE_S * np.maximum(stages.round(), 1)
    times = {"start_s": np.cumsum(duration_s) - duration_s, "duration_s": duration_s}
    return pd.DataFrame({"driver": 1, "segment": 1, **times, "area": np.take(POINT_NAMES, points)})


def numerical_study(plan: Plan) -> Check:
    rng, table_1 = np.random.default_rng(plan.seed), published("wong2011")["table1"]["transition_percent"]
    fit = estimate_logit(choices_from_fixations(table_1_fixations(STAGES, rng))[:STAGES])
    findings = [
        _destinations("destinations against Table 1", fit, np.array(table_1), samples=1),
        _destinations("destinations against Table 2", fit, np.exp(Logit().asc()), samples=2),
        *(replace(finding, excuse="known misfit") for finding in _against_table_2(fit, samples=2)),
    ]
    method = (
        f"{STAGES:,} stages were generated from Wong and Huang's Table 1, and the logit estimated from them. Where the "
        "eyes go must match Tables 1 and 2. When they go does not: Table 2 implies durations that vary less than Table "
        "1's, so all its Time coefficients are steeper. Table 2 came from a sample too, so likelihood ratios against "
        "it are halved. The paper's data are not from drivers: a match verifies code, not behaviour."
    )
    return Check("Wong and Huang's numerical study", method, findings)


def spare_attention(plan: Plan) -> Check:
    alone = {"road": {"duration_s": STAGES * STAGE_S}, "vehicles": {"ego": {"speed_kmh": 100}}}
    fit = estimate_logit(_choices(alone | {"driver": {"glances": "logit"}}, plan))
    method = f"One simulated driver made {fit.choices:,} choices by Table 2, on an empty road."
    return Check("Recovery of spare attention", method, _against_table_2(fit, samples=1))


def motivated_attention(plan: Plan) -> Check:
    road = {"ring_m": 6000, "duration_s": plan.size(300, 1500), "signs_m": [500, 3500]}
    traffic = {"density_per_km": 20, "truck_share": 0.1, "emergency_share": 0.02}
    findings, counts = [], []
    for glances, name in {"logit": "logit only", "routine": "coupled"}.items():
        driver = {"glances": glances, "logit": _MOTIVATED | _LANE_CHANGE}
        fit = estimate_logit(_choices({"road": road, "traffic": traffic, "driver": driver}, plan))
        counts.append(fit.choices)
        for term, truth in (_MOTIVATED | _LANE_CHANGE).items():
            row = fit.coefficients[fit.coefficients.term == term].iloc[0]
            findings.append(Finding.near(f"{name}: {term}", row.estimate, truth, STANDARD_ERRORS * row.se))
        findings.append(_ratio(f"{name}: all coefficients", fit, Logit.model_validate(driver["logit"]), samples=1))
    method = (
        f"240 vehicles shared a two-lane ring. Their drivers made {counts[0]:,} choices by the logit alone, and "
        f"{counts[1]:,} coupled to the glance clock, which limits each choice to one zone. Each estimate must be "
        f"within {STANDARD_ERRORS:g} standard errors of the value that was set."
    )
    return Check("Recovery of motivated attention", method, findings)


def _choices(study: dict[str, Any], plan: Plan) -> pd.DataFrame:
    model = TrafficModel(study | {"seed": plan.seed}, record_every_s=60, log_choices=True)
    model.run()
    return model.choices


def _against_table_2(fit: LogitFit, samples: int) -> list[Finding]:
    rows = fit.coefficients[fit.coefficients.term == "time"][:PAPER_POINTS].to_dict("records")
    findings = [
        Finding.near(f"Time, {row['origin']}", row["estimate"], printed, STANDARD_ERRORS * row["se"] * samples**0.5)
        for row, printed in zip(rows, published("wong2011")["table2"]["time"], strict=True)
    ]
    return [*findings, _ratio("all of Table 2", fit, Logit(), samples)]


def _ratio(name: str, fit: LogitFit, truth: Logit, samples: int) -> Finding:
    """One test of every coefficient at once. It holds for rare shifts too, where standard errors do not."""
    ratio, freedom = fit.likelihood_ratio(truth)
    return _chi_squared(name, ratio / samples, freedom)


def _destinations(name: str, fit: LogitFit, odds: Floats, samples: int) -> Finding:
    """The same test of where the estimated constants send the eyes, given that they move."""
    moves = ~np.eye(PAPER_POINTS, dtype=bool)
    found, expected = (each[:PAPER_POINTS, :PAPER_POINTS] * moves for each in (np.exp(fit.logit.asc()), odds))
    counts = np.eye(PAPER_POINTS)[fit.situations.previous].T @ fit.situations.counts[:, :PAPER_POINTS] * moves
    shares = (each / each.sum(axis=1, keepdims=True) for each in (found, expected))
    ratio = 2 * counts.sum(axis=1) @ special.rel_entr(*shares).sum(axis=1)
    return _chi_squared(name, ratio / samples, PAPER_POINTS * (PAPER_POINTS - 2))


def _chi_squared(name: str, ratio: float, freedom: int) -> Finding:
    return Finding(f"{name}, likelihood ratio χ²({freedom})", ratio, freedom, 0, stats.chi2.isf(FALSE_ALARM, freedom))
