import numpy as np
import pytest

import glancesim as gs
from glancesim.models.glances.context import open_road_shares
from glancesim.models.glances.logit import Logit
from support import share_matches

CONTEXT = {"speed_exponent": -0.3, "headway_exponent": 0.2}


def glances(speed_kmh, gap_m, context, until_s=300, **driver):
    road = gs.Freeway(lanes=1, step_s=0.1, driver={"glance_context": context} | driver, record_every_s=1000)
    road.add_vehicle("ego", speed_kmh=speed_kmh)
    road.add_vehicle("lead", control="scripted", ahead_of="ego", gap_m=gap_m)
    road.run(until_s)
    return road.glances[:-1]


@pytest.mark.parametrize(
    ("speed_kmh", "gap_m", "scale"),
    [(60, 50, 1), (130, 50, 1), (30, 200, 0.5**-0.3), (100, 25, 0.5**0.2), (30, 12.5, 0.5**-0.1), (5, 99, 0.3**-0.3)],
)
def test_the_context_scales_the_same_glances(speed_kmh, gap_m, scale):
    scaled, plain = (
        glances(speed_kmh, gap_m, context).query("area != 'forward'")[1:12] for context in (CONTEXT, False)
    )
    assert scaled.duration_s.to_numpy() == pytest.approx(scale * plain.duration_s.to_numpy())


def test_an_open_road_is_the_reference():
    assert open_road_shares(60 / 3.6, 50.0) == open_road_shares(40.0, np.inf) == (1, 1)


def test_a_glance_has_one_target_and_long_ones_favour_the_cabin():
    log = gs.run({"runs": 1, "sensitivity_runs": 0, "conflict": {"speed_kmh": 80, "gap_m": 40}}).glances
    away = log.area != "forward"
    assert not (away & away.shift(fill_value=False) & (log.driver.diff() == 0)).any()
    shares, medians = log.area[away].value_counts(normalize=True), log[away].groupby("area").duration_s.median()
    assert shares.mirror > max(shares.roadside, shares.in_vehicle) > 0.2
    assert medians.mirror < medians.roadside < medians.in_vehicle


def test_the_target_follows_the_logit():
    flat = [{"term": "asc", "to": point, "value": -5} for point in ("mirror", "roadside", "in_vehicle")]
    logit = {"pairs": flat, "target_mirror": 1, "length_mirror": 0, "length_in_vehicle": 0, "occupied": 0}
    assert Logit.model_validate(logit).asc()[0, 6:].tolist() == [-5] * 3
    areas = glances(100, 500, False, 8000, logit=logit).query("area != 'forward'").area
    assert share_matches(areas == "mirror", np.e / (np.e + 2))


def test_nobody_looks_away_by_choice_while_brake_lights_show():
    def glances_begun(context):
        road = gs.Freeway(lanes=1, driver={"glances": "task", "glance_context": context})
        road.add_vehicle("ego", speed_kmh=130)
        road.add_vehicle("lead", control="scripted", ahead_of="ego", gap_m=200, speed_kmh=160).brake(1, 130, at_s=0)
        road.run(8)
        return len(road.glances.query("area != 'forward' and start_s > 0.2"))

    assert glances_begun(True) == 0 < glances_begun(False)
