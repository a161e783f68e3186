"""What one vehicle has been through so far."""

import bisect
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array
from glancesim.engine.log import Happening
from glancesim.engine.stepping import Simulation
from glancesim.errors import InputError, known

# Of a longer run, only the part around the crash is shown, or else the end.
_LONGEST_S, _AFTER_CRASH_S = 60.0, 3.0


class Story:
    """The subject's by default. Its tables are made once, so make a new one after a step."""

    def __init__(self, simulation: Simulation, vehicle: str | None = None) -> None:
        self.simulation, self.treatment = simulation, simulation.treatment
        self.vehicle = known(vehicle or simulation.scene.subject, simulation.index, "no vehicle")
        self.index = simulation.index[self.vehicle]
        self.facts = simulation.outcome(self.index)

    @property
    def title(self) -> str:
        study = self.simulation.study
        return f"{study.name}, seed {study.seed}, run {self.simulation.run}"

    @property
    def outcome(self) -> str:
        if self.facts["crashed"]:
            return f"a crash at {self.facts['impact_speed_mps']:.1f} m/s, after {self.facts['impact_s']:.1f} s"
        least_s = self.facts["min_ttc_s"]
        return "no crash" + (f", and a least time to collision of {least_s:.2f} s" if np.isfinite(least_s) else "")

    @cached_property
    def fixations(self) -> pd.DataFrame:
        return self.simulation.glances(Happening.FIXATION, self.index)

    @cached_property
    def events(self) -> pd.DataFrame:
        """Its own, and being struck."""
        events = self.simulation.history.events()
        is_struck = (events.event == "crash") & (events.detail == self.vehicle)
        return events[(events.vehicle == self.vehicle) | is_struck]

    @cached_property
    def trajectory(self) -> pd.DataFrame:
        """Its recorded states, with the speed of whichever vehicle was ahead."""
        samples = self.simulation.history.samples
        own = np.concatenate([sample[self.index : self.index + 1] for sample in samples])
        lead_mps = [
            sample["speed_mps"][lead] if lead >= 0 else np.nan
            for sample, lead in zip(samples, own["lead"], strict=True)
        ]
        return pd.DataFrame(own).assign(lead_speed_mps=lead_mps)[own["on_road"]]

    def sample_at(self, time_s: float) -> Array:
        """Every vehicle's last recorded state."""
        if time_s >= self.simulation.time_s - 1e-9:
            return self.simulation.sample
        samples = self.simulation.history.samples
        return samples[bisect.bisect(samples, time_s + 1e-9, key=lambda sample: float(sample["time_s"][0])) - 1]


def stories_of(models: Sequence[Any], vehicle: Any) -> list[Story]:
    """From the arguments of a public call. `vehicle` is a name or an agent."""
    if not models or not all(isinstance(getattr(model, "simulation", None), Simulation) for model in models):
        raise InputError("give one or more models, each as an argument of its own, as in plot_run(without, warned)")
    return [Story(model.simulation, getattr(vehicle, "name", vehicle)) for model in models]


def labels_of(stories: Sequence[Story]) -> list[str]:
    """Their treatments, numbered if some are alike."""
    names = [story.treatment for story in stories]
    return names if len(set(names)) == len(names) else [f"{number}: {name}" for number, name in enumerate(names, 1)]


def shown_span(stories: list[Story]) -> tuple[float, float]:
    """From when to when these runs are worth showing together."""
    end_s = max(story.simulation.time_s for story in stories)
    crashes_s = [story.facts["impact_s"] for story in stories if story.facts["crashed"]]
    if crashes_s:
        end_s = min(end_s, max(crashes_s) + _AFTER_CRASH_S)
    return max(end_s - _LONGEST_S, 0.0), end_s
