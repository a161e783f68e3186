import copy
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import glancesim as gs
from support import CHECK_A


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"conflict.sped_kmh": 3}, r"conflict\.sped_kmh: unknown key; did you mean 'speed_kmh'"),
        ({"conflict.gap_m": -5}, r"conflict\.gap_m: -5 is out of range; use 0\.01 to"),
        ({"conflict.gap_m": "far"}, "expected a number"),
        ({"conflict.gap_m": True}, "expected a number"),
        ({"conflict.gap_m": math.nan}, "expected a number"),
        ({"conflict.gap_m": {"normal": {"mean": 10, "sd": 8}}}, "leaves the range .* clip"),
        ({"conflict.gap_m": {"unifrom": [1, 2]}}, "did you mean 'uniform'"),
        ({"conflict.gap_m": {"uniform": [9, 2]}}, "9 is not below 2"),
        ({"conflict.gap_m": {"lognormal": [1, 2]}}, "median = 1.8"),
        ({"conflict": {"gap_m": 9, "headway_s": 2}}, "keep one"),
        ({"conflict.cases": "absent.csv"}, r"conflict\.cases: .*absent\.csv: no such file"),
        ({"conflict.lead_decel_mps2": 0, "conflict.lead_final_speed_kmh": 9}, "no effect"),
        ({"conflict.gap_m": 9, "conflict.headway_s": 2}, "keep one"),
        ({"conflict.closing_s": 2}, "closing_s: has no effect"),
        ({"conflict.lead_speed_kmh": 30, "conflict.lead_final_speed_kmh": 60}, "below the lead's first speed"),
        ({"runs": 2.5}, "whole number"),
        ({"step_s": {"uniform": [0.01, 0.05]}}, "plain number"),
        ({"format": 3}, "upgrade"),
        ({"driver.glances": "rutine"}, "did you mean 'routine'"),
        ({"driver.glances": {"off_path_s": [[0, 2], [1, 3]]}}, "overlaps"),
        ({"driver.posterior": "morando"}, r"driver\.posterior: .*'morando2020'"),
        ({"driver.response.model": "treshold"}, "did you mean 'threshold'"),
        ({"driver.response.gain": 1}, r"driver\.response\.gain: unknown key.*name it too"),
        ({"treatments.fcw.fcw.effect": "eye"}, r"treatments\.fcw\.fcw\.effect: .*did you mean 'eyes'"),
        ({"treatments.fcw.fcw": {"effect": "eyes", "reaction_s": 1}}, "reaction_s: has no effect"),
        ({"treatments.fcw.fcw": {"ttc_s": 2, "required_decel_mps2": 3}}, "has no effect beside ttc_s"),
        ({"treatments.fcw.fwc": {}}, r"treatments\.fcw\.fwc: unknown key"),
        ({"treatments.fcw.fcw": True}, "expected a table"),
        ({"treatments.fwc.fcw.ttc_s": 2}, "no treatment 'fwc'"),
        ({"treatments.aeb.driver.braking.decel_mps2": 0}, r"treatments\.aeb\.driver\.braking\.decel_mps2"),
    ],
)
def test_one_clear_message(overrides, message):
    with pytest.raises(gs.InputError, match=f"^rear-end: .*{message}") as caught:
        gs.load_study("rear-end", overrides)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs = = 3", "line 1"),
        ("runs = 3", "conflict"),
        ("[conflict]\nspeed_kmh = 3", "gap_m: is missing"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested"),
        ("#" * 2_000_000, "limit"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_files(text, message):
    Path("study.toml").write_text(text)
    with pytest.raises(gs.InputError, match=f"^study.toml: .*{message}"):
        gs.load_study("study.toml")


def test_missing_studies():
    with pytest.raises(gs.InputError, match="did you mean 'rear-end'"):
        gs.load_study("rearend")
    with pytest.raises(gs.InputError, match="no such file"):
        gs.load_study("absent.toml")


def keys_of(table, path=()):
    for key, value in table.items():
        yield (*path, key)
        if isinstance(value, dict):
            yield from keys_of(value, (*path, key))


RESOLVED = gs.load_study("rear-end").as_table()
scalars = st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "task", "threshold", "\0"])
names = st.sampled_from(["model", "uniform", "normal", "clip", "mean", "sd", "task_s", "off_path_s", "x"])
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=2))


@given(st.sampled_from(list(keys_of(RESOLVED))), anything)
def test_any_value_is_accepted_and_round_trips_or_is_refused_clearly(path, value):
    table = inner = copy.deepcopy(RESOLVED)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    try:
        resolved = gs.load_study(table).as_table()
    except gs.InputError:
        resolved = RESOLVED
    assert gs.load_study(resolved).as_table() == resolved


def test_a_treatment_changes_only_the_keys_that_it_names():
    study = gs.load_study(CHECK_A | {"treatments": {"gentle": {"driver": {"braking": {"decel_mps2": 3}}}}})
    driver = study.treatments["gentle"].driver
    assert (driver.braking.decel_mps2, driver.braking.jerk_mps3, driver.response.model) == (3, math.inf, "threshold")


def test_an_override_replaces_a_distribution_or_a_rival_key():
    conflict = gs.load_study("rear-end", {"conflict.speed_kmh": 80, "conflict.gap_m": 20}).conflict
    assert (conflict.speed_kmh, conflict.gap_m, conflict.headway_s) == (80, 20, None)


def test_every_number_has_a_source():
    table = gs.parameter_table(gs.load_study("rear-end")).set_index("key")
    assert table.source["driver.response.press_gain"] == "fitted to the 100-Car recordings"
    assert table.source["treatments.aeb.aeb.latency_s"] == "assumed"
    assert table.source["conflict.speed_kmh"] == "set by the study"
    assert (table.source != "").all()


def test_naming_the_same_response_model_keeps_its_settings():
    study = gs.load_study(
        CHECK_A, {"driver.response.delay_s": 1.5, "treatments.same": {"driver": {"response": "threshold"}}}
    )
    assert study.treatments["same"].driver.response.delay_s == 1.5


def test_a_star_sets_a_key_in_every_treatment_that_has_the_system():
    treatments = gs.load_study("rear-end", {"treatments.*.fcw.latency_s": 0.7}).treatments
    assert {name: own.fcw.latency_s for name, own in treatments.items() if own.fcw} == {"fcw": 0.7, "fcw_aeb": 0.7}
    with pytest.raises(gs.InputError, match="no treatment has 'addw'"):
        gs.load_study("rear-end", {"treatments.*.addw.share": 0.5})


def test_a_copied_study_brings_its_table_and_replaces_nothing():
    copy = gs.copy_study("euro-ncap")
    assert gs.load_study(copy).cases.frame.equals(gs.load_study("euro-ncap").cases.frame)
    copy.write_text("mine")
    with pytest.raises(gs.InputError, match="exists"):
        gs.copy_study("euro-ncap")
    assert copy.read_text() == "mine"
