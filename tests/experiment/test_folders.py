import json
import shutil
from pathlib import Path

import pytest

import glancesim as gs
from support import CHECK_A, write_traces


def contents(folder="out"):
    return {str(path): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_a_result_folder_stands_alone(tmp_path):
    Path("cases.csv").write_text("speed_kmh,gap_m\n50,30\n80,40\n")
    traces = write_traces(tmp_path / "traces", gs.load_posterior().draws[:40])
    overrides = {"conflict.cases": "cases.csv", "conflict.lead_speed_kmh": 0, "driver.posterior": traces}
    first = gs.run("rear-end", runs=300, overrides=overrides | {"uneventful.hours": 1}, out="out")
    Path("cases.csv").unlink()
    shutil.rmtree(traces)
    Path("out").rename("moved")
    assert str(tmp_path) not in Path("moved/study.toml").read_text()
    assert gs.replay("moved", 5).time_s > 0
    again = gs.run("moved/study.toml", out="moved").provenance["files"]
    assert all(again[name] == first.provenance["files"][name] for name in again if name != "report.html")


def test_other_files_stay():
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    gs.run(CHECK_A | {"uneventful": {"hours": 0.1}}, out="out")
    assert gs.run(CHECK_A, seed=2, out="out").provenance["seed"] == 2
    assert Path("out/notes.txt").read_text() == "mine"
    assert not Path("out/glances.parquet").exists()


@pytest.mark.parametrize("name", ["summary.csv", "study.toml", "provenance.json"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_file_that_we_did_not_write_is_never_replaced(name, after_a_run):
    gs.run(CHECK_A, out="out") if after_a_run else Path("out").mkdir()
    Path("out", name).write_text("mine")
    before = contents()
    with pytest.raises(gs.InputError, match="not written by glancesim"):
        gs.run(CHECK_A, out="out")
    assert contents() == before


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_run_leaves_earlier_results_whole(failure):
    def fail_late(stage, *_):
        if stage.startswith("Uneventful"):
            raise failure

    gs.run(CHECK_A, out="out")
    before = contents()
    for out in ("out", "new"):
        with pytest.raises((KeyboardInterrupt, gs.InputError)):
            gs.run("rear-end", runs=100, out=out, progress=fail_late)
    assert contents() == before
    assert not Path("new").exists()


def test_formats_carry_a_version():
    provenance = gs.run(CHECK_A, out="out").provenance
    assert "format = 2" in Path("out/study.toml").read_text()
    Path("out/provenance.json").write_text(json.dumps(provenance | {"format_version": 99}))
    with pytest.raises(gs.InputError, match="newer format"):
        gs.load_result("out")


def test_a_result_without_a_folder_cleans_up():
    result = gs.run(CHECK_A)
    folder = result.folder
    del result
    assert not folder.exists()


def test_another_commands_result_is_never_replaced():
    Path("log.csv").write_text("start_s,duration_s,area\n0,5,forward\n5,1,phone\n")
    gs.monitor("log.csv", out="out")
    before = contents()
    with pytest.raises(gs.InputError, match="the result of `monitor`"):
        gs.run(CHECK_A, out="out")
    assert contents() == before
