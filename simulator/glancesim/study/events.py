"""Events: the lines of a vehicle's script, in a study file or a Python script alike."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import field_validator, model_validator

from glancesim.engine.scene import Actor
from glancesim.engine.state import ANY_AREA, Action, Condition, Control, Event, Trigger
from glancesim.errors import suggestion
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.parameters import Parameters, key_error, member, number

MAX_LANES = 8
_TIME_S = (0.0, 1e7)
_OTHER_NAMES = {"phone": Focal.IN_VEHICLE, "forward": Focal.LANE_PERCEPTION}


class When(Parameters):
    """A condition on a `vehicle`, by default the subject. The event starts `after_s` after it is first met.

    A gap or a time to collision is from that vehicle to the event's own, in any lanes; if they are one, to its lead.
    """

    gap_m: float = number(None, "m", within=(0, 1e5))
    ttc_s: float = number(None, "s", within=(0.01, 1000))
    looks_away: Literal[True] | None = None
    looks_at: Focal | None = None
    vehicle: str | None = None
    after_s: float = number(0.0, "s", within=(0, 100))

    @property
    def is_a_glance(self) -> bool:
        return self.gap_m is None and self.ttc_s is None

    def trigger(self, event: Event) -> Trigger:
        own = self.clipped()
        if own.is_a_glance:
            condition, level = Condition.GLANCE, ANY_AREA if own.looks_at is None else float(own.looks_at)
        elif own.ttc_s is None:
            condition, level = Condition.GAP, own.gap_m
        else:
            condition, level = Condition.TIME_TO_COLLISION, own.ttc_s
        return Trigger(event=event, condition=condition, level=level, after_s=own.after_s, watches=own.vehicle)

    @field_validator("looks_at", mode="plain")
    @classmethod
    def _read_area(cls, written: Any) -> Any:
        if (area := _area(written)) < FIRST_OFF_PATH:
            raise ValueError("that area is on-path; choose from: mirror, roadside, in_vehicle, phone")
        return area

    @model_validator(mode="after")
    def _has_one_condition(self) -> Self:
        if sum(value is not None for value in (self.gap_m, self.ttc_s, self.looks_away, self.looks_at)) != 1:
            raise ValueError("give one of gap_m, ttc_s, looks_away and looks_at")
        return self


class TimedEvent(Parameters):
    """It starts at `at_s`; or, with `when`, as soon from then on as that condition is met."""

    action: ClassVar[Action]

    do: str
    at_s: float = number(..., "s", within=_TIME_S)
    when: When | None = None

    def line(self) -> Event | Trigger:
        """For the engine's script."""
        event = Event(action=self.action, **self.stored_values())
        return self.when.trigger(event) if self.when else event


class Brake(TimedEvent):
    action = Action.CHANGE_SPEED

    decel_mps2: float = number(..., "m/s²", within=(0.01, 20))
    to_speed_kmh: float = number(0.0, "km/h", within=(0, 400))


class Accelerate(TimedEvent):
    action = Action.CHANGE_SPEED

    accel_mps2: float = number(..., "m/s²", within=(0.01, 20))
    to_speed_kmh: float = number(..., "km/h", within=(0, 400))


class Look(TimedEvent):
    action = Action.LOOK

    area: Focal = Focal.IN_VEHICLE
    duration_s: float = number(..., "s", within=(0.01, math.inf))

    @field_validator("area", mode="plain")
    @classmethod
    def _read_area(cls, written: Any) -> Any:
        return _area(written)


class ChangeLane(TimedEvent):
    """With `look_first_s`, the driver prepares for that long, and then goes as soon as it believes it safe."""

    action = Action.CHANGE_LANE

    lane: int = number(..., "", within=(1, MAX_LANES))
    duration_s: float = number(4.0, "s", within=(0.5, 60))
    look_first_s: float = number(None, "s", within=(0, 600))


EVENTS: dict[str, type[TimedEvent]] = {
    "brake": Brake,
    "accelerate": Accelerate,
    "look": Look,
    "change_lane": ChangeLane,
}


def read_event(table: Any) -> TimedEvent:
    if not isinstance(table, dict) or "do" not in table:
        raise ValueError('expected a table such as { do = "brake", at_s = 5, decel_mps2 = 6 }')
    if str(table["do"]) not in EVENTS:
        raise key_error("do", f"unknown event {table['do']!r:.40}; {suggestion(str(table['do']), EVENTS)}")
    return EVENTS[table["do"]].model_validate({"at_s": 0.0} | table if "when" in table else table)


def _area(written: Any) -> Focal:
    return Focal(member(Focal, _OTHER_NAMES.get(str(written).lower(), written)))


def check_event(event: TimedEvent, control: int, lanes: int, key: str) -> None:
    """Raise unless a vehicle under this control can carry the event out. `key` leads the message's own."""
    if isinstance(event, Look) and control > Control.CONFLICT:
        raise key_error(f"{key}do", 'only a vehicle with control = "driver" can look')
    if isinstance(event, ChangeLane):
        check_lane(event.lane, lanes, f"{key}lane")
        if event.look_first_s is not None and control == Control.SCRIPTED:
            raise key_error(f"{key}look_first_s", "has no effect on a scripted vehicle; remove it")


def check_condition(when: When, subject: str, cast: Mapping[str, Actor], key: str) -> None:
    """Raise unless the condition can be met."""
    name = when.vehicle or subject
    if name not in cast:
        raise key_error(f"{key}when.vehicle", f"no vehicle '{name}'; {suggestion(name, list(cast)[:50])}")
    if when.is_a_glance and not cast[name].attending:
        raise key_error(f"{key}when.vehicle", f"'{name}' has no driver who could look away; name one that has")


def check_lane(lane: int, lanes: int, key: str) -> None:
    if lane > lanes:
        raise key_error(key, f"there is no lane {lane}; this road has lanes 1 (outer) to {lanes}")
