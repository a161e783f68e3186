"""Predicted against observed brake onset, on recorded conflicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array
from glancesim.engine.batches import Chunk, all_cores, in_order
from glancesim.engine.blueprint import Blueprint
from glancesim.errors import InputError
from glancesim.experiment.sensitivity import COMPARED_RESPONSES
from glancesim.models.registry import BUILT_IN, Plugins
from glancesim.models.responses.response import Response
from glancesim.study.cases import read_cases
from glancesim.study.loading import load_study
from glancesim.study.schema import Study

_RUNS_PER_EVENT, _MOST_RUNS = 400, 200_000
_CLOSE_S = 0.5


@dataclass(frozen=True)
class Onsets:
    """Times are on the clock of the file.

    Attributes:
        events: by model and event, `observed_s`, the median `predicted_s` with its 5th and 95th percentiles
            (`low_s`, `high_s`), and `error_s`. A prediction is infinite where the model does not brake. Then the
            simulated drivers' `crash_rate` and median `peak_decel_mps2`.
        summary: by model, how many events it brakes in, its median error and miss there, the share of all
            events that it gets within 0.5 s, and its crash rate.
    """

    events: pd.DataFrame
    summary: pd.DataFrame

    def of(self, model: str) -> "Onsets":
        return scored(self.events[self.events.model == model])


def predict_onsets(
    path: Path, models: Mapping[str, Any] | None, on_path: Sequence[str] | None, systems: Plugins = ()
) -> Onsets:
    """By default under the compared models, and any response model among `systems`."""
    own = [plugin.key() for plugin in BUILT_IN.including(systems).own if issubclass(plugin, Response)]
    study = recorded_study(path, models or {name: name for name in (*own, *COMPARED_RESPONSES)}, on_path, systems)
    assert study.cases is not None
    cases = study.cases.frame
    runs = range(max(min(_RUNS_PER_EVENT * len(cases), _MOST_RUNS), 20 * len(cases)))
    scenes = (study.scene(treatment) for treatment in study.treatments.values())
    chunks = (Chunk(Blueprint(replace(s, cases=s.cases.assign(weight=1.0))), study.seed, runs) for s in scenes)

    batches = zip(study.treatments, in_order(chunks, all_cores()), strict=True)
    return scored(pd.concat([_by_event(batch.outcomes, cases).assign(model=name) for name, batch in batches]))


def recorded_study(path: Path, models: Mapping[str, Any], on_path: Sequence[str] | None, systems: Plugins) -> Study:
    """With a treatment for each response model, and the recorded gaze."""
    labels = {"on_path": list(on_path)} if on_path else {}
    cases = read_cases(path, *labels.values())
    if "response_s" not in cases.frame or cases.frame.response_s.isna().all():
        raise InputError(f"{path}: no driver responds here; give time series with brake, response_s or a slowing speed")
    treatments = {name: {"driver": {"response": response}} for name, response in models.items()}
    driver = {"glances": "recorded" if cases.looks is not None else "attentive"}
    return load_study({"driver": driver, "conflict": {"cases": path} | labels, "treatments": treatments}, None, systems)


def scored(events: pd.DataFrame) -> Onsets:
    summary = pd.DataFrame({model: _score(own) for model, own in events.groupby("model", sort=False)}).T
    return Onsets(events.reset_index(drop=True), summary.astype({"events": int, "brakes_in": int}))


def _by_event(outcomes: Array, cases: pd.DataFrame) -> pd.DataFrame:
    runs = pd.DataFrame({name: outcomes[name] for name in ("brake_onset_s", "crashed", "peak_decel_mps2")})
    by_case = runs.fillna(np.inf).groupby(outcomes["case"])
    quantiles = by_case.brake_onset_s.apply(
        lambda s: pd.Series(np.quantile(s, [0.5, 0.05, 0.95], method="inverted_cdf"))
    ).unstack()
    frame = cases.iloc[quantiles.index]
    times = quantiles.to_numpy() + frame.started_s.to_numpy()[:, None]
    table = pd.DataFrame(times, frame.index.rename("event"), ["predicted_s", "low_s", "high_s"])
    table.insert(0, "observed_s", (frame.response_s + frame.started_s).to_numpy())
    table["error_s"] = table.predicted_s - table.observed_s
    table["crash_rate"] = by_case.crashed.mean().to_numpy()
    table["peak_decel_mps2"] = by_case.peak_decel_mps2.median().to_numpy()
    return table.dropna().reset_index()


def _score(events: pd.DataFrame) -> dict[str, float]:
    braked = events.error_s[np.isfinite(events.error_s)]
    return {
        "events": len(events),
        "brakes_in": len(braked),
        "median_error_s": braked.median(),
        "median_miss_s": braked.abs().median(),
        "within_0.5_s": float(np.mean(events.error_s.abs() <= _CLOSE_S + 1e-9)),
        "crash_rate": events.crash_rate.mean(),
    }
