import math

import numpy as np
import pytest

import glancesim as gs
from support import CHECK_A, changed, outcomes, share_matches

SPEED_MPS = 50 / 3.6
AWAY = changed(CHECK_A, driver={"glances": {"off_path_s": [[0, math.inf]]}}, conflict={"gap_m": 200})


def fitted(study=AWAY, **systems):
    return study | {"treatments": {"fitted": systems}}


@pytest.mark.parametrize("speed_kmh", [10, 20, 30, 50, 80])
def test_check_e(speed_kmh):
    study = changed(AWAY, conflict={"speed_kmh": speed_kmh})
    assert outcomes(study)[0]["crashed"]
    outcome = outcomes(fitted(study, aeb={}))[0]
    assert not outcome["crashed"]
    assert math.isnan(outcome["brake_onset_s"])


def test_aeb_stops_where_its_equations_say():
    model = gs.TrafficModel(fitted(aeb={}))
    model.run()
    trigger_m = SPEED_MPS**2 / (2 * 7) + 0.5 + SPEED_MPS * (0.2 + 9 / 50)
    stopping_m = SPEED_MPS * (0.2 + 9 / 50) + SPEED_MPS**2 / (2 * 9) - 9 * (9 / 25) ** 2 / 24
    assert model["follower"].gap_m == pytest.approx(trigger_m - stopping_m, abs=0.01)


@pytest.mark.parametrize("limit", [{"range_m": 5}, {"max_speed_kmh": 40}, {"min_speed_kmh": 60}])
def test_aeb_has_its_limits(limit):
    assert outcomes(fitted(aeb=limit))[0]["crashed"]


@pytest.mark.parametrize(("trigger", "gap_m"), [({}, SPEED_MPS**2 / (2 * 2.3)), ({"ttc_s": 2.6}, 2.6 * SPEED_MPS)])
def test_fcw_warns_once_and_on_time(trigger, gap_m):
    outcome = outcomes(fitted(fcw=trigger))[0]
    assert outcome["first_alert_s"] == pytest.approx((200 - gap_m) / SPEED_MPS + 0.2)
    assert outcome["alerts"] == 1


@pytest.mark.parametrize(
    ("fcw", "delay_s"), [({"effect": "eyes"}, 1.0), ({"reaction_s": 0.7}, 0.7), ({"reaction_s": 3}, 1.0)]
)
def test_fcw_returns_the_eyes_and_may_prompt_braking(fcw, delay_s):
    outcome = outcomes(fitted(fcw=fcw))[0]
    assert outcome["brake_onset_s"] - outcome["first_alert_s"] == pytest.approx(delay_s)


def test_fcw_compliance():
    assert share_matches(outcomes(fitted(fcw={"compliance": 0.7}), 5000)["crashed"], 0.3)


def test_the_harder_braking_applies():
    model = gs.TrafficModel(
        fitted(changed(CHECK_A, driver={"glances": "attentive", "braking": {"decel_mps2": 1}}), aeb={})
    )
    model.run()
    assert model.trajectories.accel_mps2.min() == pytest.approx(-9)


class HeadwayWarning(gs.System):
    headway_s: float = gs.number(2.0, "s", within=(0, 10))
    warned: bool = gs.memory(False)

    def step(self, car):
        if not self.warned and car.gap_m < self.headway_s * car.speed_mps:
            self.warned = True
            gs.warn(car, car.time_s, 0.3, 0.4, 1.0)


class Faulty(gs.System):
    def step(self, car):
        if car.time_s > 1:
            raise ValueError("the sensor fell off")


class Misspelt(gs.System):
    def step(self, car):
        gs.brake(car, car.gap)


def test_a_users_own_system_runs_in_the_batch():
    study = fitted(headway_warning={"headway_s": {"uniform": [2, 3]}})
    runs = gs.run(study, runs=500, systems=[HeadwayWarning]).runs
    headway_s = 200 / SPEED_MPS - runs.first_alert_s
    assert 1.95 <= headway_s.min() < 2.05 < 2.9 < headway_s.max() <= 3
    assert np.allclose(runs.brake_onset_s, runs.first_alert_s + 0.4)


def test_errors_in_a_users_system_reach_the_user():
    with pytest.raises(ValueError, match="the sensor fell off"):
        gs.run(fitted(faulty={}), systems=[Faulty])
    with pytest.raises(gs.InputError, match=r"(?s)Misspelt\.step.*'gap'"):
        gs.run(fitted(misspelt={}), systems=[Misspelt])


def test_a_study_cannot_set_a_systems_memory():
    with pytest.raises(gs.InputError, match=r"fcw\.armed: unknown key"):
        gs.load_study(fitted(fcw={"armed": False}))


def test_adaptive_fcw_warns_earlier_only_while_the_eyes_are_away():
    def lead_s(study):
        return (
            outcomes(fitted(study, fcw={}))[0]["first_alert_s"]
            - outcomes(fitted(study, adaptive_fcw={}))[0]["first_alert_s"]
        )

    assert lead_s(AWAY) == pytest.approx(0.2)
    assert lead_s(changed(AWAY, driver={"glances": "attentive", "non_response": 1})) == 0


def test_a_share_of_the_fleet_is_fitted():
    some, more = (outcomes(fitted(aeb={"share": share}), 4000)["crashed"] for share in (0.3, 0.6))
    assert share_matches(some, 0.7)
    assert not (more & ~some).any()


FOLLOWING = changed(AWAY, conflict={"speed_kmh": 90, "lead_speed_kmh": 90, "headway_s": 1.8, "lead_decel_mps2": 2.5})


def test_acc_follows_a_lead_to_a_stop_within_its_limit():
    model = gs.TrafficModel(fitted(changed(FOLLOWING, driver={"non_response": 1}), acc_lka={}))
    model.run()
    assert not model.subject.crashed
    assert model.trajectories.query("vehicle == 'follower'").accel_mps2.min() >= -3.5 - 1e-9


def test_acc_never_creeps_into_a_lead_that_it_can_stop_behind():
    conflict = {
        "speed_kmh": {"uniform": [30, 100]},
        "headway_s": {"uniform": [1, 3]},
        "lead_decel_mps2": {"uniform": [1, 3.2]},
    }
    study = {"driver": {"glances": "attentive", "non_response": 1}, "conflict": conflict}
    assert not outcomes(fitted(study, acc_lka={}), 3000)["crashed"].any()


def test_acc_braking_draws_the_eyes_without_an_alert():
    model = gs.TrafficModel(fitted(changed(FOLLOWING, conflict={"lead_decel_mps2": 7}), acc_lka={}))
    model.run()
    own = model.trajectories.query("vehicle == 'follower'")
    assert model.glances.duration_s[0] == pytest.approx(own.time_s[own.inverse_tau >= 0.21].iloc[0])
    assert model.subject.outcome["alerts"] == 0


def test_acc_fails_silently_in_its_share_of_conflicts():
    assert share_matches(
        outcomes(fitted(FOLLOWING, acc_lka={"failure_share": 0.2, "draws_eyes_inverse_tau": 99}), 4000)["crashed"], 0.2
    )


def test_acc_switches_those_who_have_it_to_its_own_glances():
    study = {"driver": {"glance_context": False}, "conflict": {"speed_kmh": 0, "gap_m": 10}}
    assert share_matches(
        outcomes(fitted(study, acc_lka={"share": 0.5}), 60_000)["off_path_at_hazard"], (0.15 + 0.21) / 2
    )


def test_drivers_who_trust_a_failed_acc_brake_later():
    def onset_s(response, failure_share=1):
        study = changed(FOLLOWING, driver={"glances": "attentive", "response": response})
        return outcomes(fitted(study, acc_lka={"failure_share": failure_share}))[0]["brake_onset_s"]

    assert onset_s("accumulator") < onset_s("accumulator_acc_prediction") < 5
    assert onset_s("accumulator") < onset_s("accumulator_acc_gain") < 5
    assert math.isnan(onset_s("accumulator_acc_prediction", failure_share=0))


def test_aeb_alone_passes_every_euro_ncap_test():
    assert not outcomes("euro-ncap", 1000, "aeb")["crashed"].any()
