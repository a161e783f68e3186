"""The figures of the Traffic section of docs/evidence.md."""

from typing import Any

import pandas as pd

import glancesim as gs

RING_M, DURATION_S = 6000, 1800
# Vehicles per km and lane, lanes and runs: each is a few hundred vehicle-hours.
ROADS = [(5, 2, 13), (10, 3, 4), (20, 2, 3), (30, 3, 1), (50, 2, 1), (90, 2, 1)]
COUNTS = ["all_lane_changes", "all_lane_change_conflicts", "all_emergency_brakings", "all_crashes"]
NO_MIRROR = {"driver.logit.pairs": [{"term": "asc", "to": "mirror", "value": -50}]}


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def ring(density: int, lanes: int, runs: int, glances: str, overrides: dict[str, Any] | None = None) -> dict[str, Any]:
    """Mean speed and flow, and totals over all vehicles and runs."""
    study = {
        "road": {"lanes": lanes, "ring_m": RING_M, "duration_s": DURATION_S},
        "traffic": {"density_per_km": density, "truck_share": 0.1},
        "driver": {"glances": glances},
    }
    rows = []
    for run in range(runs):
        model = gs.TrafficModel(study, run=run, overrides=overrides, record_every_s=10)
        model.run()
        kmh, hours = 3.6 * model.trajectories.speed_mps.mean(), len(model.agents) * DURATION_S / 3600
        rows.append({"kmh": kmh, "hours": hours, **model.subject.outcome})
    table = pd.DataFrame(rows)
    return {"kmh": table.kmh.mean(), "flow": density * table.kmh.mean(), **table[["hours", *COUNTS]].sum()}


def show_study(name: str, *metrics: str) -> None:
    result = gs.run(name, overrides={"uneventful.hours": 0, "sensitivity_runs": 0}, workers=1)
    show(name, pd.DataFrame({metric: result.metric(metric).estimate for metric in metrics}))


if __name__ == "__main__":
    for glances in ("attentive", "routine"):
        roads = pd.DataFrame({road[:2]: ring(*road, glances) for road in ROADS}).T
        show(f"{glances}, by density and lanes", roads)
        show(f"{glances}, in all", roads[["hours", *COUNTS]].sum().to_frame("total").T)
    show("A longer sample at 50 veh/km", pd.DataFrame({"routine": ring(50, 2, 20, "routine")}).T)
    mirror = {"with": ring(10, 2, 3, "routine"), "without": ring(10, 2, 3, "routine", NO_MIRROR)}
    show("Mirror glances at 10 veh/km", pd.DataFrame(mirror).T)
    show_study("lane-change", "lane_change_conflicts")
    show_study("cut-in", "cut_in_noticed_s", "crash_rate", "crash_reduction")
