from pathlib import Path

import pytest

import glancesim as gs
from support import NO_DRIVES


def test_each_row_is_the_study_under_that_model_and_effect():
    result = gs.run("rear-end", runs=600, overrides=NO_DRIVES, out="out")
    table = result.sensitivity.fillna("").set_index(["response", "fcw_effect", "treatment", "metric"]).sort_index()
    for model, effect in [("accumulator", "brake"), ("markkula2016", "eyes"), ("r157", "eyes")]:
        changes = {"driver.response": model, "treatments.fcw.fcw.effect": effect, "sensitivity_runs": 0}
        direct = gs.run("rear-end", runs=600, overrides=NO_DRIVES | changes).metric("crash_reduction").estimate
        assert table.estimate[model, effect, "fcw", "crash_reduction"] == direct.fcw
        assert table.estimate[model, "", "aeb", "crash_reduction"] == direct.aeb
    assert "fcw (eyes) prevents" in Path("out/report.html").read_text()


def test_the_extra_risk_of_a_task():
    result = gs.run("task-risk", runs=5000, overrides=NO_DRIVES | {"sensitivity_runs": 0})
    rates = result.runs.groupby("treatment").crashed.mean()
    extra = result.metric("extra_risk_s").loc["task"]
    assert result.metric("relative_risk").estimate.task == pytest.approx(rates.task / rates.routine)
    assert extra.estimate == pytest.approx(20 * (rates.task / rates.routine - 1))
    assert 0 < extra.mc_low < extra.estimate < extra.mc_high


def test_a_failing_acc_brings_the_models_of_its_drivers():
    def models(share):
        changes = NO_DRIVES | {"treatments.*.acc_lka.failure_share": share, "driver.response": "threshold"}
        return set(gs.run("acc-monitoring", runs=20, overrides=changes).sensitivity.response)

    assert models(0.5) - models(0) == {"accumulator_acc_gain", "accumulator_acc_prediction"}


def test_a_task_length_needs_a_task():
    with pytest.raises(gs.InputError, match="task_length_s: routine drivers are not on a task"):
        gs.load_study("task-risk", {"treatments.task.driver.glances": "routine"})


def test_like_is_compared_with_like():
    treatments = {"today": {"fcw": {}}, "early": {"fcw": {"required_decel_mps2": 1.5}}, "none": {}}
    treatments |= {"slow": {"fcw": {}, "driver": {"response": "r157"}}, "eyes": {"fcw": {"effect": "eyes"}}}
    study = gs.load_study("rear-end", NO_DRIVES).as_table() | {"treatments": treatments}
    result = gs.run(study, runs=600, out="out")
    assert set(result.sensitivity.treatment) == {"today", "early", "none"}
    assert "themselves: slow, eyes." in Path("out/report.html").read_text()

    changes = {"treatments.*.fcw.effect": "eyes", "treatments.*.driver.response": "threshold", "sensitivity_runs": 0}
    direct = gs.run(study, runs=600, overrides=changes).metric("crash_reduction").estimate
    rows = result.sensitivity.query("response == 'threshold' and fcw_effect == 'eyes' and metric == 'crash_reduction'")
    assert list(rows.estimate) == pytest.approx(list(direct[rows.treatment]))
