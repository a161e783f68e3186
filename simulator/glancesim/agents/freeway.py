"""A Mesa model that a script builds up, vehicle by vehicle."""

from collections.abc import Mapping, Sequence
from typing import Any

from glancesim.agents.model import TrafficModel
from glancesim.agents.vehicles import VehicleAgent
from glancesim.engine.stepping import Simulation
from glancesim.errors import InputError
from glancesim.models.systems.system import System
from glancesim.parameters import explained
from glancesim.study.loading import load_study, with_built_in
from glancesim.study.overrides import Table, merge
from glancesim.study.road import ENDLESS_S
from glancesim.study.schema import Study
from glancesim.study.vehicles import Vehicle


class Freeway(TrafficModel):
    """An empty road. Add vehicles, give them commands, and then step or run.

    Args:
        lanes: lane 1 is the outer one.
        seed: with `run`, it fixes every draw.
        driver: the `[driver]` table of a study.
        road: other keys of the `[road]` table, such as `ring_m` and `signs_m`.

    The other arguments are those of `TrafficModel` and of a study.
    """

    def __init__(
        self,
        lanes: int = 2,
        *,
        seed: int = 1,
        run: int = 0,
        step_s: float = 0.05,
        driver: Mapping[str, Any] | None = None,
        systems: Sequence[type[System]] = (),
        record_every_s: float | None = None,
        log_choices: bool = False,
        **road: Any,
    ) -> None:
        self._table: Table = {"seed": seed, "step_s": step_s, "driver": dict(driver or {}), "vehicles": {}}
        self._table["road"] = {"lanes": lanes, "duration_s": ENDLESS_S} | road
        self._systems, self._options = systems, (run, record_every_s, log_choices)
        self._empty = self._study({"vehicles": {"any": {"speed_kmh": 0}}, "road": {"subject": "any"}})
        self._built: Simulation | None = None
        self._vehicles: dict[str, Vehicle] = {}
        self._traffic_commands: list[tuple[str, str, float | None, dict[str, Any]]] = []
        self._set_up(self._empty.seed)

    def add_vehicle(self, name: str, *, agent_class: type[VehicleAgent] | None = None, **keys: Any) -> Any:
        """Place a vehicle, with the keys of a study's `[vehicles.NAME]`, and return its agent."""
        self._reopen("vehicles")
        with explained(f"vehicle '{name}'"):
            table = merge({"driver": self._empty.driver.as_table()}, keys) if "driver" in keys else keys
            vehicle = Vehicle.model_validate(table, context={"systems": with_built_in(self._systems)})
            self._empty.road.check_vehicle(name, vehicle, self._by_name.keys(), "")
        self._table["vehicles"][name], self._vehicles[name] = keys, vehicle
        return self._add_agent(name, vehicle.control, agent_class)

    def add_traffic(self, density_per_km: float, *, agent_class: type[VehicleAgent] | None = None, **keys: Any) -> None:
        """Fill the road, with the keys of a study's `[traffic]`."""
        self._reopen("traffic")
        if "traffic" in self._table:
            raise InputError("this road has its traffic already; add_traffic can be called once")
        traffic = {"traffic": {"density_per_km": density_per_km} | keys}
        study = self._study(traffic)
        self._table |= traffic
        for name, actor in study.scene(study.treatment(None)).cast.items():
            if name not in self._by_name:
                self._add_agent(name, actor.control, agent_class)

    def as_study(self, duration_s: float, **keys: Any) -> Study:
        """This scenario as a study, for `glancesim.run`. `keys` are more of its tables, such as `treatments`.

        It holds the commands that named vehicles were given before the first step, but no Python hooks.
        """
        return self._study(merge({"road": {"duration_s": duration_s}}, keys))

    def run(self, until_s: float = ENDLESS_S) -> None:
        """Step until this time."""
        if min(until_s, self._empty.road.duration_s) >= ENDLESS_S:
            raise InputError("say how long to run, as in run(10), or give the Freeway a duration_s")
        super().run(until_s)

    @property
    def time_s(self) -> float:
        return self._built.time_s if self._built else 0.0

    @property
    def simulation(self) -> Simulation:
        if self._built is None:
            self._built = Simulation(self._study({}), None, *self._options)
            for name, do, at_s, values in self._traffic_commands:
                super().command(name, do, at_s, **values)
        return self._built

    def command(self, name: str, do: str, at_s: float | None = None, **values: Any) -> None:
        if self.time_s > 0 or name not in self._vehicles:
            super().command(name, do, at_s, **values)
            if self.time_s == 0:
                self._traffic_commands.append((name, do, at_s, values))
            return
        event = self._event(name, self._vehicles[name].control, self._empty.road.lanes, do, at_s, values)
        vehicle, self._built = self._table["vehicles"][name], None
        vehicle["events"] = [*vehicle.get("events", ()), event.as_table()]

    def _reopen(self, what: str) -> None:
        if self.time_s > 0:
            raise InputError(f"{what} can be added only before the first step")
        self._built = None

    def _study(self, changes: Table) -> Study:
        return load_study(merge(self._table, changes), systems=self._systems)
