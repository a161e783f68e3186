import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import glancesim as gs
from glancesim.api.sweep import sweep
from glancesim.experiment.sweeps.axes import Around, Axis, Between, read_values
from glancesim.experiment.sweeps.designs import lay_out
from glancesim.experiment.sweeps.plan import CHECKING, plan_sweep, unpack
from glancesim.experiment.sweeps.sensitivity import sobol_indices
from glancesim.study.loading import read_draft

SPEED, THRESHOLD = "conflict.speed_kmh", "treatments.fcw.fcw.required_decel_mps2"


def planned(vary, design="grid", samples=None, study="rear-end"):
    return plan_sweep(read_draft(study), vary, design, samples, None)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2.5,3", [1, 2.5, 3]),
        ("routine,task", ["routine", "task"]),
        ('"a,b.csv","c.csv"', ["a,b.csv", "c.csv"]),
        ("task,{ off_path_s = [[0, 2]] }", ["task", {"off_path_s": [[0, 2]]}]),
        ("-1:3:5", Between(-1, 3, 5)),
        ("1e-3:.5:log", Between(0.001, 0.5, log=True)),
        ("±20%", Around(0.2)),
    ],
)
def test_values_are_read_as_written(text, values):
    assert read_values("key", text) == values


@given(st.text('0123456789,:.%-±e{}[]=" logtask', max_size=20))
def test_any_text_gives_values_or_a_clear_error(text):
    try:
        values = read_values("key", text)
    except gs.InputError as error:
        values = str(error)
    assert values.startswith("key: ") if isinstance(values, str) else isinstance(values, list | Between | Around)


def test_a_grid_has_every_combination():
    table = planned({SPEED: np.array([50, 80]), THRESHOLD: "1:100:3:log"}).design.table()
    assert table.to_numpy()[:, 1:].tolist() == [[speed, level] for speed in (50, 80) for level in (1, 10, 100)]


@pytest.mark.parametrize("kind", ["lhs", "sobol"])
def test_sampled_designs_fill_every_stratum_once(kind):
    axes = [Axis("x", Between(10, 42)), Axis("word", ["a", "b"])]
    table = lay_out(kind, axes, 32, seed=1).table()
    assert sorted(table.x.astype(int)) == list(range(10, 42))
    assert table.word.value_counts().tolist() == [16, 16]
    assert not table.equals(lay_out(kind, axes, 32, seed=2).table())


def test_the_indices_match_ishigamis_function():
    a, b = 7, 0.1
    alone, together = np.array([(1 + b * math.pi**4 / 5) ** 2 / 2, a**2 / 8, 0]), 8 * b**2 * math.pi**8 / 225
    variance = alone.sum() + together
    known = {"first_order": alone / variance, "total": (alone + together * np.array([1, 0, 1])) / variance}
    x, y, z = np.array(lay_out("sensitivity", [Axis(k, Between(-math.pi, math.pi)) for k in "xyz"], 2**14, 1).columns)
    found = sobol_indices(1000 + np.sin(x) + a * np.sin(y) ** 2 + b * z**4 * np.sin(x), 3)
    for name, values in known.items():
        assert found[name].to_numpy() == pytest.approx(values, abs=0.01)
        assert ((found[f"{name}_low"] < values) & (values < found[f"{name}_high"])).all()
        assert (found[f"{name}_high"] - found[f"{name}_low"]).max() < 0.05


def test_a_spread_reaches_assumed_numbers_and_distributions():
    plan = planned({THRESHOLD: "2:3", "assumed": "10%"}, "lhs", 4)
    table, study = plan.design.table(), unpack(plan.cells[0])
    assert table["treatments.fcw.fcw.latency_s"].between(0.18, 0.22).all()
    assert table["treatments.fcw.fcw.compliance"].between(0.9, 1).all()
    assert study["conflict"]["speed_kmh"]["uniform"] == pytest.approx(np.array([40, 100]) * table[SPEED][0])
    assert not {"injury.intercept", "uneventful.hours", "step_s"} & set(table)


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"conflict.sped_kmh": "50,80"}, {}, "did you mean 'speed_kmh'"),
        ({"treatments.fwc.fcw.latency_s": "1,2"}, {}, "did you mean 'fcw'"),
        ({SPEED: "50,900,80"}, {}, "with conflict.speed_kmh=900: conflict.speed_kmh: 900 is out of range"),
        ({SPEED: "50,80,50.0"}, {}, "listed 2 times"),
        ({SPEED: "50:80"}, {}, "a grid needs LOW:HIGH:STEPS"),
        ({SPEED: "80:50:3"}, {}, "to a higher one"),
        ({SPEED: "50:80:3"}, {"design": "lhs"}, "steps have no effect"),
        ({SPEED: "50,80"}, {"samples": 8}, "no effect on a grid"),
        ({SPEED: "50:80"}, {"design": "sobol", "samples": 100}, "use 64 or 128"),
        ({SPEED: "50:80"}, {"design": "sobel"}, "did you mean 'sobol'"),
        ({SPEED: "50:80:100000", THRESHOLD: "1:3:1000000000"}, {}, "100,000,000,000,000 cells"),
        ({SPEED: range(10**12)}, {}, "more than the 100,000 cells"),
        ({SPEED: "50:80"}, {"design": "sensitivity", "samples": 2**40}, "the limit is 100,000"),
        (
            {"conflict.gap_m": "20,30", "conflict.headway_s": "1,2"},
            {},
            "gap_m and conflict.headway_s say the same thing",
        ),
        ({"driver.response.gain": "2,3", "driver.response.model": "threshold,r157"}, {}, "is undone by a key"),
        ({"runs": "10,20"}, {"runs": 5}, "both set and varied"),
        ({"drivr.*": "10%"}, {}, "matches no number"),
        ({SPEED: []}, {}, "give a list of values"),
        ({}, {}, "nothing to vary"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(vary, options, message, tmp_path):
    stages = set()
    with pytest.raises(gs.InputError, match=message):
        sweep("rear-end", vary, out="out", progress=lambda stage, *_: stages.add(stage), **options)
    assert stages <= {CHECKING}
    assert not list(tmp_path.iterdir())


def test_vehicles_that_overlap_in_one_cell_are_refused():
    vehicles = {"ego": {"speed_kmh": 80}, "other": {"speed_kmh": 80, "position_m": 50}}
    with pytest.raises(gs.InputError, match=r"position_m=2: .* overlap"):
        planned({"vehicles.other.position_m": "50,2,30"}, study={"vehicles": vehicles})
