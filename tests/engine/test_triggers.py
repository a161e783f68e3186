import math

import numpy as np
import pytest

import glancesim as gs
from support import outcomes

STEPS = pytest.mark.parametrize("step_s", [0.1, 0.05, 0.013])


def scene(event, lead_kmh=72, glances="task", **more):
    lead = {"control": "scripted", "ahead_of": "ego", "gap_m": 40, "speed_kmh": lead_kmh, "events": [event]}
    vehicles = {"ego": {"speed_kmh": 72, "treated": True}, "lead": lead}
    study = {"driver": {"glances": glances}, "road": {"lanes": 1, "duration_s": 10}, "vehicles": vehicles}
    return study | {"uneventful": {"hours": 0}, "sensitivity_runs": 0} | more


@STEPS
@pytest.mark.parametrize(("when", "met_s"), [({"gap_m": 28.85}, 2.23), ({"ttc_s": 4.29}, 3.71), ({"gap_m": 50}, 1.01)])
def test_a_gap_or_a_time_to_collision_starts_an_event_at_its_exact_time(step_s, when, met_s):
    road = gs.Freeway(step_s=step_s)
    road.add_vehicle("ego", control="scripted", speed_kmh=72)
    other = road.add_vehicle("other", control="scripted", lane=2, ahead_of="ego", gap_m=40, speed_kmh=54)
    other.brake(2, at_s=1.01, when=when | {"after_s": 0.02})
    road.run(6)
    assert other.speed_mps == pytest.approx(15 - 2 * (road.time_s - met_s - 0.02))
    assert other.outcome["hazard_s"] == pytest.approx(met_s + 0.02)


@STEPS
def test_the_lead_brakes_just_as_the_driver_looks_down(step_s):
    study = gs.load_study(
        scene({"do": "brake", "decel_mps2": 3, "at_s": 2, "when": {"looks_at": "phone"}}, step_s=step_s)
    )
    for run in range(5):
        model = gs.TrafficModel(study, run=run)
        model.run(10)
        looked_s = model.glances.query("area == 'in_vehicle' and start_s >= 2").start_s.min()
        lead = model.trajectories.query("vehicle == 'lead' and time_s < @looked_s + 1")
        assert np.allclose(lead.speed_mps, 20 - 3 * np.maximum(lead.time_s - looked_s, 0))
    assert outcomes(study, 500)["off_path_at_hazard"].all()


def test_it_is_the_timed_event_at_the_same_moment():
    glances, brake = {"off_path_s": [[3.07, 5.5]]}, {"do": "brake", "decel_mps2": 7}
    timed, triggered = (
        outcomes(scene(brake | own, glances=glances), 200) for own in ({"at_s": 3.07}, {"when": {"looks_away": True}})
    )
    assert timed["crashed"].any()
    for name in ("crashed", "impact_speed_mps", "brake_onset_s", "off_path_at_hazard"):
        np.testing.assert_allclose(triggered[name], timed[name], rtol=1e-6)


def test_a_result_says_how_often_an_event_never_came():
    result = gs.run(scene({"do": "brake", "decel_mps2": 7, "when": {"looks_away": True}}, glances="routine"), runs=500)
    never = result.metric("untriggered_share").estimate.baseline
    assert 0.1 < never == result.runs.hazard_s.isna().mean()
    assert "its condition was not met" in " ".join(str(result).split())


def test_drivers_who_never_look_away_still_meet_the_hazard_in_the_baseline_check():
    study = scene({"do": "brake", "decel_mps2": 9, "when": {"looks_away": True}})
    assert (
        gs.run(study, runs=50, overrides={"driver.non_response": 1}).metric("attentive_crash_rate").estimate.item() == 1
    )


def test_an_event_that_is_still_to_come_is_played_out():
    event = {"do": "brake", "decel_mps2": 9, "when": {"gap_m": 50, "after_s": 15}}
    assert outcomes(scene(event, glances={"off_path_s": [[14, math.inf]]}))["crashed"].all()


@pytest.mark.parametrize(
    ("when", "glances", "message"),
    [
        ({}, "task", "give one of"),
        ({"gap_m": 5, "ttc_s": 2}, "task", "give one of"),
        ({"looks_at": "forward"}, "task", "on-path"),
        ({"gap_m": 5, "vehicle": "eggo"}, "task", "did you mean 'ego'"),
        ({"looks_away": True, "vehicle": "lead"}, "task", "has no driver"),
        ({"looks_away": True}, "attentive", "never looks away"),
    ],
)
def test_a_condition_that_cannot_be_met_is_refused(when, glances, message):
    with pytest.raises(gs.InputError, match=message):
        gs.load_study(scene({"do": "brake", "decel_mps2": 5, "when": when}, glances=glances))
