import importlib
import os
import socket
from pathlib import Path

import pytest

import glancesim as gs
from glancesim.api.sweep import SIMULATING, sweep
from glancesim.experiment.sweeps import cluster
from glancesim.study.plugins import load_systems
from support import NO_DRIVES

distributed = pytest.importorskip("distributed")

PLUGIN = """
import glancesim as gs

class Nudge(gs.System):
    gap_m: float = gs.number(15.0, "m", within=(1, 100))

    def step(self, car):
        if car.gap_m < self.gap_m:
            gs.warn(car, car.time_s, 0.5, 1.0, 1.0)
"""
STUDY = {
    "runs": 2500,
    "driver": {"glances": "task"},
    "conflict": {"cases": "cases.csv"},
    "uneventful": {"hours": 0.5},
    "treatments": {"baseline": {}, "own": {"nudge": {}, "aeb": {"share": 0.5}}},
}
VARY = {"treatments.own.nudge.gap_m": "17:29:16"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    options |= {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    options |= {"local_directory": tmp_path_factory.mktemp("dask"), "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_threads_dask_and_dask_with_a_killed_worker_agree(client, monkeypatch, tmp_path):
    Path("own_module.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)  # which the workers, started earlier, do not have
    imported, from_file = [importlib.import_module("own_module").Nudge], load_systems(["own_module.py"])
    killed = []

    def run(systems, kill_at=None, **options):
        def progress(stage, done, _):
            if stage == SIMULATING and done == 0:
                Path("cases.csv").unlink()  # workers on other machines would not find it either
            if stage == SIMULATING and done == kill_at:
                busy = next(worker for worker, tasks in client.processing().items() if tasks)
                killed.append(client.run(os.getpid, workers=[busy])[busy])
                os.kill(killed[0], 9)

        Path("cases.csv").write_text("speed_kmh,gap_m,lead_decel_mps2,weight\n80,30,4,1\n60,20,6,3\n")
        result = sweep(STUDY, VARY, systems=systems, progress=progress, **options)
        assert result.metric("crash_reduction").estimate.nunique() > 5
        return result.provenance["files"]

    on_threads = run(imported)
    assert run(imported, scheduler=client.scheduler.address) == on_threads
    assert run(from_file, kill_at=4, scheduler=client) == on_threads
    assert killed[0] not in (os.getpid(), *client.run(os.getpid).values())


def test_workers_with_other_code_are_refused(client, monkeypatch):
    monkeypatch.setattr(cluster, "code_digest", lambda: "older")
    with pytest.raises(gs.InputError, match="another version of glancesim"):
        sweep("rear-end", {"seed": [1, 2]}, scheduler=client)


def test_a_lost_connection_is_a_clear_error(client):
    own = distributed.Client(client.scheduler.address, set_as_default=False)

    def progress(stage, done, _):
        if stage == SIMULATING and done == 1:
            own.close()

    with pytest.raises(gs.InputError, match="cluster failed or was lost"):
        sweep("rear-end", {"seed": range(20)}, runs=100, overrides=NO_DRIVES, scheduler=own, progress=progress)


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(gs.InputError, match=f"no Dask scheduler answers at {address}"):
            sweep("rear-end", {"seed": [1, 2]}, scheduler=address, out="out")
    assert not list(tmp_path.iterdir())


MODELS = """
import glancesim as gs
import tuning

class Late(gs.Response):
    def step(self, mind):
        if mind.inverse_tau > 0.2:
            gs.press(mind, tuning.later(mind.time_s))

class Long(gs.GlanceModel):
    factor: float = gs.number(1.0, "", within=(0, 9))

    def step(self, glance):
        glance.duration_s *= self.factor if glance.off_path else 1.0
"""


def test_driver_models_travel_with_the_files_beside_them(client):
    Path("models.py").write_text(MODELS)
    study = {"runs": 500, "driver": {"response": "late", "glances": "long"}, "uneventful": {"hours": 0}}
    study["conflict"] = {"speed_kmh": 80, "headway_s": 2, "lead_decel_mps2": 4}
    summaries = []
    for delay_s in (0.1, 0.9):
        Path("tuning.py").write_text(f"import numba\nS = {delay_s}\nlater = numba.njit(lambda time_s: time_s + S)")
        arguments = {"vary": {"driver.glances.factor": [1, 2]}, "systems": load_systems(["models.py"])}
        summaries.append(sweep(study, **arguments, scheduler=client).summary)
        assert summaries[-1].equals(sweep(study, **arguments).summary)
    assert not summaries[0].equals(summaries[1])
