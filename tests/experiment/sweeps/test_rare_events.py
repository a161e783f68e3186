import numpy as np
import pandas as pd
import pytest
from scipy import stats

import glancesim as gs
from glancesim.experiment.estimates.crash_metrics import METRICS, ConflictTally
from support import CHECK_A, CHECK_B, NO_DRIVES, changed, check_b_by_draw, mean_matches, outcomes, share_matches

# Check B with the threat visible at a TTC of 8 s, so that a crash needs the eyes away for 4.7 s more.
SLACK_S = 8 - 0.5 - 120 / 3.6 / 12
RARE = changed(CHECK_B, driver={"response": {"inverse_tau": 1 / 8}}, conflict={"gap_m": 350}, rare_events={})


@pytest.fixture(scope="module")
def truth():
    return check_b_by_draw(gs.load_posterior(), SLACK_S).mean()


@pytest.fixture(scope="module")
def found():
    return outcomes(RARE, 240_000, overrides={"step_s": 0.1})


def test_a_rare_crash_matches_the_closed_form_with_far_fewer_runs(truth, found):
    assert 1 / 15_000 < truth < 1 / 7000
    terms = found["weight"] * found["crashed"]
    assert mean_matches(terms, truth)
    assert truth * (1 - truth) / terms.var() > 40  # plain runs that one of these is worth


def test_weights_average_one_and_are_bounded(found):
    weights = found["weight"]
    assert mean_matches(weights, 1)
    assert 0 < weights.min() < 1e-3 < weights.max() <= 4


def test_weighted_intervals_cover_the_rare_crash(truth, found):
    hits = []
    for part in np.split(found, 120):
        runs = {name: part[name] for name in part.dtype.names} | {"injury_risk": part["crashed"] * 0.1}
        tally = ConflictTally(is_reference=True, heaviest=4)
        tally.add(runs, runs)
        row = tally.estimate("crash_rate")
        hits.append(row.mc_low <= truth <= row.mc_high)
    assert share_matches(hits, 0.95)


def test_weighted_intervals_cover_a_paired_reduction(truth, found):
    """A driver who responds 0.3 s sooner has that much more slack."""
    reduction = 1 - check_b_by_draw(gs.load_posterior(), SLACK_S + 0.3).mean() / truth
    quicker, hits = outcomes(RARE, len(found), overrides={"step_s": 0.1, "driver.response.delay_s": 0.2}), []
    for own, reference in zip(np.split(quicker, 80), np.split(found, 80), strict=True):
        tally = ConflictTally(False, {"crash_reduction": METRICS["crash_reduction"]}, heaviest=4)
        tally.add(own, reference)
        row = tally.estimate("crash_reduction")
        hits.append(row.mc_low <= reduction <= row.mc_high)
    assert share_matches(hits, 0.95)


def test_every_estimate_agrees_with_plain_sampling():
    overrides = NO_DRIVES | {"treatments.task": {"driver": {"glances": {"task_s": 2}}}}
    plain, tilted = (gs.run("rear-end", runs=15_000, overrides=overrides, rare_events=on) for on in (False, True))
    errors = [(result.summary.mc_high - result.summary.mc_low) / 3.92 for result in (plain, tilted)]
    differences = (plain.summary.estimate - tilted.summary.estimate).abs()
    assert not (differences > 4 * np.hypot(*errors)).any()
    assert tilted.runs.crashed[tilted.runs.treatment == "baseline"].mean() > plain.metric("crash_rate").mc_high.baseline
    assert (tilted.runs.groupby("run").weight.nunique() == 1).all()


def test_weights_reach_the_cases_the_figure_and_the_replay(tmp_path):
    pd.DataFrame({"id": ["near", "far"], "gap_m": [300, 350]}).to_csv("cases.csv", index=False)
    study = RARE | {"conflict": {"cases": "cases.csv", "speed_kmh": 120, "lead_speed_kmh": 0}}
    result = gs.run(study, runs=4000)
    runs = result.runs.assign(hit=lambda table: table.weight * table.crashed)
    totals = runs.groupby("case")[["hit", "weight"]].sum()
    rate = result.metric("crash_rate").estimate.baseline
    assert rate == pytest.approx(np.average(runs.crashed, weights=runs.weight))
    assert result.by_case.set_index("case").crash_rate.to_dict() == pytest.approx(
        (totals.hit / totals.weight).to_dict()
    )
    assert gs.plot_impact_speeds(result).lines[0].get_ydata()[0] == pytest.approx(rate)
    crash = runs[runs.crashed].iloc[0]
    outcome = gs.replay(result, int(crash.run)).subject.outcome
    assert (outcome["crashed"], outcome["weight"]) == (True, crash.weight)


def test_case_intervals_carry_the_weights(tmp_path):
    """With about a run to a case, unweighted cases would give the sampled crash rate, some 500 times the true one."""
    pd.DataFrame({"gap_m": np.linspace(340, 360, 3000)}).to_csv("cases.csv", index=False)
    study = RARE | {"conflict": {"cases": "cases.csv", "speed_kmh": 120, "lead_speed_kmh": 0}, "sensitivity_runs": 0}
    row = gs.run(study, runs=3000).metric("crash_rate").iloc[0]
    assert row.case_low < row.estimate < row.case_high < 3 * row.estimate


def test_no_crash_still_leaves_room_for_heavy_ones():
    summary = gs.run(RARE | {"treatments": {"none": {}, "aeb": {"aeb": {}}}}, runs=3000).summary
    aeb = summary.query("treatment == 'aeb'").set_index("metric")
    assert aeb.estimate.crash_rate == 0
    assert aeb.mc_high.crash_rate == pytest.approx(4 * stats.beta.ppf(0.975, 1, 3000), rel=0.1)
    assert aeb.mc_low.crash_reduction < aeb.estimate.crash_reduction == 1


def test_rare_events_need_a_glance_clock():
    with pytest.raises(gs.InputError, match="rare_events: has no effect"):
        gs.run(CHECK_A, rare_events=True)
