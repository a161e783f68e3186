import itertools
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import glancesim as gs
from support import DATA


def log_of(*glances):
    areas, durations = zip(*glances, strict=True)
    start_s = np.cumsum([0, *durations[:-1]])
    return pd.DataFrame({"driver": 1, "segment": 1, "start_s": start_s, "duration_s": durations, "area": areas})


def alternating(*durations):
    return log_of(*zip(itertools.cycle(["forward", "phone"]), durations))


def test_a_sequence_and_its_metrics():
    found = gs.extract_vts(alternating(5, 1, 0.5, 2, 1.5, 3, 4, 1, 6))
    assert found.sequences.iloc[0][["start_s", "ttt_s", "prc", "off_glances"]].tolist() == [5, 8, 0.25, 3]
    metrics = gs.vts_metrics(found)
    expected = {"prc": 17 / 24, "vts_prc": 0.25, "ttt_median_s": 8, "tgt_on_mean_s": 2, "tgt_off_mean_s": 6}
    expected |= {"pgd_off_2": 2 / 3, "pgd_on_1": 0.5, "off_p50_s": 2, "on_p85_s": 1.35, "sequences_per_hour": 150}
    assert metrics[list(expected)].to_dict() == pytest.approx(expected)
    assert metrics.overall_pgd_off_2 == 0.5


def test_exactly_three_seconds_stays_inside():
    thirty_frames = [("Forward", 0.1)] * 30
    assert np.cumsum([duration for _, duration in thirty_frames])[-1] > 3
    log = log_of(("forward", 4), ("a", 1), *thirty_frames, ("a", 1), ("forward", 1), ("b", 1), ("forward", 3.001))
    assert gs.extract_vts(log).sequences.ttt_s.tolist() == pytest.approx([7])


def test_a_hole_in_time_censors():
    log = alternating(5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 5).drop(6)
    found = gs.extract_vts(log)
    assert (len(found.sequences), len(found.censored)) == (0, 1)


def test_thresholds_are_parameters():
    rules = {"max_on_path_s": 4, "min_off_glances": 1}
    assert gs.extract_vts(alternating(5, 1, 3.5, 1, 5, 2, 5), rules=rules).sequences.ttt_s.tolist() == [5.5, 2]


def by_regular_expression(glances):
    """An independent extractor on tenths of a second: L is a long on-path glance, s a short one, x off-path."""
    merged = [
        (zone, sum(d for _, d in run)) for zone, run in itertools.groupby(glances, lambda g: g[0].replace("b", "a"))
    ]
    text = "".join({"a": "x", "lost": "?"}.get(zone) or ("L" if tenths > 30 else "s") for zone, tenths in merged)
    found = re.finditer(r"(?<=L)x(sx){2,}(?=L)", text)
    return [sum(d for _, d in merged[m.start() : m.end()]) / 10 for m in found], len(re.findall("x(?:sx){2,}", text))


on_then_off = st.tuples(
    st.tuples(st.just("forward"), st.sampled_from([5, 10, 15, 30, 31, 50])),
    st.tuples(st.sampled_from(["a", "a", "a", "b", "b", "b", "forward", "lost"]), st.integers(1, 25)),
)


@given(st.lists(on_then_off, min_size=8, max_size=40), st.booleans(), st.randoms())
def test_it_agrees_with_a_regular_expression_in_any_row_order(pairs, starts_off_path, random):
    glances = [glance for pair in pairs for glance in pair][starts_off_path:]
    log = log_of(*((area, tenths / 10) for area, tenths in glances))
    log = pd.concat([log, log.assign(driver=2)]).sample(frac=1, random_state=random.randrange(100))
    found, (ttt_s, total) = gs.extract_vts(log, missing=["lost"]), by_regular_expression(glances)
    assert found.sequences.ttt_s.tolist() == pytest.approx(ttt_s * 2)
    assert len(found.censored) == 2 * (total - len(ttt_s))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"duration_s": [5, -1, 5]}, "row 1: needs a start, and a duration of 0 or more"),
        ({"start_s": [0, 4, 6]}, "row 1: starts before the previous glance ends"),
        ({"area": "road"}, "no glance is on-path .*areas are: road"),
    ],
)
def test_bad_logs_name_the_cause(change, message):
    with pytest.raises(gs.InputError, match=message):
        gs.extract_vts(alternating(5, 1, 5).assign(**change))


@pytest.mark.real_data
def test_the_100_car_glances():
    raw = pd.read_csv(DATA / "100car" / "glances.csv")
    log = raw.rename(columns={"subject_id": "driver", "webfile_id": "segment", "glance_location": "area"})
    found = gs.extract_vts(
        log.assign(start_s=raw.begin_sync * 0.1, duration_s=raw.glance_duration * 0.1), missing=["no video"]
    )
    assert (len(found.sequences), found.sequences.off_glances.sum()) == (54, 234)
    assert found.sequences.ttt_s.sum() == pytest.approx(422.3)
    assert gs.vts_metrics(found).vts_prc == pytest.approx(0.4745, abs=5e-5)
