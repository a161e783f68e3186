"""Files to time with, simulated at a usual size or a multiple of it. `python inputs.py SCALE` writes them here."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import glancesim as gs
from glancesim.validation.driver_recovery import TRUE_DRIVER, simulated_recordings

THRESHOLD = "treatments.fcw.fcw.required_decel_mps2"


def glance_log(scale: int) -> pd.DataFrame:
    """24 drivers for half an hour each, in two conditions."""
    treatments = {"manual": {}, "acc_lka": {"acc_lka": {}}}
    study = {"runs": 1, "conflict": {"speed_kmh": 80, "gap_m": 40}, "treatments": treatments}
    return gs.run(study, overrides={"uneventful": {"hours": 12 * scale, "drive_minutes": 30}}).glances


def fixation_log(scale: int) -> pd.DataFrame:
    """24 drivers for five minutes each."""
    road = gs.Freeway(lanes=1, driver={"glances": "logit"})
    road.add_traffic(1, to_m=24_000 * scale)
    road.run(300)
    return road.fixations


def recorded_conflicts(scale: int) -> pd.DataFrame:
    """20 conflicts at 10 Hz."""
    study, events = gs.load_study("rear-end"), []
    for run in range(20 * scale):
        model = gs.TrafficModel(study, "fcw_aeb", run, record_every_s=0.1)
        model.run()
        own, lead = (rows.reset_index() for _, rows in model.trajectories.groupby("vehicle"))
        columns = {"event": run, "lead_speed_mps": lead.speed_mps, "gaze": np.where(own.off_path, "phone", "forward")}
        events.append(own[["time_s", "speed_mps", "gap_m"]].assign(**columns)[~own.crashed])
    return pd.concat(events)


def write_all(scale: int) -> None:
    simulated_recordings(TRUE_DRIVER, np.random.default_rng(1), 40 * scale).to_parquet("drives.parquet")
    glance_log(scale).to_csv("log.csv", index=False)
    fixation_log(scale).to_csv("fixations.csv", index=False)
    recorded_conflicts(scale).to_csv("events.csv", index=False)
    pd.DataFrame({"duration_s": np.linspace(0.1, 5, 50 * scale), "count": 1}).to_csv("histogram.csv", index=False)
    Path("plugin.py").write_text(
        (gs.bundled_studies()["rear-end"].parent / "own_system.py").read_text("utf-8"), "utf-8"
    )


if __name__ == "__main__":
    write_all(int(sys.argv[1]))
