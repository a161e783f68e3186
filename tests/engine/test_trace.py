import json
import pickle

import pandas as pd
import pytest

import glancesim as gs


@pytest.fixture(scope="module")
def model():
    model = gs.TrafficModel("cut-in", "fcw", 3, record_every_s=0.5)
    model.run(6.2)
    return model


def test_a_trace_holds_the_run_and_its_last_instant(model):
    trace = model.trace
    assert (trace.study, trace.treatment, trace.run, trace.subject, trace.lanes) == ("cut-in", "fcw", 3, "ego", 2)
    pd.testing.assert_frame_equal(trace.trajectories.iloc[:-2], model.trajectories)
    assert list(trace.trajectories.speed_mps[-2:]) == [agent.speed_mps for agent in model.agents]


def test_it_survives_json_and_is_drawn_without_the_model(model):
    text = model.trace.to_json()
    json.loads(text, parse_constant=pytest.fail)
    for opened in (gs.Trace.from_json(text), pickle.loads(pickle.dumps(model.trace))):
        for name in ("vehicles", "trajectories", "fixations", "events"):
            pd.testing.assert_frame_equal(getattr(opened, name), getattr(model.trace, name), check_exact=True)
    files = [gs.save_run(f"{number}.png", run) for number, run in enumerate((model, gs.Trace.from_json(text)))]
    assert files[0].read_bytes() == files[1].read_bytes()


@pytest.mark.parametrize(
    ("old", "new"),
    [('"format":1', '"format":2'), ('"values":[0', '"values":[9,0'), ("}}}", ""), ('"ring_m":0.0', '"ring_m":"NaN"')],
)
def test_a_damaged_trace_is_refused(model, old, new):
    with pytest.raises(gs.InputError, match="trace"):
        gs.Trace.from_json(model.trace.to_json().replace(old, new))
