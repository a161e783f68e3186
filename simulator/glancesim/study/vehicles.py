"""The named vehicles of a scenario."""

from enum import IntEnum
from typing import Annotated, Any, Literal, Self

from pydantic import PlainValidator, StrictBool, model_validator

from glancesim.engine.scene import Actor
from glancesim.engine.state import Control
from glancesim.models.driver import Driver
from glancesim.models.driving.bodies import BODIES, LONGEST_M
from glancesim.models.systems.system import System
from glancesim.parameters import Parameters, key_error, number
from glancesim.study.events import MAX_LANES, TimedEvent, read_event
from glancesim.study.treatments import Fitted, read_fitted

Equipment = tuple[Driver, tuple[System, ...]]


class Agency(IntEnum):
    """The kinds of control that a study can choose."""

    DRIVER = Control.DRIVER
    PLAIN = Control.PLAIN
    SCRIPTED = Control.SCRIPTED


class Controlled(Parameters):
    """Who drives. `treated` vehicles take each treatment's driver and systems; other drivers are the study's own,
    with the changes in `driver` and the `systems` given here."""

    control: Agency = Agency.DRIVER
    treated: StrictBool = False
    driver: Driver | None = None
    systems: Annotated[Fitted | None, PlainValidator(read_fitted)] = None
    changes_lanes: StrictBool = False

    def unused(self) -> dict[str, str]:
        if self.control == Agency.SCRIPTED:
            return dict.fromkeys(
                ("treated", "driver", "systems", "changes_lanes", "desired_speed_kmh"), "on a scripted vehicle"
            )
        if self.control == Agency.PLAIN:
            return dict.fromkeys(("treated", "systems"), "on a plain traffic agent")
        return (
            dict.fromkeys(("driver", "systems"), "on a treated vehicle, which takes each treatment's")
            if self.treated
            else {}
        )

    def agency(self, treatment: Equipment, untreated: Driver) -> dict[str, Any]:
        """The fields of an `Actor` that say who drives."""
        driver, systems = (
            treatment if self.treated else (self.driver or untreated, self.systems.systems if self.systems else ())
        )
        control = Control(self.control)
        if control == Control.SCRIPTED:
            return {"control": control}
        return {"control": control, "driver": driver, "systems": systems, "changes_lanes": self.changes_lanes}


class Vehicle(Controlled):
    """Placed at `position_m`, or `ahead_of` or `behind` an earlier vehicle by `gap_m` or `headway_s`."""

    type: Literal["car", "truck", "emergency"] = "car"
    length_m: float = number(None, "m", within=(1, LONGEST_M))
    mass_kg: float = number(None, "kg", within=(50, 100_000))
    lane: int = number(1, "", within=(1, MAX_LANES))
    position_m: float = number(0.0, "m", within=(-1e8, 1e8))
    ahead_of: str | None = None
    behind: str | None = None
    gap_m: float = number(None, "m", within=(-LONGEST_M, 1e5))
    headway_s: float = number(None, "s", within=(0.01, 1000))
    speed_kmh: float = number(None, "km/h", within=(0, 400))
    desired_speed_kmh: float = number(None, "km/h", within=(1, 400))
    events: tuple[Annotated[TimedEvent, PlainValidator(read_event)], ...] = ()

    @property
    def anchor(self) -> str | None:
        return self.ahead_of or self.behind

    def unused(self) -> dict[str, str]:
        if self.anchor:
            return super().unused() | {"position_m": "beside ahead_of or behind"}
        return super().unused() | dict.fromkeys(("gap_m", "headway_s"), "without ahead_of or behind")

    def actor(self, name: str, treatment: Equipment, untreated: Driver) -> Actor:
        given = {key: value for key, value in self.stored_values().items() if value is not None}
        keys = ("position_m", "gap_m", "headway_s", "speed_kmh", "desired_speed_kmh")
        start = {key: given[key] for key in keys if key in given} | {"ahead": self.ahead_of is not None}
        body = BODIES[self.type]._asdict() | {key: given[key] for key in ("length_m", "mass_kg") if key in given}
        events = tuple(event.fields() for event in self.events)
        agency = self.agency(treatment, untreated)
        return Actor((name,), start, anchor=self.anchor, lane=self.lane, body=body, events=events, **agency)

    @model_validator(mode="after")
    def _is_placed_once(self) -> Self:
        if self.ahead_of and self.behind:
            raise key_error("behind", "a vehicle is placed by ahead_of or by behind, not both")
        if self.anchor and (self.gap_m is None) == (self.headway_s is None):
            raise key_error("gap_m", "give one of gap_m and headway_s")
        if not self.anchor and self.speed_kmh is None:
            raise key_error("speed_kmh", "is missing; add it")
        return self
