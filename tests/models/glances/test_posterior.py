import json
import subprocess
import sys

import numpy as np
import pytest

import glancesim as gs
from glancesim.files.published import published
from glancesim.models.glances.marginals import hpd
from support import CHECK_B, TRACES, outcomes, share_matches, write_traces

CONDITIONS = ["manual", "acc_lka"]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_rebuilt_marginals_match_the_tables(condition):
    for column, draws in gs.load_posterior(condition=condition).draws.items():
        model = next(name for name in ("off_path", "on_path", "prc", "ttt") if column.startswith(name))
        printed = published("morando2020")[model][column.removeprefix(f"{model}_")][condition]
        rounding, sd = 0.005, printed["sd"] or np.ptp(printed["hpd"]) / 3.92
        assert draws.mean() == pytest.approx(printed["mean"], abs=rounding + 0.02 * sd), column
        assert draws.std() == pytest.approx(sd, abs=rounding + 0.03 * sd), column
        assert draws.median() == pytest.approx(printed["median"], abs=2 * rounding + 0.03 * sd), column
        assert hpd(draws.to_numpy()) == pytest.approx(printed["hpd"], abs=4 * rounding + 0.12 * sd), column


def test_the_on_path_effect_is_skewed():
    assert (gs.load_posterior().draws.on_path_beta < 0).mean() < 0.01


@pytest.mark.real_data
@pytest.mark.parametrize(("condition", "pgd_off_2"), [("manual", 0.039), ("acc_lka", 0.051)])
def test_the_bundled_posterior_agrees_with_the_traces(condition, pgd_off_2):
    traces = gs.load_posterior(TRACES, condition).summary()["mean"]
    difference = (gs.load_posterior(condition=condition).summary()["mean"] - traces).abs()
    assert traces.pgd_off_2 == pytest.approx(pgd_off_2, abs=0.0005)
    assert difference.pgd_off_2 < 0.003
    assert difference.pgd_on_1 < 0.01
    assert len(percentiles := difference.filter(regex=r"_p\d\d_s")) == 8
    assert percentiles.max() < 0.04


def test_traces_are_read_exactly(tmp_path):
    draws = gs.load_posterior().draws[:50]
    assert np.array_equal(gs.load_posterior(write_traces(tmp_path / "traces", draws)).draws, draws)


def test_broken_traces_are_refused(tmp_path):
    folder = write_traces(tmp_path / "traces", gs.load_posterior().draws[:5].assign(off_path_sigma=-1.0))
    with pytest.raises(gs.InputError, match=r"trace_off_path_glances\.csv, line 2, column 'sigma_manual'"):
        gs.load_posterior(folder)
    with pytest.raises(gs.InputError, match=r"and no trace_off_path_glances\.csv here"):
        gs.load_posterior(tmp_path)


def test_an_unknown_condition_is_named():
    with pytest.raises(gs.InputError, match=r"driver\.condition: unknown value 'manuel'; did you mean 'manual'"):
        gs.load_study("rear-end", {"driver.condition": "manuel"})


def fitted(folder, **conditions):
    """A fit's folder, with the paper's draws and whatever else each condition gives."""
    usual = {"drivers": 9, "sequences": 300, "overall_prc": 0.8, "problems": []}
    usual["draws"] = gs.load_posterior().draws[:200].to_dict("list")
    folder.mkdir()
    written = {"format": 1, "conditions": {name: usual | own for name, own in conditions.items()}}
    (folder / "posterior.json").write_text(json.dumps(written))
    return folder


def test_a_study_chooses_among_a_fits_conditions(tmp_path):
    folder = fitted(tmp_path / "fit", Knobs={}, Touchscreen={"overall_prc": 0.75})
    assert gs.load_posterior(folder, "touchscreen").overall_prc == 0.75
    assert gs.load_posterior(fitted(tmp_path / "one", Knobs={})).condition == "Knobs"
    with pytest.raises(gs.InputError, match="set condition to one of: Knobs, Touchscreen"):
        gs.load_study("rear-end", {"driver.posterior": str(folder)})
    with pytest.raises(gs.InputError, match="no condition 'manual'"):
        gs.load_posterior(tmp_path / "one", "manual")


@pytest.mark.parametrize("prc", [0.72, 0.9])
def test_routine_driving_has_the_logs_own_prc(tmp_path, prc):
    driver = {"posterior": str(fitted(tmp_path / "fit", all={"overall_prc": prc}))}
    study = {"driver": driver, "conflict": {"speed_kmh": 0, "gap_m": 10}}
    assert share_matches(outcomes(study, 20_000)["off_path_at_hazard"], 1 - prc)


def test_a_log_of_little_but_sequences_drives_only_a_task(tmp_path):
    driver = {"driver.posterior": str(fitted(tmp_path / "fit", all={"overall_prc": 0.55}))}
    assert len(outcomes(CHECK_B, 10, overrides=driver)) == 10
    with pytest.raises(gs.InputError, match=r'55% of the time on-path.*glances = "task"'):
        gs.load_study(CHECK_B, driver | {"driver.glances": "routine"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"problems": ["the prc model has not converged"]}, "cannot be used: the prc model has not converged"),
        ({"draws": {"off_path_beta": [0.1]}}, "off_path_sigma_z are missing or out of range"),
        ({"draws": {}}, "missing or out of range"),
        ({"overall_prc": "high"}, "damaged"),
    ],
)
def test_a_fit_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    with pytest.raises(gs.InputError, match=message):
        gs.load_study("rear-end", {"driver.posterior": str(fitted(tmp_path / "fit", all=change))})


def test_a_fit_loads_without_the_samplers(tmp_path):
    code = "import sys, glancesim; glancesim.load_posterior('fit'); print({'arviz', 'pymc'} & set(sys.modules))"
    fitted(tmp_path / "fit", all={})
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
