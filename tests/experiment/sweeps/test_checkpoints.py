import signal
import subprocess
import sys
from pathlib import Path

import pytest

import glancesim as gs
from glancesim.api.sweep import SIMULATING, sweep
from glancesim.experiment.sweeps import plan

ARGUMENTS = {
    "study": {"runs": 300, "conflict": {"speed_kmh": 80, "headway_s": 1.5}, "uneventful": {"hours": 0}},
    "vary": {"conflict.lead_decel_mps2": "2:6:12"},
}
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module", autouse=True)
def _a_short_report():
    """The report is tested elsewhere, and drawing it would take most of these tests' time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("glancesim.report.sweep.page.data_uri", lambda _: "")
        yield


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return sweep(**ARGUMENTS, out=tmp_path_factory.mktemp("unbroken")).provenance["files"]


def stop_at(cells, action=None):
    def progress(stage, done, _):
        if stage == SIMULATING and done == cells:
            (action or (lambda: signal.raise_signal(signal.SIGINT)))()

    return progress


def interrupted(**changes):
    with pytest.raises(KeyboardInterrupt):
        sweep(**ARGUMENTS | changes, out="out", progress=stop_at(5))


def resumed():
    """The hashes of the finished files, and how many cells were there already."""
    seen = []
    result = sweep(**ARGUMENTS, out="out", progress=lambda stage, done, _: stage == SIMULATING and seen.append(done))
    assert sorted(path.name for path in Path("out").iterdir()) == sorted(
        [".lock", "provenance.json", *result.provenance["files"]]
    )
    return result.provenance["files"], min(seen, default=None)


def in_another_process(at_five_cells):
    code = f"""
import os, resource
from glancesim.api.sweep import sweep
def progress(stage, done, total):
    if stage == {SIMULATING!r} and done == 5:
        {at_five_cells}
sweep(**{ARGUMENTS!r}, out="out", progress=progress)"""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_after_ctrl_c_it_carries_on_and_once_finished_does_nothing(unbroken):
    interrupted()
    assert resumed() == (unbroken, 5)
    assert resumed() == (unbroken, None)


def test_after_a_kill_it_carries_on(unbroken):
    assert in_another_process("os.kill(os.getpid(), 9)").returncode == -9
    assert resumed() == (unbroken, 5)


def test_after_a_full_disk_it_carries_on(unbroken):
    failed = in_another_process("resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    assert "InputError: out: cannot write here" in failed.stderr
    assert resumed() == (unbroken, 5)


def test_after_a_stop_between_moving_two_files_it_carries_on(unbroken, monkeypatch):
    def move_all_but_the_summary(path, target, move=Path.replace):
        if path.name == "summary.csv":
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", move_all_but_the_summary)
        with pytest.raises(KeyboardInterrupt):
            sweep(**ARGUMENTS, out="out")
    assert resumed() == (unbroken, 12)


def test_a_second_sweep_in_the_same_folder_is_turned_away(unbroken):
    def intrude():
        assert "another sweep is writing here" in in_another_process("pass").stderr

    assert sweep(**ARGUMENTS, out="out", progress=stop_at(5, intrude)).provenance["files"] == unbroken


def test_another_study_or_code_is_never_mixed_in(unbroken, monkeypatch):
    interrupted()
    for is_finished in (False, True):
        for changes in ({"seed": 2}, {"vary": {"conflict.lead_decel_mps2": "2:7:12"}}):
            with pytest.raises(gs.InputError, match="different study"):
                sweep(**ARGUMENTS | changes, out="out")
        with monkeypatch.context() as patch:
            patch.setattr(plan, "code_digest", lambda: "newer")
            with pytest.raises(gs.InputError, match="version of the code"):
                sweep(**ARGUMENTS, out="out")
        assert resumed() == (unbroken, None if is_finished else 5)


def test_a_changed_case_table_is_never_mixed_in():
    Path("cases.csv").write_text("speed_kmh,gap_m\n80,30\n")
    interrupted(overrides={"conflict.cases": "cases.csv"})
    Path("cases.csv").write_text("speed_kmh,gap_m\n80,31\n")
    with pytest.raises(gs.InputError, match="input file"):
        sweep(**ARGUMENTS, overrides={"conflict.cases": "cases.csv"}, out="out")


def test_foreign_files_and_damaged_checkpoints_are_left_alone():
    Path("mine").mkdir()
    Path("mine/summary.csv").write_text("mine")
    with pytest.raises(gs.InputError, match="was not written by glancesim"):
        sweep(**ARGUMENTS, out="mine")
    assert [path.read_text() for path in Path("mine").iterdir()] == ["mine"]
    interrupted()
    Path("out/.checkpoint/cells.sqlite").write_text("not a database, but long enough to be taken for one")
    with pytest.raises(gs.InputError, match="is damaged"):
        sweep(**ARGUMENTS, out="out")
