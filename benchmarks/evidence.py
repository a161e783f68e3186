"""The figures of docs/evidence.md. Give the folder with the published data sets to include those that need it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import glancesim as gs

NO_DRIVES = {"uneventful.hours": 0}
HEADLINE = ("crash_rate", "attentive_crash_rate", "crash_reduction", "injury_reduction")


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def estimates(result: gs.Result, *metrics: str) -> pd.DataFrame:
    return pd.DataFrame({metric: result.metric(metric).estimate for metric in metrics})


def benefits() -> None:
    result = gs.run("rear-end", overrides={"sensitivity_runs": 50_000})
    show("rear-end", estimates(result, *HEADLINE, "alerts_per_hour"))
    show(
        "The eyes in its crashes",
        result.summary.query("treatment == 'baseline' and metric.str.contains('crashes_|hazard')"),
    )
    show("Crash rates", result.sensitivity.query("treatment == 'baseline' and metric == 'crash_rate'"))
    table = result.sensitivity.fillna("").query("metric == 'crash_reduction'")
    show("Crashes prevented", table.pivot(index="response", columns=["treatment", "fcw_effect"], values="estimate"))
    field_like = {"driver.non_response": 0.1, "treatments.fcw.fcw": {"compliance": 0.67, "effect": "eyes"}}
    show("With lower compliance", estimates(gs.run("rear-end", overrides=NO_DRIVES | field_like), "crash_reduction"))
    result = gs.run("three-in-a-row", overrides=NO_DRIVES)
    show("three-in-a-row", estimates(result, "crash_rate", "striking_rate", "struck_rate"))
    for name in ("cut-in", "task-risk", "acc-monitoring", "systems"):
        show(name, estimates(gs.run(name, overrides=NO_DRIVES | {"sensitivity_runs": 0}), *HEADLINE))
    alone = result.runs.assign(only=lambda runs: runs.struck_from_behind & runs.lead_delta_v_mps.isna())
    show("Struck without striking", alone.groupby("treatment")[["only"]].mean())


def alert_rates() -> None:
    monitors = {
        "long glance": {"euro_ncap": {"total_s": np.inf}},
        "time-sharing": {"euro_ncap": {"long_glance_s": np.inf}},
        "the cabin alone": {"euro_ncap": {"areas": ["in_vehicle"]}},
        **{name: {name: {}} for name in ("euro_ncap", "addw", "attend", "fcw")},
    }
    study = {"runs": 1, "conflict": {"speed_kmh": 80, "gap_m": 40}, "treatments": monitors}
    show("Alerts in routine driving", gs.run(study, overrides={"uneventful.hours": 500}).metric("alerts_per_hour"))


def glance_targets() -> None:
    log = gs.run({"runs": 1, "conflict": {"speed_kmh": 80, "gap_m": 40}}).glances.query("area != 'forward'")
    durations = log.groupby("area").duration_s
    table = {"share": durations.size() / len(log), "median_s": durations.median()}
    show("Off-path glances", pd.DataFrame(table | {"over_2_s": durations.apply(lambda own: (own > 2).mean())}))


def real_data(folder: Path) -> None:
    result = gs.run("quadris", overrides={"conflict.cases": folder / "quadris" / "Combined_incidents.csv"})
    for metric in HEADLINE:
        show(f"quadris: {metric}", result.metric(metric))
    show("Brake onsets", gs.compare_onsets(folder / "100car" / "rear_end_events.csv").summary)


if __name__ == "__main__":
    benefits()
    alert_rates()
    glance_targets()
    for given in sys.argv[1:]:
        real_data(Path(given))
