"""Mesa agents, each a window on one vehicle's record."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Any

import mesa
import pandas as pd

from glancesim.errors import InputError
from glancesim.models.driving.belief import NOBODY
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal

if TYPE_CHECKING:
    from glancesim.agents.model import TrafficModel


def _sampled(field: str, doc: str) -> Any:
    return property(lambda agent: agent.model.simulation.sample[field][agent.index].item(), doc=doc)


class VehicleAgent(mesa.Agent):  # type: ignore[misc]
    """A vehicle's true state, and the commands that it takes. Override `step` to act before each step.

    A command takes effect at `at_s`, or by default now. Its numbers are those of the event in a study file.
    """

    model: "TrafficModel"

    lane: int = _sampled("lane", "The lane that its centre is in; 1 is the outer one.")
    lateral_m: float = _sampled("lateral_m", "From the centre of lane 1.")
    position_m: float = _sampled("position_m", "Of the front bumper, along the road.")
    speed_mps: float = _sampled("speed_mps", "Speed, in m/s.")
    accel_mps2: float = _sampled("accel_mps2", "Mean acceleration over the last step.")
    gap_m: float = _sampled("gap_m", "Bumper to bumper; infinite with no vehicle ahead.")
    inverse_tau: float = _sampled("inverse_tau", "Closing speed over gap, in 1/s.")
    crashed: bool = _sampled("crashed", "Whether it has been in a collision.")
    on_road: bool = _sampled("on_road", "False for a cleared wreck, and for traffic left out to make room.")

    def __init__(self, model: "TrafficModel", name: str) -> None:
        super().__init__(model)
        self.name = name

    @property
    def index(self) -> int:
        """Its row in the engine's arrays."""
        return self.model.simulation.index[self.name]

    @property
    def lead(self) -> "VehicleAgent | None":
        """The vehicle ahead."""
        simulation = self.model.simulation
        index = simulation.sample["lead"][self.index]
        return None if index == NOBODY else self.model[simulation.names[index]]

    @property
    def outcome(self) -> dict[str, Any]:
        """What has happened to this vehicle so far, with the names of `runs.parquet`."""
        return self.model.simulation.outcome(self.index)

    def brake(self, decel_mps2: float, to_speed_kmh: float = 0.0, *, at_s: float | None = None) -> None:
        """Slow at a constant rate, by default to a stop."""
        self.model.command(self.name, "brake", at_s, decel_mps2=decel_mps2, to_speed_kmh=to_speed_kmh)

    def accelerate(self, accel_mps2: float, to_speed_kmh: float, *, at_s: float | None = None) -> None:
        """Speed up at a constant rate."""
        self.model.command(self.name, "accelerate", at_s, accel_mps2=accel_mps2, to_speed_kmh=to_speed_kmh)

    def change_lane(
        self,
        lane: int,
        *,
        at_s: float | None = None,
        duration_s: float | None = None,
        look_first_s: float | None = None,
    ) -> None:
        """Move over at once or, after preparing for `look_first_s`, as soon as it seems safe."""
        self.model.command(self.name, "change_lane", at_s, lane=lane, duration_s=duration_s, look_first_s=look_first_s)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"


class DriverAgent(VehicleAgent):
    """A vehicle whose driver looks around, believes and responds."""

    believed_gap_m: float = _sampled("believed_gap_m", "The gap to the lead as extrapolated from the last look.")
    believed_lead_speed_mps: float = _sampled("believed_lead_speed_mps", "The lead's speed at the last look.")
    wanted_lane: int = _sampled("wanted_lane", "The lane that the driver intends to change to, or 0.")
    evidence: float = _sampled("evidence", "How near the driver is to deciding to brake, from 0 to 1.")
    braking: bool = _sampled("braking", "Whether the driver brakes beyond routine following.")

    @property
    def focal_point(self) -> str | None:
        """Where the eyes are; None after a crash."""
        point = self.model.simulation.sample["focal_point"][self.index]
        return Focal(point).name.lower() if point >= 0 else None

    @property
    def off_path(self) -> bool:
        return bool(self.model.simulation.sample["focal_point"][self.index] >= FIRST_OFF_PATH)

    @property
    def beliefs(self) -> pd.DataFrame:
        """The vehicles that the driver has in mind: where and how fast each is believed to be, and truly is."""
        return self.model.simulation.beliefs(self.index)

    def look(self, area: str = "in_vehicle", *, at_s: float | None = None, until_s: float = math.inf) -> None:
        """Hold the eyes on a focal point, or on `phone` or `forward`. An alert or a later look ends it."""
        from_s = self.model.time_s if at_s is None else at_s
        if not (all(isinstance(time_s, Real) for time_s in (from_s, until_s)) and from_s < until_s):
            raise InputError(f"{self.name}: look: at_s and until_s must be numbers, with until_s the later")
        duration_s = until_s - from_s
        self.model.command(self.name, "look", at_s, area=area, duration_s=duration_s)
