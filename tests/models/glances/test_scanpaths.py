import math

import numpy as np
import pytest
from scipy import stats

import glancesim as gs
from glancesim.files.published import published
from support import mean_matches, share_matches

WONG = published("wong2011")
TRUE_MEAN_STAGES = [1.63, 2.07, 3.11, 1.60, 2.17, 1.67, 2.16, 2.14]
CUES = ["occupied", "decelerating", "changing_lane", "state_change", "complex"]


@pytest.mark.parametrize(("enduring", "table"), [(1, "after_1"), (5, "after_5"), (math.inf, "after_inf")])
def test_transition_matrices_are_table_3(enduring, table):
    # Half a point of rounding in Table 3, and a little from the rounding of Table 2.
    assert np.abs(100 * gs.GazeModel().transition_matrix(enduring).to_numpy() - WONG["table3"][table]).max() < 0.7


def test_stay_probabilities_and_equation_6_are_table_4():
    model = gs.GazeModel()
    # Rounding β_Time by 0.005 moves a probability near one half by 0.125 points for each stage spent.
    assert np.abs(100 * model.stay_probabilities().to_numpy() - WONG["table4"]["stay_percent"]).max() < 0.7
    printed = np.hstack([np.ones((8, 1)), np.array(WONG["table4"]["stay_percent"]) / 100])
    assert model.summary().equation6_stages.to_numpy() == pytest.approx(printed.sum(axis=1), abs=0.025)
    # The paper's last column stops that sum at 10 stages, which matters for F3 alone: 4.03 in place of 4.11.
    assert -np.diff(printed)[:, :10] @ np.arange(1, 11) == pytest.approx(WONG["table4"]["equation6_stages"], abs=0.006)


def test_the_true_durations_are_shorter():
    summary = gs.GazeModel().summary()
    assert summary.mean_stages.to_numpy() == pytest.approx(TRUE_MEAN_STAGES, abs=0.005)
    assert 60 / summary.fixations_per_minute.sum() == pytest.approx(0.589, abs=0.001)


@pytest.fixture(scope="module")
def fixations():
    road = gs.Freeway(lanes=2, step_s=0.1, driver={"glances": "logit"}, record_every_s=math.inf)
    for number in range(40):
        road.add_vehicle(f"alone {number}", position_m=5000 * number, speed_kmh=100)
    road.run(600)
    found = road.fixations
    return found[(found.start_s > 0) & (found.start_s + found.duration_s < 599.99)]


def test_simulated_fixations_have_the_true_durations(fixations):
    expected = gs.GazeModel().summary()
    by_area = fixations.groupby("area", observed=True).duration_s
    assert all(mean_matches(durations, expected.mean_s[area]) for area, durations in by_area)
    assert len(by_area) == 8
    assert np.allclose(gs.fixation_summary(fixations).time_share, expected.time_share, atol=0.008)


def test_scan_paths_and_entropy_agree_with_simulation(fixations):
    model, area = gs.GazeModel(), fixations.area.to_numpy()
    paths = model.scan_paths(3)
    first, second, third = paths.index[0]
    assert paths.sum() == pytest.approx(1)
    assert share_matches(((area[:-2] == first) & (area[1:-1] == second) & (area[2:] == third))[::7], paths.iloc[0])
    assert np.allclose(gs.gaze_entropy(fixations), model.entropy(), atol=0.025)


def test_entropy_of_a_plain_cycle():
    cycle = gs.TrafficModel("rear-end").fixations.reindex(range(401)).assign(driver=1, segment=1)
    found = gs.gaze_entropy(cycle.assign(area=list("abcd" * 101)[:401]))
    assert found.tolist() == pytest.approx([2, 0])


@pytest.mark.parametrize("cue", CUES)
def test_each_term_moves_simulated_choices_by_its_closed_form(cue):
    logit = dict.fromkeys(CUES, 0.0) | {cue: 1.2}
    traffic = {"density_per_km": 8, "truck_share": 0.2}
    study = {"road": {"lanes": 3, "ring_m": 8000, "duration_s": 120}, "traffic": traffic, "step_s": 0.1}
    model = gs.TrafficModel(study | {"driver": {"glances": "logit", "logit": logit}}, log_choices=True)
    model.run()
    choices = model.choices.query("intention == 'keep_lane' and choice_set == 'all'")
    present = choices.filter(regex=f"^{cue}_").to_numpy()[:, :8]
    origin, chosen = choices.previous.cat.codes.to_numpy(), choices.chosen.cat.codes.to_numpy()
    stay = np.eye(8)[origin] * (np.array(WONG["table2"]["time"])[origin] * choices.enduring.to_numpy())[:, None]

    def z_score(coefficient):
        odds = np.exp(np.array(WONG["table2"]["asc"])[origin] + stay + coefficient * present)
        p = (odds * present).sum(axis=1) / odds.sum(axis=1)
        return (present[np.arange(len(chosen)), chosen].sum() - p.sum()) / math.sqrt((p * (1 - p)).sum())

    assert abs(z_score(1.2)) < 4 < z_score(0.0)


def test_cues_shift_the_exact_model():
    before = gs.GazeModel().transition_matrix().loc["lane_perception", "mirror"]
    after = gs.GazeModel(cues={"mirror": ["occupied", "complex"]}).transition_matrix().loc["lane_perception", "mirror"]
    assert stats.logistic.ppf(after) - stats.logistic.ppf(before) == pytest.approx(0.5 + 0.7)
    assert gs.GazeModel(intention="change_lane").summary().time_share.mirror > 0.2


@pytest.mark.parametrize("glances", ["routine", "logit"])
def test_with_no_motivated_attention_traffic_does_not_affect_gaze(glances):
    def gaze(logit, with_traffic):
        driver = {"glances": glances, "logit": logit, "glance_context": False}
        road = gs.Freeway(lanes=2, signs_m=[300] * with_traffic, driver=driver)
        road.add_vehicle("ego", speed_kmh=100)
        if with_traffic:
            road.add_traffic(10, from_m=-500, to_m=500, speed_kmh=100, truck_share=0.2, changes_lanes=False)
        road.run(40)
        return road.fixations.query("driver == 'ego'")[["start_s", "area"]]

    unmoved = dict.fromkeys(CUES, 0)
    assert gaze(unmoved, True).equals(gaze(unmoved, False))
    assert not gaze({}, True).equals(gaze({}, False))
