import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import glancesim as gs
from support import cli

QUICK = ("run", "rear-end", "--runs", 500, "--set", "uneventful.hours=1")


def test_run_then_replay():
    first, second = cli(*QUICK), cli(*QUICK, "--set", "conflict.speed_kmh={uniform=[20,30]}", "--seed", 5)
    assert "results/rear-end/report.html" in first.stdout
    assert "results/rear-end-2/report.html" in second.stdout
    assert gs.load_result("results/rear-end-2").runs.start_speed_mps.max() < 30 / 3.6
    warned = gs.load_result("results/rear-end").runs.query("treatment == 'fcw' and alerts > 0").run.iloc[0]
    assert "alert fcw" in cli("replay", "results/rear-end", warned, "--treatment", "fcw").stdout
    assert Path(f"results/rear-end/replay-{warned}-fcw.png").read_bytes().startswith(b"\x89PNG")
    assert "replay-3-baseline-aeb.gif" in cli("replay", "results/rear-end", 3, "--treatment", "aeb", "--animate").stdout
    Path("mine.png").write_text("mine")
    assert "not written by glancesim" in cli("replay", "results/rear-end", 3, "--out", "mine.png").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*QUICK, "--set", "conflict.gap_m=-5"), "conflict.gap_m: -5 is out of range"),
        (("run", "quadris"), "Combined_incidents.csv: no such file"),
        (("replay", ".", 0), "not a result folder"),
    ],
)
def test_errors_are_one_line(arguments, message):
    done = cli(*arguments)
    assert done.returncode == 2
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not list(Path().iterdir())


def test_help_loads_nothing_heavy():
    code = "import sys, glancesim.cli; print({'numpy', 'numba', 'pandas', 'mesa'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_being_stopped_leaves_nothing_behind():
    line = [sys.executable, "-m", "glancesim", "run", "rear-end", "--runs", "100000000", "--out", "out"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(Path().glob("out/*/runs.parquet")):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        printed = process.communicate()[1]
    assert process.returncode == 130
    assert "Interrupted" in printed
    assert "Traceback" not in printed
    assert not Path("out").exists()
