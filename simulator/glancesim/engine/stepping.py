"""One run of the engine, taken a step at a time, with a record of what it has been through."""

from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.jit import specialised
from glancesim.compiled.records import Array, blank, dtype_of
from glancesim.engine.blueprint import Blueprint
from glancesim.engine.history import History
from glancesim.engine.log import Happening
from glancesim.engine.output import outcome_columns
from glancesim.engine.snapshot import Sample, snapshot
from glancesim.engine.start import start
from glancesim.engine.state import Control, Event
from glancesim.engine.step import advance, settle_outcome
from glancesim.errors import InputError, check_whole
from glancesim.models.driving.belief import NOBODY, believed_gap, is_held
from glancesim.study.schema import Study

_LOG_ENTRIES_PER_VEHICLE_STEP = 64
_LAST_RUN = 10**10
# By default trajectories are kept at every step for few vehicles or a short run, and otherwise once a second.
_FEW_VEHICLES, _FEW_SAMPLES = 50, 500_000


class Simulation:
    def __init__(
        self,
        study: Study,
        treatment: str | None = None,
        run: int = 0,
        record_every_s: float | None = None,
        log_choices: bool = False,
    ) -> None:
        check_whole("run", run, 0, _LAST_RUN)
        self.study, self.treatment, self.run = study, treatment or study.reference, run
        self.scene = scene = study.scene(study.treatment(treatment))
        self.history, self.names = History(scene), list(scene.cast)
        self.index = {name: index for index, name in enumerate(self.names)}
        if record_every_s is None:
            samples = len(self.names) * scene.duration_s / scene.step_s
            record_every_s = scene.step_s if len(self.names) <= _FEW_VEHICLES or samples <= _FEW_SAMPLES else 1.0
        self._record_every = max(round(min(record_every_s / scene.step_s, 1e18)), 1)

        blueprint = Blueprint(scene)
        log = tuple(happening for happening in Happening if log_choices or happening != Happening.CHOICE)
        self.world = blueprint.world(study.seed, log=log, log_capacity=_LOG_ENTRIES_PER_VEHICLE_STEP * len(self.names))
        start(self.world, run)
        blueprint.check_start(self.world)
        self.steps, self._over = 0, self.world.runs["over"]
        self._advance = specialised(advance, self.world, 1)
        self._snapshot = specialised(snapshot, self.world, blank(Sample))
        self._sample: Array | None = None
        self.history.samples.append(self.sample)

    @property
    def time_s(self) -> float:
        return self.steps * self.scene.step_s

    @property
    def is_over(self) -> bool:
        return bool(self._over[0])

    @property
    def sample(self) -> Array:
        """Every vehicle's state now."""
        if self._sample is None:
            self._sample = np.empty(len(self.names), dtype_of(Sample))
            self._snapshot(self.world, self._sample)
        return self._sample

    def step(self) -> None:
        self._advance(self.world, 1)
        self.steps, self._sample = self.steps + 1, None
        if size := self.world.log_size[0]:
            if size > len(self.world.log):
                raise InputError(f"{size} glances and events fell in one step, which is more than a model can log")
            self.history.entries.append(self.world.log[:size].copy())
            self.world.log_size[0] = 0
        if self.steps % self._record_every == 0:
            self.history.samples.append(self.sample)

    def finish(self) -> "Simulation":
        while not self.is_over:
            self.step()
        return self

    def glances(self, happening: Happening, vehicle: int | None = None) -> pd.DataFrame:
        """By area or by focal point, of one vehicle or of all. A driver's gaze ends with a crash."""
        return self.history.glances(
            happening, np.fmin(self.world.vehicles["outcome"]["impact_s"], self.time_s), vehicle
        )

    def schedule(self, index: int, fields: dict[str, Any]) -> None:
        """Add an event to what is left of a vehicle's script."""
        vehicles, events, added = self.world.vehicles, self.world.events, blank(Event)
        if vehicles["control"][index] >= Control.WRECK:
            return
        for name, value in fields.items():
            added[name] = np.nan if value is None else value
        first, stop = vehicles["next_event"][index], vehicles["stop_event"][index]
        place = first + np.searchsorted(events["at_s"][first:stop], fields["at_s"], side="right")
        later = (vehicles["next_event"] >= stop) & (np.arange(len(vehicles)) != index)
        vehicles["next_event"][later] += 1
        vehicles["stop_event"][later | (np.arange(len(vehicles)) == index)] += 1
        self.world.runs["scripted"] = max(self.world.runs["scripted"][0], index + 1)
        self.world = self.world._replace(events=np.insert(events, place, added))

    def outcome(self, index: int) -> dict[str, Any]:
        settle_outcome(self.world, index)
        columns = outcome_columns(self.world.vehicles["outcome"][index : index + 1], self.scene.has_traffic)
        return {name: values.item() for name, values in columns.items()}

    def beliefs(self, index: int) -> pd.DataFrame:
        own, time_s, ring_m = self.world.vehicles[index], self.time_s, self.world.runs["ring_m"][0]
        beliefs = own["mind"]["neighbours"]["beliefs"].ravel()
        held = {int(b["vehicle"]): b for b in np.sort(beliefs, order="seen_s") if is_held(b, time_s)}
        if (lead := own["mind"]["lead"])["vehicle"] != NOBODY:
            held[int(lead["vehicle"])] = lead
        rows = []
        for other, belief in held.items():
            truth = self.world.vehicles[other]
            gap_m = truth["position_m"] - truth["length_m"] - own["position_m"]
            believed_m = believed_gap(belief, own["odometer_m"], time_s)
            gap_m -= ring_m * round((gap_m - believed_m) / ring_m) if ring_m else 0
            rows.append(
                (self.names[other], belief["seen_s"], believed_m, gap_m, belief["speed_mps"], truth["speed_mps"])
            )
        return pd.DataFrame(
            rows, columns=["vehicle", "seen_s", "believed_gap_m", "gap_m", "believed_speed_mps", "speed_mps"]
        )
