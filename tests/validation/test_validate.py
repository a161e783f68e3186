import math
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import glancesim as gs
from glancesim.api.validate import validate
from glancesim.cli import main
from glancesim.inference.mixed_models import likelihood
from glancesim.inference.mixed_models.families import LogNormal
from glancesim.inference.mixed_models.models import OFF_PATH
from glancesim.models.driver import Driver
from glancesim.report.validation.figures import plot_ranks
from glancesim.validation import driver, focal_points, recovery
from glancesim.validation.checks import Finding, Plan
from glancesim.validation.driver_recovery import driver_recovery
from glancesim.validation.suite import Validation
from support import MIXED_MODELS

pytestmark = MIXED_MODELS


class Small(Plan):
    def size(self, quick, thorough):
        return quick // 3


class Halved(LogNormal):
    """Draws glances with half the spread that its likelihood expects."""

    def draw(self, rng, eta, epsilon):
        return super().draw(rng, eta, epsilon / 2)

    def __hash__(self):
        return hash(OFF_PATH.family)

    def __eq__(self, other):  # so that it shares the compiled model
        return other is OFF_PATH.family


def test_known_answers_and_the_logit_pass():
    names = ["scripted_glance", "time_sharing_crash_rate", "aeb_stops_short", "numerical_study", "spare_attention"]
    result = validate(only=[*names, "motivated_attention"], out="out")
    assert result.passed, result.findings.query("verdict == 'FAIL'")
    assert pd.read_csv("out/findings.csv").found[1] == pytest.approx(7.4245, abs=1e-4)
    assert "Passed: 6 of 6 checks passed; " in Path("out/report.html").read_text("utf-8")


def test_the_loop_closes_and_shows_its_misfit():
    findings = validate(only="closed_loop").findings.set_index("quantity")
    assert set(findings.verdict) == {"pass", "known misfit"}
    assert findings.role[["manual: ttt_mean_s", "manual: vts_prc"]].tolist() == ["fitted", "predicted"]
    assert findings.found["manual: prc_phi"] > findings.expected["manual: prc_phi"]


def test_intervals_cover_the_truth():
    assert recovery.glmm_recovery(Small()).passed


def test_ignoring_the_truncation_fails_the_command(monkeypatch, capsys):
    monkeypatch.setattr("glancesim.api.validate.Plan", Small)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    arguments = "glancesim validate --only glmm_recovery --ignore-truncation --out out"
    monkeypatch.setattr(sys, "argv", arguments.split())
    with pytest.raises(SystemExit, match="1"):
        main()
    assert "FAILED" in capsys.readouterr().out
    failed = pd.read_csv("out/findings.csv").query("verdict == 'FAIL'").quantity
    assert "coverage of on_path_lambda" in list(failed)
    assert failed.str.contains("on_").all()


def test_calibration_tells_a_right_likelihood_from_a_wrong_one():
    right = recovery.calibration(plan := Small(models=(OFF_PATH,)))
    assert right.passed
    panels = plot_ranks(Validation({"calibration": right}, plan))
    assert [sum(bar.get_height() for bar in ax.containers[0]) for ax in panels] == list(map(len, right.ranks.values()))
    assert not recovery.calibration(Small(models=(replace(OFF_PATH, family=Halved()),))).passed


def test_a_miscounted_enduring_time_fails_the_logits_check(monkeypatch):
    def off_by_one(situations):
        return likelihood.design(replace(situations, enduring=situations.enduring - 1))

    monkeypatch.setattr("glancesim.inference.logit.estimation.design", off_by_one)
    assert not focal_points.spare_attention(Plan()).passed


def test_a_number_that_could_not_be_computed_fails():
    assert Finding.near("x", math.nan, 1, 1).failed
    assert Finding.near("x", 1, 1, math.nan).failed


def test_an_unknown_check_is_named():
    with pytest.raises(gs.InputError, match="did you mean 'closed_loop'"):
        validate(only=["closed-loop"])


def test_the_default_driver_fails_only_in_the_hardest_recorded_conflicts():
    names = ["same_either_way", "common_sense", "real_conflicts", "ordinary_presses", "cabin_monitor"]
    findings = validate(only=names).findings
    others = findings.query("verdict != 'pass'").set_index("quantity").verdict
    assert others.to_dict() == {"drivers who crash (%)": "FAIL"}


def test_the_old_driver_fails_common_sense(monkeypatch):
    monkeypatch.setattr(driver, "Driver", lambda: Driver(response="accumulator"))
    assert sum(finding.failed for finding in driver.common_sense(Small()).findings) > 8


def test_the_calibration_recovers_the_driver():
    assert driver_recovery(Plan()).passed
