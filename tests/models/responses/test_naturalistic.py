import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import glancesim as gs
from glancesim.models.driving.kinematics import required_decel, time_to_brake, travel
from glancesim.models.responses.naturalistic.model import Naturalistic
from glancesim.models.responses.threshold import Threshold
from support import DATA, NO_DRIVES, changed, outcomes, share_matches

# With every value set, the calibration adds no uncertainty.
EXACT = {"delay_s": 0.35, "press_gain": 6, "foresight_s": 1.5, "reserve_mps2": 0.5, "lag_s": 0.4}
STOPPED_CAR = {
    "driver": {"glances": "attentive", "response": EXACT | {"touch_mps2": 0}, "braking": {"decel_mps2": 8}},
    "conflict": {"speed_kmh": 54, "gap_m": 90, "lead_speed_kmh": 0},
}
NEVER_LOOKS_UP = {"off_path_s": [[0, math.inf]]}


@given(st.floats(2, 10), st.floats(5, 150), st.floats(3, 40), st.floats(0, 40), st.sampled_from([0, 0.8, 3, 7, 11]))
def test_the_time_to_brake_ends_when_the_limit_is_just_enough(limit, gap_m, speed, lead_speed, lead_decel):
    wait_s = time_to_brake(limit, gap_m, speed, lead_speed, -lead_decel)
    if wait_s == math.inf:
        assert lead_decel == 0
        assert speed <= lead_speed
    elif wait_s < 0:
        assert required_decel(gap_m, speed, lead_speed, -lead_decel) > limit
    elif wait_s < 100:
        lead_m, lead_then = travel(lead_speed, -lead_decel, wait_s)
        needed = required_decel(gap_m + lead_m - speed * wait_s, speed, lead_then, -lead_decel * (lead_then > 0))
        assert needed == pytest.approx(limit, rel=1e-4)


@pytest.mark.parametrize("by_s", [1.05, 2.35, 3.35])
def test_presses_come_at_the_gain_times_the_square_of_looming(by_s):
    """Each tick's τ⁻¹ holds until the next, which is half a tick's lag."""
    expected = integrate.quad(lambda time_s: 6 * (15 / (90 - 15 * (time_s - 0.05))) ** 2, 0, by_s - 0.35)[0]
    assert share_matches(outcomes(STOPPED_CAR, 20_000)["brake_onset_s"] <= by_s, 1 - math.exp(-expected))


def test_a_driver_who_is_looking_does_not_let_the_last_moment_pass():
    onset_s = outcomes(changed(STOPPED_CAR, driver={"response": {"press_gain": 0.01}}), 2000)["brake_onset_s"]
    last_s = 90 / 15 - 15 / (2 * 8) - (0.35 + 0.4 + 0.3)
    decided_s = math.ceil(last_s * 10) / 10 + stats.expon.median(scale=1 / 20)
    assert np.median(onset_s) == pytest.approx(decided_s + 0.35, abs=0.01)


def test_braking_is_as_hard_as_the_situation_needs():
    def peak(speed_kmh, **conflict):
        found = outcomes(changed(STOPPED_CAR, conflict={"speed_kmh": speed_kmh} | conflict), 300)
        assert not found["crashed"].any()
        return np.median(found["peak_decel_mps2"])

    assert peak(20) < 2 < peak(54) < peak(90) < 8
    assert peak(54, gap_m=50, friction_mps2=3.2) == pytest.approx(3.2)


def test_the_driver_corrects_when_the_lead_brakes_harder():
    road = gs.Freeway(lanes=1, driver={"glances": "attentive"})
    driver = road.add_vehicle("driver", speed_kmh=100)
    lead = road.add_vehicle("lead", control="scripted", ahead_of="driver", headway_s=1.5)
    lead.brake(1.5, at_s=0)
    lead.brake(7, at_s=5)
    road.run(15)
    decel = -road.trajectories.query("vehicle == 'driver'").set_index("time_s").accel_mps2
    assert decel.loc[:0.1].max() == 0
    assert 1 < decel.loc[:5].max() < 2.5 < 4.5 < decel.loc[5:].max()
    assert not driver.crashed


def test_a_driver_who_never_looks_up_does_not_even_slow():
    found = outcomes(changed(STOPPED_CAR, driver={"glances": NEVER_LOOKS_UP, "response": {"touch_mps2": 1.2}}), 50)
    assert found["impact_speed_mps"] == pytest.approx(15)
    assert (found["last_off_path_point"] == 8).all()


def test_a_driver_who_does_not_respond_does_not_even_slow():
    found = outcomes({"driver": {"non_response": 0.2}, "conflict": STOPPED_CAR["conflict"]}, 5000)
    assert share_matches(np.isclose(found["impact_speed_mps"], 15), 0.2)


@pytest.mark.parametrize(
    ("driver", "control"), [({}, "driver"), ({"response": "accumulator"}, "driver"), ({}, "plain")], ids=str
)
@pytest.mark.parametrize("desired", [{}, {"desired_speed_kmh": 120}], ids=["content", "hurried"])
def test_a_scripted_headway_is_kept(driver, control, desired):
    road = gs.Freeway(lanes=1, driver=driver)
    follower = road.add_vehicle("follower", control=control, speed_kmh=90, **desired)
    road.add_vehicle("lead", control="scripted", ahead_of="follower", headway_s=0.7)
    road.run(60)
    assert follower.gap_m == pytest.approx(0.7 * 25, abs=1e-6)


@pytest.mark.parametrize("start_s", [1, 3])
def test_a_headway_that_is_asked_for_is_reached(start_s):
    road = gs.Freeway(lanes=1, driver={"following": {"headway_s": 2}})
    follower = road.add_vehicle("follower", speed_kmh=90, desired_speed_kmh=110)
    road.add_vehicle("lead", control="scripted", ahead_of="follower", headway_s=start_s)
    road.run(120)
    assert follower.gap_m == pytest.approx(2 + 2 * 25, abs=0.1)


def test_two_warnings_that_sound_together_do_what_one_does():
    unsure = {"compliance": 0.5, "latency_s": {"uniform": [0.1, 0.5]}}
    twin = unsure | {"earlier_s": 0}
    treatments = {"fcw": {"fcw": unsure}, "twin": {"adaptive_fcw": twin}, "both": {"fcw": unsure, "adaptive_fcw": twin}}
    study = gs.load_study("systems").as_table() | {"treatments": treatments}
    fcw, twin, both = (outcomes(study, 5000, name) for name in treatments)
    for name in ("crashed", "brake_onset_s", "impact_speed_mps"):
        np.testing.assert_array_equal(twin[name], fcw[name])
        np.testing.assert_array_equal(both[name], fcw[name])


def test_the_reaction_to_a_warning_is_the_drivers_unless_the_system_gives_one():
    def reaction_s(**fcw):
        driver = {"glances": NEVER_LOOKS_UP, "warning": {"reaction_s": 0.7, "eyes_back_s": 5}}
        [found] = outcomes(changed(STOPPED_CAR, driver=driver, treatments={"fcw": {"fcw": fcw}, "usual": {"fcw": {}}}))
        return found["brake_onset_s"] - found["first_alert_s"]

    assert (reaction_s(), reaction_s(reaction_s=1.1)) == pytest.approx((0.7, 1.1))


def test_a_driver_leaves_to_an_acc_what_it_could_handle_and_then_takes_over():
    study = {"driver": {"glances": "attentive"}, "conflict": {"speed_kmh": 80, "headway_s": 2, "lead_decel_mps2": 2.5}}
    treatments = {"manual": {}, "working": {"acc_lka": {}}, "failing": {"acc_lka": {"failure_share": 1}}}
    manual, working, failing = (outcomes(study | {"treatments": treatments}, 500, name) for name in treatments)
    assert np.isnan(working["brake_onset_s"]).all()
    speed = 80 / 3.6
    room_m = 2 * speed - 2 + speed**2 / (2 * 2.5) - speed**2 / (2 * 3.5)  # until 3.5 m/s² would only just do
    assert np.nanmin(manual["brake_onset_s"]) < room_m / speed < failing["brake_onset_s"].min()
    assert not (failing["impact_speed_mps"] < 0.1).any()  # it does not creep on into the lead


def test_chosen_braking_carries_over_to_another_model_and_defaults_do_not():
    treatments = {"own": {}, "published": {"driver": {"response": "threshold"}}}
    plain = gs.load_study({"conflict": STOPPED_CAR["conflict"], "treatments": treatments})
    chosen = gs.load_study(plain, {"driver.braking.decel_mps2": 5, "treatments": treatments})
    assert plain.treatments["published"].driver.braking.decel_mps2.a == 6.68
    assert plain.treatments["published"].driver.responding_as(Naturalistic) == plain.driver
    assert chosen.driver.responding_as(Threshold).braking.decel_mps2 == 5


@pytest.mark.parametrize(
    ("driver", "message"),
    [
        ({"braking": {"jerk_gain": 2}}, "braking.jerk_gain: unknown key.*name a published model"),
        ({"response": "naturalistc"}, "no model, nor a calibration's folder; did you mean 'naturalistic'"),
        ({"response": "."}, "no driver.toml here"),
        ({"glance_context": "no"}, "glance_context: expected true, false or a table"),
        ({"following": {"headway_s": 1, "usual_headway_s": 2}}, "usual_headway_s: has no effect beside headway_s"),
    ],
)
def test_bad_drivers(driver, message):
    with pytest.raises(gs.InputError, match=message):
        gs.load_study({"conflict": STOPPED_CAR["conflict"], "driver": driver})


def test_the_old_driver_comes_back_by_name():
    old = {"driver.response": "accumulator", "driver.glance_context": False} | NO_DRIVES
    assert share_matches(outcomes("rear-end", 20_000, overrides=old)["crashed"], 0.305)


@pytest.mark.real_data
def test_recorded_near_crashes():
    checked = gs.validate(only="real_conflicts", near_crashes=DATA / "100car" / "rear_end_events.csv")
    assert set(checked.findings.verdict) == {"pass"}


@pytest.mark.parametrize(("speed_kmh", "friction_mps2"), [(100, 2), (80, 1.5), (190, 9.5)])
def test_a_car_that_stands_beyond_visible_looming_is_avoided_where_it_can_be(speed_kmh, friction_mps2):
    conflict = {"speed_kmh": speed_kmh, "gap_m": 600, "lead_speed_kmh": 0, "friction_mps2": friction_mps2}
    assert outcomes({"driver": {"glances": "attentive"}, "conflict": conflict}, 1000)["crashed"].mean() < 0.01


def test_a_lower_desired_speed_is_reached():
    road = gs.Freeway()
    driver = road.add_vehicle("driver", speed_kmh=120, desired_speed_kmh=50)
    road.run(25)
    assert driver.speed_mps == pytest.approx(50 / 3.6, abs=0.2)


def test_setting_one_value_keeps_the_calibrations_uncertainty():
    default, moved = (gs.load_study("rear-end", o).driver.response for o in ({}, {"driver.response.lag_s": 0.6}))
    np.testing.assert_equal(default.factors(), moved.factors())
    assert np.corrcoef(default.factors()["delay_s"], default.factors()["lag_s"])[0, 1] < -0.3
