"""A plug-in always runs as it now stands, and is known by what it computes."""

import importlib
import math
import random
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import glancesim as gs
from glancesim.models.linking import identity_of
from support import CHECK_A, changed, outcomes

HELPERS = """
import numba
MODE = "{mode}"
@numba.njit
def scaled(x):
    return {factor} * x
"""
PLUGIN = """{comment}
import math
import numpy as np
import glancesim as gs
import helpers
LIMITS = np.array([{limit}])
class Own(gs.System):
    count: int = gs.memory({count})
    @property
    def automates(self):
        return {automates}
    def step(self, car):
        if car.gap_m < helpers.scaled(LIMITS[0]) / math.{curve}(car.speed_mps) and helpers.MODE == "on":
            gs.brake(car, 5.0)
"""
USUAL = {"mode": "on", "factor": 3, "comment": "", "limit": 2.0, "count": 0, "automates": False, "curve": "cos"}
STUDY = changed(CHECK_A, runs=2, sensitivity_runs=0, treatments={"own": {"own": {}}})


def written(folder=".", **changes):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "helpers.py").write_text(HELPERS.format(**USUAL | changes))
    Path(folder, "own.py").write_text(PLUGIN.format(**USUAL | changes))
    return Path(folder, "own.py")


def identity(folder=".", **changes):
    return identity_of(gs.load_systems([written(folder, **changes)])[0]())


def test_an_identity_follows_all_that_counts_and_nothing_else(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())  # as in a notebook beside the files
    usual = identity()
    assert identity("elsewhere", comment="# a note\n\n") == usual
    changes = {"mode": "no", "factor": 4, "limit": 2.5, "count": 1, "automates": True, "curve": "sin"}
    assert len({usual, *(identity(**{name: value}) for name, value in changes.items())}) == len(changes) + 1
    code = "import glancesim as gs; from glancesim.models.linking import identity_of as of; "
    code += f"print(of(gs.load_systems([{str(written())!r}])[0]()))"
    for hash_seed in ("1", "2"):  # Numba names a string by its hash, which is negative with one of these
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == usual


def test_a_sweep_is_not_resumed_after_a_change_in_a_file_beside_the_plugin(monkeypatch):
    monkeypatch.setattr("glancesim.report.sweep.page.write_sweep_report", lambda *arguments: arguments[-1].touch())
    vary = {"conflict.gap_m": [50, 60]}
    gs.sweep(STUDY, vary, systems=gs.load_systems([written()]), out="out")
    with pytest.raises(gs.InputError, match="version of the code"):
        gs.sweep(STUDY, vary, systems=gs.load_systems([written(mode="no")]), out="out")


NOTEBOOK = """
import numba
import glancesim as gs
import constants
AT_S, EXTRA_S = 1.0, 0.0
@numba.njit
def later(time_s):
    return time_s + EXTRA_S
class Own(gs.System):
    def step(self, car):
        if car.time_s == 0:
            gs.warn(car, later(AT_S) + constants.MORE_S[0])
"""


def test_a_constant_that_changes_in_a_notebook_takes_effect(monkeypatch):
    Path("constants.py").write_text("import threading, numpy\nLOCK = threading.Lock()\nMORE_S = numpy.zeros(1)")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(sys.modules, "constants", importlib.import_module("constants"))
    exec(NOTEBOOK, cell := {"__name__": "__main__"})
    study = gs.load_study(STUDY, systems=[cell["Own"]])
    alerts_s = [gs.run(study).runs.first_alert_s[0]]
    for change in ("AT_S = 2.0", "EXTRA_S = 0.5", "constants.MORE_S[0] = 0.25"):
        exec(change, cell)
        alerts_s.append(gs.run(study).runs.first_alert_s[0])
    exec(NOTEBOOK.replace("1.0, 0.0", "0.5, 0.0"), cell)
    alerts_s.append(gs.run(study, systems=[cell["Own"]]).runs.first_alert_s[0])
    assert alerts_s == [1.0, 2.0, 2.5, 2.75, 0.75]


def test_a_replay_is_refused_if_anything_of_its_outcome_has_changed():
    exec(
        NOTEBOOK.replace("import constants", "").replace("constants.MORE_S[0]", "0, np.inf, np.inf"),
        cell := {"np": np},  # with no module, as some hosts run code
    )
    result = gs.run(STUDY, systems=[cell["Own"]])
    assert gs.replay(result, 0).subject.outcome["first_alert_s"] == 1
    cell["AT_S"] = 1.5
    with pytest.raises(gs.InputError, match="stored with first_alert_s = 1 but"):
        gs.replay(result, 0)


@numba.njit
def jitter():
    return random.random()


def numpy_noise(self, car):
    gs.brake(car, np.random.normal())


def noise_in_a_helper(self, car):
    gs.brake(car, jitter())


def sets_its_speed(self, car):
    car.speed_mps = 0.0


def sets_when_it_is_due(self, car):
    car.due_s = math.inf


def follows_nobody(self, car):
    gs.cruise(car, 0.2 * math.inf)


def brakes_by_nan(self, car):
    gs.brake(car, math.nan)


def warns(self, car):
    gs.warn(car, car.time_s)


@pytest.mark.parametrize(
    ("kind", "step", "message"),
    [
        (gs.System, numpy_noise, "draws from np.random.*gs.random_normal"),
        (gs.System, noise_in_a_helper, "draws from np.random"),
        (gs.System, sets_its_speed, "sets speed_mps, which it can only read"),
        (gs.System, sets_when_it_is_due, "'due_s', which only a Monitor has"),
        (gs.System, follows_nobody, "cruise with nan or infinity"),
        (gs.System, brakes_by_nan, "brake with nan"),
        (gs.Monitor, warns, "a Monitor alerts by setting car.due_s"),
    ],
)
def test_what_would_go_wrong_in_silence_is_refused(kind, step, message):
    with pytest.raises(gs.InputError, match=message):
        outcomes(STUDY, systems=[type("Own", (kind,), {"step": step, "__module__": __name__})])
