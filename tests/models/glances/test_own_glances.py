import math

import numpy as np
import pytest
from scipy import stats

import glancesim as gs
from support import CHECK_A, changed, outcomes, share_matches, within_errors


class Metronome(gs.GlanceModel):
    away_s: float = gs.number(2.0, "s", within=(-1, 100))

    def step(self, glance):
        glance.duration_s = self.away_s if glance.off_path else 3.0
        if glance.off_path:
            glance.focal_point = gs.Focal.MIRROR


class Unchanged(gs.GlanceModel):
    on_task = True

    def step(self, glance):
        pass


def looking(glances, **changes):
    return changed(CHECK_A | {"driver": CHECK_A["driver"] | {"glances": glances}}, **changes)


def test_its_glances_are_as_it_says_and_start_in_steady_state():
    result = gs.run(looking(Metronome, uneventful={"hours": 1}), runs=20_000)
    whole = result.glances.groupby("driver").nth(slice(1, -1))
    durations = whole.groupby("area", observed=True).duration_s.agg(["min", "max"])
    assert durations.loc[["forward", "mirror"]].to_numpy().ravel() == pytest.approx([3, 3, 2, 2], abs=0.2)
    assert set(whole.area) == {"forward", "mirror"}
    assert share_matches(result.runs.off_path_at_hazard, 2 / 5)


def test_the_rest_of_the_first_glance_is_uniform():
    """The threat is there from the start, so the driver brakes 0.5 s after the eyes return."""
    found = outcomes(looking(Metronome, conflict={"gap_m": 50}), 5000)
    rest_s = found["brake_onset_s"][found["off_path_at_hazard"]] - 0.5
    assert stats.kstest(rest_s, stats.uniform(0, 2).cdf).pvalue > 1e-4


def test_a_model_that_changes_nothing_crashes_as_the_posterior_does():
    conflict = {"speed_kmh": 80, "gap_m": 55}
    own, ours = (outcomes(looking(model, conflict=conflict), 30_000)["crashed"].mean() for model in (Unchanged, "task"))
    assert ours > 0.02
    assert within_errors(own, ours, math.sqrt(2 * ours / 30_000))


def test_a_monitor_sees_its_past_and_changes_nothing_until_it_alerts():
    def found(**monitor):
        return outcomes(looking(Metronome, treatments={"own": monitor}), 300)

    silent = found(euro_ncap={"long_glance_s": 9, "total_s": 100})
    np.testing.assert_array_equal(silent["brake_onset_s"], found()["brake_onset_s"])
    # A glance has to follow two others for the total to be reached, which within one conflict only a past allows.
    rule = {"total_s": 5, "reset_s": math.inf, "compliance": 0, "history_s": 10}
    assert found(euro_ncap=rule)["alerts"].any()
    assert not found(euro_ncap=rule | {"history_s": 0})["alerts"].any()


def test_mistakes_are_named():
    with pytest.raises(gs.InputError, match="negative"):
        outcomes(looking({"model": Metronome, "away_s": -1}))
    with pytest.raises(gs.InputError, match=r"metronome.*--plugin"):
        outcomes(looking("metronome"))
    with pytest.raises(gs.InputError, match="rare_events: has no effect"):
        outcomes(looking(Metronome, rare_events={}))
