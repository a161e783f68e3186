import gc
import weakref

import mesa
import pytest

import glancesim as gs
from support import CHECK_A, NO_DRIVES

pytestmark = pytest.mark.smoke


def test_agents_are_mesa_agents_that_can_be_collected():
    model = gs.TrafficModel(CHECK_A)
    reporters = {"gap_m": "gap_m", "believed_gap_m": "believed_gap_m", "off_path": "off_path"}
    model.datacollector = mesa.DataCollector(agenttype_reporters={gs.DriverAgent: reporters})
    model.run(2.0)
    collected = model.datacollector.get_agenttype_vars_dataframe(gs.DriverAgent)
    assert len(collected) == 40
    assert collected.off_path.all()
    assert collected.gap_m.iloc[-1] == pytest.approx(60 - 2 * 50 / 3.6)
    assert [agent.name for agent in model.agents.select(lambda agent: agent.speed_mps > 0)] == ["follower"]
    assert model["follower"].lead is model["lead"]


def test_events_and_glances_have_exact_times():
    model = gs.TrafficModel(CHECK_A, overrides={"driver.glances.off_path_s": [[0, 3.23]]})
    model.run()
    assert list(model.events.event) == ["brake", "crash"]
    assert model.events.time_s[0] == pytest.approx(3.73)
    assert list(model.glances.area) == ["in_vehicle", "forward"]
    assert model.glances.duration_s[0] == pytest.approx(3.23)


def test_a_driver_who_looks_away_believes_that_the_lead_keeps_its_speed():
    model = gs.TrafficModel(CHECK_A, overrides={"conflict.lead_speed_kmh": 50, "conflict.lead_decel_mps2": 4})
    assert model["follower"].believed_gap_m == pytest.approx(60)
    model.run(2.0)
    assert model["follower"].believed_gap_m == pytest.approx(60)
    assert model["follower"].gap_m == pytest.approx(52)


def test_a_dropped_model_is_freed():
    model = weakref.ref(gs.TrafficModel(CHECK_A))
    gc.collect()
    assert model() is None


def test_replay_refuses_what_it_cannot_reproduce(tmp_path):
    result = gs.run("rear-end", runs=20, overrides=NO_DRIVES, out="out")
    assert gs.replay("out", 7, "aeb")["follower"].outcome["start_gap_m"] == result.runs.start_gap_m[7]
    with pytest.raises(gs.InputError, match="no run 20"):
        gs.replay("out", 20)
    with pytest.raises(gs.InputError, match="did you mean 'fcw'"):
        gs.replay("out", 0, "fcv")
    result.runs.assign(brake_onset_s=9.0).to_parquet("out/runs.parquet")
    with pytest.raises(gs.InputError, match="stored with brake_onset_s = 9"):
        gs.replay("out", 0)
