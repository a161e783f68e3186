import math
import re

import numpy as np
import pytest
from glancesim.scenarios.fuzzy_safety import FuzzySafety

import glancesim as gs
from glancesim.validation.driver_recovery import simulated_recordings
from support import CHECK_A, NO_DRIVES, ROOT, changed, cli, outcomes

PLUGIN = ROOT / "scenarios" / "fuzzy_safety.py"


class Simple(gs.Response):
    delay_s: float = gs.number(0.5, "s", within=(0, 5))

    def step(self, mind):
        if mind.inverse_tau >= 0.2:
            gs.press(mind, mind.time_s + self.delay_s)


def test_a_model_is_blind_while_the_eyes_are_away_and_gives_the_known_answer():
    ours, own = (outcomes(CHECK_A, overrides={"driver.response": model})[0] for model in ("threshold", Simple))
    assert own["brake_onset_s"] == pytest.approx(3.7)
    assert own["impact_speed_mps"] == ours["impact_speed_mps"] > 7


class Pulses(gs.Response):
    decel_mps2: float = gs.number(5.0, "m/s²", within=(1, 10))
    jerk_mps3: float = gs.number(4.0, "m/s³", within=(1, 100))

    def step(self, mind):
        mind.decel_mps2 = 2.0 if mind.time_s < 0.99 else 9.0 if mind.time_s < 2.99 else 0.0
        gs.press(mind, mind.time_s)


def test_a_model_can_work_the_pedal_within_its_ramp():
    study = {
        "driver": {"response": Pulses, "glances": "attentive"},
        "conflict": CHECK_A["conflict"] | {"speed_kmh": 72},
    }
    model = gs.TrafficModel(study, overrides={"conflict.gap_m": 500})
    model.run(5)
    lost_mps = (0.5 * 1 + 0.5 * 2) + (0.75 * 3.5 + 1.25 * 5)
    assert model["follower"].speed_mps == pytest.approx(20 - lost_mps)
    assert not model["follower"].braking


def test_the_fuzzy_safety_model_is_short_and_brakes_where_its_equations_say():
    assert len(PLUGIN.read_text("utf-8").splitlines()) < 40
    conflict = {"speed_kmh": 72, "gap_m": 200, "lead_speed_kmh": 0}
    study = {"step_s": 0.01, "driver": {"response": FuzzySafety, "glances": "attentive"}, "conflict": conflict}
    [found] = outcomes(study)
    safe_m = 20 * 0.75 + 20**2 / (2 * 4) + 2 + 2
    assert found["brake_onset_s"] == pytest.approx((200 - safe_m) / 20 + 0.75, abs=0.011)
    assert not found["crashed"]
    assert 4 <= found["peak_decel_mps2"] <= 6
    assert outcomes(changed(study, driver={"glances": {"off_path_s": [[0, math.inf]]}}))["crashed"].all()


def test_the_fuzzy_safety_model_leaves_no_margin_once_it_is_critical():
    conflict = {"speed_kmh": 130, "gap_m": 400, "lead_speed_kmh": 0, "duration_s": 30}
    [found] = outcomes({"driver": {"response": FuzzySafety, "glances": "attentive"}, "conflict": conflict})
    assert 0 < found["impact_speed_mps"] < 0.05


def test_a_sweep_varies_models_and_their_parameters():
    study = changed(CHECK_A, runs=2, driver={"response": Simple})
    speeds = gs.sweep(study, {"driver.response.delay_s": [0.5, 0.6]}).metric("impact_speed_mps").estimate
    by_model = gs.sweep(study, {"driver.response": [Simple, "threshold"]}).metric("impact_speed_mps").estimate
    assert speeds.iloc[1] > speeds.iloc[0] == by_model.iloc[0] == by_model.iloc[1]


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "drives.parquet"
    recorded = simulated_recordings({"model": Simple, "delay_s": 0.9}, np.random.default_rng(3), drivers=20)
    recorded.drop(columns="accel_mps2").to_parquet(path)  # its speeds are exact
    return path


@pytest.mark.xdist_group("own response")
def test_a_users_model_is_recovered_and_then_serves_as_a_driver(recordings):
    found = gs.calibrate(recordings, response=Simple, out="mine")
    delay = found.estimates.loc["delay_s"]
    assert delay.estimate == pytest.approx(0.9, abs=0.05)  # half the time between two samples
    assert found.held_out.onsets.summary.median_miss_s.idxmin() == "simple"
    result = gs.run("rear-end", runs=200, overrides=NO_DRIVES | {"driver.response": "mine"}, systems=[Simple])
    assert result.study([Simple]).driver.response.delay_s == pytest.approx(delay.estimate, rel=1e-3)
    with pytest.raises(gs.InputError, match=r"'simple' is no model.*--plugin"):
        gs.load_study("rear-end", {"driver.response": "mine"})
    with pytest.raises(gs.InputError, match="jerk_mps3 moves no brake onset"):
        gs.calibrate(recordings, response=FuzzySafety, estimate=["jerk_mps3"])


@pytest.mark.xdist_group("own response")
def test_the_commands_take_a_users_model(recordings):
    done = cli("calibrate", recordings, "--plugin", PLUGIN, "--estimate", "reaction_s", "--out", "mine")
    assert "The response: fuzzy_safety" in done.stdout, done.stderr
    done = cli("onsets", "mine/conflicts.csv", "--plugin", PLUGIN, "--response", "fuzzy_safety", "--response", "mine")
    assert re.findall(r"(\w+) +\d+ of \d+", done.stdout) == ["fuzzy_safety", "mine"], done.stderr


def test_a_class_is_never_taken_for_another_or_left_unused():
    twin = type("Simple", (Pulses,), {"__module__": __name__})
    treatments = {f"treatments.{name}": {"driver": {"response": own}} for name, own in (("a", Simple), ("b", twin))}
    with pytest.raises(gs.InputError, match="the key 'simple' is taken"):
        gs.load_study("rear-end", treatments)
    with pytest.raises(gs.InputError, match="nothing uses 'simple'"):
        gs.load_study("rear-end", systems=[Simple])
