"""The time of every public call: cold, as the first of its kind in a process, and warm; usual and tenfold."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import glancesim as gs

# Each line may use what those above it made. `n` is the scale.
CALLS = """
study = gs.load_study("rear-end")
gs.bundled_studies()
gs.parameter_table(study)
gs.load_posterior().summary()
gs.required_decel(30.0, 25.0, 20.0, -3.0)
gs.load_systems(["plugin.py"])
gs.run(study, runs=100, overrides={"uneventful.hours": 0})
result = gs.run(study, runs=100_000 * n)
gs.load_result(result.folder).runs
result.changed_runs("fcw")
result._repr_html_()
gs.plot_crash_rates(result)
gs.plot_impact_speeds(result)
gs.plot_benefit_against_alerts(result)
gs.plot_driver_models(result)
gs.plot_simulated_glances(result)
model = gs.replay(result, 3, "fcw")
gs.TrafficModel(study, "fcw", 3).run()
gs.plot_run(model)
gs.plot_road(model)
gs.save_run("run.gif", model, model)
road = gs.Freeway(ring_m=2500 * n); road.add_traffic(20); road.run(60)
road.trajectories, road.glances, road.events
gs.plot_run(road)
grid = gs.sweep(study, {KEY: f"1:4:{4 * n}", "treatments.fcw.fcw.latency_s": [0.1, 0.3]}, runs=10_000)
gs.load_sweep(grid.folder).front()
gs.plot_response(grid), gs.plot_heat_map(grid), gs.plot_front(grid)
ranked = gs.sweep(study, {KEY: "20%", "conflict.speed_kmh": "20%"}, design="sensitivity", samples=32, runs=1000 * n, overrides={"uneventful.hours": 0})
gs.plot_sensitivity(ranked)
log = gs.read_log("log.csv")
gs.load_study(study, {"driver.glances": "histogram.csv"})
gs.load_study(study, {"driver.glances": {"file": "log.csv", "condition": "manual"}})
extraction = gs.extract_vts(log)
gs.vts_metrics(extraction)
found = gs.analyze("log.csv")
gs.plot_against_reference(found), gs.plot_areas(found), gs.plot_glance_durations(found), gs.plot_nhtsa(found)
gs.monitor("log.csv")
onsets = gs.compare_onsets("events.csv")
gs.plot_onsets(onsets)
gs.calibrate("drives.parquet")
gs.GazeModel().summary()
fixations = gs.read_log("fixations.csv", {"on_path": ["lane_critical"]})
gs.fixation_summary(fixations), gs.gaze_entropy(fixations)
gs.fit_logit("fixations.csv")
fit = gs.fit("log.csv")
gs.plot_differences(fit), gs.plot_predictive(fit)
checked = gs.validate(only=["scripted_glance", "aeb_stops_short"])
"""  # noqa: E501


def time_calls(scale: int) -> None:
    names = {"gs": gs, "n": scale, "KEY": "treatments.fcw.fcw.required_decel_mps2"}
    for line in CALLS.strip().splitlines():
        seconds = []
        for _ in range(2):
            started = time.perf_counter()
            exec(line, names)
            seconds.append(time.perf_counter() - started)
        print(f"×{scale:<3}{line[:90]:90} {seconds[0]:8.3f} s cold {seconds[1]:8.3f} s warm", flush=True)
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")


if __name__ == "__main__":
    if sys.argv[1:]:
        time_calls(int(sys.argv[1]))
        sys.exit()
    here = Path(__file__).absolute()
    for scale in ("1", "10"):
        with tempfile.TemporaryDirectory() as folder:
            for script in (here.with_name("inputs.py"), here):
                subprocess.run(
                    [sys.executable, script, scale], cwd=folder, env=os.environ | {"MPLBACKEND": "agg"}, check=True
                )
