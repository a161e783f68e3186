"""The Mesa model: one run, a step at a time."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import mesa
import pandas as pd

from glancesim.agents.vehicles import DriverAgent, VehicleAgent
from glancesim.compiled.distributions import Distribution
from glancesim.engine.log import Happening
from glancesim.engine.state import Control
from glancesim.engine.stepping import Simulation
from glancesim.errors import InputError, known
from glancesim.models.systems.system import System
from glancesim.parameters import explained
from glancesim.study.events import TimedEvent, check_event, read_event
from glancesim.study.loading import StudySource, load_study


class TrafficModel(mesa.Model):  # type: ignore[misc]
    """One run of a study, exactly as the batch computes it. `model["name"]` is a vehicle's agent.

    Set `datacollector` to a `mesa.DataCollector`, and it collects after every step.

    Args:
        study: anything that `glancesim.run` takes, as are `overrides` and `systems`.
        treatment: the study's first by default.
        run: the number of the run.
        agent_classes: subclasses of the agents to use, by vehicle name.
        record_every_s: the interval of `trajectories`: by default every step, or 1 s in a long run of many vehicles.
        log_choices: whether to keep `choices`.
    """

    def __init__(
        self,
        study: StudySource,
        treatment: str | None = None,
        run: int = 0,
        *,
        overrides: Mapping[str, Any] | None = None,
        systems: Sequence[type[System]] = (),
        agent_classes: Mapping[str, type[VehicleAgent]] | None = None,
        record_every_s: float | None = None,
        log_choices: bool = False,
    ) -> None:
        study = load_study(study, overrides, systems)
        self._set_up(study.seed)
        self._simulation, classes = Simulation(study, treatment, run, record_every_s, log_choices), agent_classes or {}
        for name, actor in self._simulation.scene.cast.items():
            self._add_agent(name, actor.control, classes.get(name))
        for name in classes:
            self[name]

    def _set_up(self, seed: int) -> None:
        super().__init__(rng=seed)
        self.datacollector: mesa.DataCollector | None = None
        self._by_name: dict[str, VehicleAgent] = {}
        self._hooked: list[VehicleAgent] = []

    def _add_agent(self, name: str, control: int, agent_class: type[VehicleAgent] | None) -> Any:
        agent = (agent_class or (DriverAgent if control <= Control.CONFLICT else VehicleAgent))(self, name)
        # Mesa 3.3 keeps every model alive through this table, from which it also numbers the agents.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        self._by_name[name], agent.unique_id = agent, len(self._by_name) + 1
        if type(agent).step is not mesa.Agent.step:
            self._hooked.append(agent)
        return agent

    def __getitem__(self, name: str) -> Any:
        return self._by_name.get(name) or known(name, self._by_name, "no vehicle")

    @property
    def simulation(self) -> Simulation:
        """The engine's side of the model."""
        return self._simulation

    @property
    def subject(self) -> Any:
        """The agent whose outcome a study counts."""
        return self[self.simulation.scene.subject]

    @property
    def time_s(self) -> float:
        return self.simulation.time_s

    def step(self) -> None:
        """Call the agents' hooks, then take one step of the engine."""
        if not self.running:
            return
        for agent in self._hooked:
            agent.step()
        simulation = self.simulation
        simulation.step()
        self.running: bool = not simulation.is_over
        if self.datacollector is not None:
            self.datacollector.collect(self)

    def run(self, until_s: float = math.inf) -> None:
        """Step until this time, or until the run ends."""
        while self.running and self.time_s < until_s - 1e-9:
            self.step()

    def command(self, name: str, do: str, at_s: float | None = None, **values: Any) -> None:
        """Give a vehicle an event, as a study file would. The agents' methods are short for this."""
        simulation = self.simulation
        control, lanes = simulation.scene.cast[self[name].name].control, int(simulation.world.runs["lanes"][0])
        event = self._event(name, control, lanes, do, at_s, values)
        if any(isinstance(value, Distribution) for _, value in event.settings()):
            raise InputError(f"{name}: {do}: a model that has started takes plain numbers, not distributions")
        if event.at_s < self.time_s - 1e-9:
            raise InputError(f"{name}: {do}: at_s = {event.at_s:g} is in the past; it is now {self.time_s:g} s")
        simulation.schedule(simulation.index[name], event.fields() | {"at_s": max(event.at_s, self.time_s)})

    def _event(self, name: str, control: int, lanes: int, do: str, at_s: Any, values: dict[str, Any]) -> TimedEvent:
        given = {key: value for key, value in values.items() if value is not None}
        with explained(f"{name}: {do}"):
            event = read_event({"do": do, "at_s": self.time_s if at_s is None else at_s} | given)
            check_event(event, control, lanes, "")
        return event

    @property
    def trajectories(self) -> pd.DataFrame:
        """A row per recorded instant and vehicle on the road, with its true and believed state."""
        return self.simulation.history.trajectories()

    @property
    def glances(self) -> pd.DataFrame:
        """The glance log, as `extract_vts` takes it."""
        return self.simulation.glances(Happening.GLANCE)

    @property
    def fixations(self) -> pd.DataFrame:
        """The same, with each of the nine focal points as an area."""
        return self.simulation.glances(Happening.FIXATION)

    @property
    def choices(self) -> pd.DataFrame:
        """A row per stage of the logit, with the cues that it saw. It needs `log_choices=True`."""
        if not self.simulation.world.runs["log_mask"][0] >> Happening.CHOICE & 1:
            raise InputError("choices are kept only by a model made with log_choices=True")
        return self.simulation.history.choices()

    @property
    def events(self) -> pd.DataFrame:
        """Alerts, brake onsets, lane changes and crashes, at their exact times."""
        return self.simulation.history.events()
