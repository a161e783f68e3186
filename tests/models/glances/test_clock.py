import numpy as np
import pytest
from scipy import integrate, stats

import glancesim as gs
from glancesim.compiled.records import blank
from glancesim.compiled.streams import Stream
from glancesim.files.published import published
from glancesim.models.glances.durations import conditional_means, long_glance, short_glance
from glancesim.models.glances.habits import continue_probability
from support import CHECK_A, changed, mean_matches, outcomes, share_matches


def moment(mean, shape, low, high, weight):
    return integrate.quad(lambda x: weight(x) * stats.invgauss.pdf(x, mean / shape, scale=shape), low, high)[0]


@pytest.mark.parametrize(("mean", "shape"), [(2.6, 1.64), (0.4, 1.5), (3.56, 1.5)])
def test_conditional_means_match_quadrature(mean, shape):
    expected = [moment(mean, shape, *e, lambda x: x) / moment(mean, shape, *e, lambda x: 1) for e in ((0, 3), (3, 400))]
    assert conditional_means(mean, shape) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("length_biased", [False, True])
def test_short_glances_are_truncated_not_clipped(length_biased):
    stream, power = blank(Stream)[0], int(length_biased)
    draws = [short_glance(stream, 2.6, 1.64, length_biased) for _ in range(20_000)]
    assert max(draws) < 3
    assert mean_matches(
        draws, moment(2.6, 1.64, 0, 3, lambda x: x ** (power + 1)) / moment(2.6, 1.64, 0, 3, lambda x: x**power)
    )


@pytest.mark.parametrize("length_biased", [False, True])
@pytest.mark.parametrize("stretch", [0.67, 1.55])
def test_long_glances_are_the_stretched_tail(stretch, length_biased):
    def stretched_moment(power):
        return moment(3.56, 1.5, 3, 600, lambda x: (3 + stretch * (x - 3)) ** power)

    stream = blank(Stream)[0]
    draws = [long_glance(stream, 3.56, 1.5, stretch, length_biased) for _ in range(20_000)]
    assert min(draws) > 3
    assert mean_matches(draws, stretched_moment(length_biased + 1) / stretched_moment(int(length_biased)))


def test_p_gives_sequences_their_mean_duration():
    p = continue_probability(8.35, 0.94, 1.2)
    glances = 3 + p / (1 - p)
    assert glances * 0.94 + (glances - 1) * 1.2 == pytest.approx(8.35)
    assert continue_probability(4.0, 0.94, 1.2) == 0


@pytest.mark.parametrize(("condition", "prc"), [("manual", 0.85), ("acc_lka", 0.79)])
def test_a_run_starts_in_steady_state(condition, prc):
    study = {"driver": {"condition": condition}, "conflict": {"speed_kmh": 100, "gap_m": 60}}
    assert share_matches(outcomes(study, 40_000)["off_path_at_hazard"], 1 - prc)


@pytest.mark.parametrize(("condition", "prc"), [("manual", 0.85), ("acc_lka", 0.79)])
def test_the_loop_closes(condition, prc):
    study = changed(CHECK_A, driver={"glances": "routine", "condition": condition}, uneventful={"hours": 200})
    found, tables = gs.run(study).summary.set_index("metric").estimate, published("morando2020")
    for metric, printed in [("ttt_median_s", tables["ttt"]["median"]), ("vts_prc", tables["prc"]["mean"])]:
        low, high = printed[condition]["hpd"]
        assert low < found[metric] < high
    assert found.prc == pytest.approx(prc, abs=0.01)


def test_a_timed_task_gives_way_to_routine():
    glances = gs.run(changed(CHECK_A, driver={"glances": {"task_s": 300}}, uneventful={"hours": 2})).glances
    during, after = glances[glances.start_s < 300], glances[glances.start_s > 305]
    assert set(during.area) == {"forward", "in_vehicle"}
    assert during.duration_s[during.area == "forward"].max() <= 3
    assert (after.groupby("driver").duration_s.max() > 3).all()


def test_in_vehicle_wins_about_a_third_of_off_path_glances():
    area = gs.run(changed(CHECK_A, driver={"glances": "routine"}, uneventful={"hours": 10})).glances.area
    assert np.mean(area[area.shift() == "forward"] == "in_vehicle") == pytest.approx(1 / 3, abs=0.05)
