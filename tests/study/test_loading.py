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


class Staged(gs.System):
    ttc_s: float = gs.number(2.0, "s", within=(0, 10))
    required_decel_mps2: float = gs.number(3.0, "m/s²", within=(0, 10))
    gap_m: float = gs.number(5.0, "m", within=(0, 100))
    headway_s: float = gs.number(1.0, "s", within=(0, 10))
    task_s: float = gs.number(1.0, "s", within=(0, 10))


def test_keys_are_rivals_only_in_their_own_table():
    table = {"required_decel_mps2": 5.0, "gap_m": 9.0}
    changes = {f"treatments.own.staged.{key}": 1.5 for key in ("ttc_s", "headway_s", "task_s")}
    study = gs.load_study("rear-end", {"treatments.own": {"staged": table}} | changes, [Staged])
    assert table.items() <= study.treatments["own"].staged.as_table().items()
    both = {f"treatments.own.staged.{key}": 1.0 for key in ("ttc_s", "required_decel_mps2")}
    assert gs.load_study(study, both).treatments["own"].staged.required_decel_mps2 == 1


def test_a_star_leaves_a_treatment_that_says_it_another_way():
    study = gs.load_study("rear-end", {"treatments.by_ttc": {"fcw": {"ttc_s": 1.8}}})
    treatments = gs.load_study(study, {"treatments.*.fcw.required_decel_mps2": 3}).treatments
    assert (treatments["fcw"].fcw.required_decel_mps2, treatments["by_ttc"].fcw.ttc_s) == (3, 1.8)
    with pytest.raises(gs.InputError, match="would make 'by_ttc' a copy of 'fcw'"):
        gs.load_study("rear-end", {"treatments.by_ttc": {"fcw": {"ttc_s": 1.8}}, "treatments.*.fcw.ttc_s": 2})


def scripted(*events, **keys):
    return {"vehicles": {"car": {"control": "scripted", "speed_kmh": {"uniform": [50, 80]}, "events": events} | keys}}


BRAKE_TO_90 = {"do": "brake", "at_s": 9, "decel_mps2": 2, "to_speed_kmh": 90}
SPEED_UP = {"do": "accelerate", "at_s": 1, "accel_mps2": 2, "to_speed_kmh": 120}


@pytest.mark.parametrize(
    ("study", "overrides", "message"),
    [
        (scripted(BRAKE_TO_90), {}, "events.0.to_speed_kmh: has no effect as the vehicle is no faster than 80"),
        (scripted(SPEED_UP | {"to_speed_kmh": 40}), {}, "no slower than 50"),
        (scripted({"do": "change_lane", "at_s": 1, "lane": 1}), {}, "in lane 1 already"),
        (
            scripted(control="driver"),
            {"road.lanes": 1, "vehicles.car.changes_lanes": True},
            "on one lane",
        ),
        ("three-in-a-row", {"driver.lane_changing.politeness": 0}, "politeness: has no effect on one lane"),
        ("rear-end", {"uneventful.hours": 0, "vts.min_off_glances": 2}, "without uneventful drives"),
        ("rear-end", {"conflict.lead_final_speed_kmh": 110}, "starts at its final speed"),
        ("rear-end", {"treatments.*.driver.glances": "task", "driver.glances": "attentive"}, "every treatment sets"),
    ],
)
def test_a_setting_that_another_table_leaves_without_effect_is_refused(study, overrides, message):
    with pytest.raises(gs.InputError, match=message):
        gs.load_study(study, overrides)


def test_what_can_have_an_effect_is_not_refused():
    assert len(gs.load_study(scripted(SPEED_UP, BRAKE_TO_90)).vehicles["car"].events) == 2
    measured = gs.load_study("rear-end", {"vts.min_off_glances": 2})
    assert gs.load_study(measured, {"uneventful.hours": 0}).vts.min_off_glances == 3
    assert gs.load_study(scripted(BRAKE_TO_90) | {"format": 1}).vehicles["car"].events


@pytest.mark.parametrize("name", ["acc-monitoring", "cut-in", "lane-change", "task-risk"])
def test_an_override_reaches_as_far_in_a_loaded_study_as_in_its_file(name):
    changes = {"driver.non_response": 0.1, "driver.following.accel_mps2": 1.0}
    assert gs.load_study(gs.load_study(name), changes).as_table() == gs.load_study(name, changes).as_table()
