import numpy as np
import pytest

import glancesim as gs
from glancesim.compiled.records import blank
from glancesim.files.published import published
from glancesim.models.glances.logit import Cue, Focal, Focus, Logit, choose, demand
from support import share_matches

WONG = published("wong2011")


def focus_at(origin, enduring):
    focus = blank(Focus)[0]
    focus["point"], focus["enduring"] = origin, enduring
    return focus


def shares(focus, odds):
    demands = np.array([demand(odds, focus, point) for point in range(8)])
    return demands / demands.sum()


@pytest.mark.parametrize(("enduring", "table"), [(1, "after_1"), (5, "after_5"), (1000, "after_inf")])
def test_table_2_gives_table_3(enduring, table):
    matrix = [100 * shares(focus_at(origin, enduring), Logit().odds()[0]) for origin in range(8)]
    # Half a point of rounding in Table 3, and a little from the rounding of Table 2.
    assert np.abs(np.array(matrix) - WONG["table3"][table]).max() < 0.7


@pytest.mark.parametrize("cue", list(Cue))
def test_each_cue_multiplies_the_odds_by_its_exponential(cue):
    odds, focus = Logit(**{cue.name.lower(): 0.8}).odds()[0], focus_at(Focal.LANE_PERCEPTION, 2)
    before = shares(focus, odds)[1]
    focus["cues"] = 1 << cue << len(Cue)
    assert shares(focus, odds)[1] == pytest.approx(before * np.exp(0.8) / (1 + before * np.expm1(0.8)))


def test_choices_follow_the_shares_within_their_zone():
    odds, focus = Logit().odds()[0], focus_at(Focal.LANE_REACTION, 3)
    chosen = np.array([choose(odds, focus, 0, 6, chance) for chance in np.random.default_rng(1).random(20_000)])
    expected = shares(focus, odds)[:6] / shares(focus, odds)[:6].sum()
    assert all(share_matches(chosen == point, expected[point]) for point in range(6))


def test_a_braking_lead_draws_the_eyes():
    def share_on_lead(lead_decel_mps2, logit):
        conflict = {"speed_kmh": 100, "headway_s": 2, "lead_decel_mps2": lead_decel_mps2, "duration_s": 3}
        study = gs.load_study({"driver": {"glances": "attentive", "logit": logit}, "conflict": conflict})
        models = [gs.TrafficModel(study, run=run) for run in range(60)]
        for model in models:
            model.run(2.0)
        return np.mean([(model.trajectories.focal_point == "lane_reaction").mean() for model in models])

    unmoved = dict.fromkeys((cue.name.lower() for cue in Cue), 0)
    assert share_on_lead(2, {}) > 1.3 * share_on_lead(0.1, {}) > 1.3 * share_on_lead(2, unmoved)
    assert share_on_lead(2, unmoved) == share_on_lead(0.1, unmoved)


def test_the_time_coefficient_can_be_set():
    logit = Logit(pairs=[{"term": "time", "origin": "mirror", "value": -0.3}])
    assert demand(logit.odds()[0], focus_at(Focal.MIRROR, 4), int(Focal.MIRROR)) == pytest.approx(np.exp(-1.2))
    assert logit.time()[Focal.LANE_CRITICAL] == WONG["table2"]["time"][0]


@pytest.mark.parametrize(
    ("logit", "message"),
    [
        ({"pairs": [{"term": "time", "to": "mirror", "value": -1}]}, "has no effect on time"),
        ({"pairs": [{"term": "time", "value": 6}]}, "hold the eyes for ever"),
        ({"pairs": [{"term": "asc", "origin": "mirror", "to": "mirror", "value": 1}]}, "always 0"),
        ({"pairs": [{"term": "tme", "value": 1}]}, "did you mean 'time'"),
        ("nowhere", "no such file"),
    ],
)
def test_a_coefficient_without_meaning_is_refused(logit, message):
    with pytest.raises(gs.InputError, match=message):
        gs.load_study("rear-end", {"driver.logit": logit})
