"""Timed events: the lines of a vehicle's script, in a study file or a Python script alike."""

import math
from typing import Any, ClassVar

from glancesim.engine.state import Action, Control
from glancesim.errors import suggestion
from glancesim.models.glances.logit import Focal
from glancesim.parameters import Parameters, key_error, number

MAX_LANES = 8
_TIME_S = (0.0, 1e7)
_OTHER_NAMES = {"phone": Focal.IN_VEHICLE, "forward": Focal.LANE_PERCEPTION}


class TimedEvent(Parameters):
    action: ClassVar[Action]

    do: str
    at_s: float = number(..., "s", within=_TIME_S)

    def fields(self) -> dict[str, Any]:
        """The values for the engine's record."""
        return self.stored_values() | {"action": self.action}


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
    if str(table.get("area")).lower() in _OTHER_NAMES:
        table = table | {"area": _OTHER_NAMES[table["area"].lower()]}
    return EVENTS[table["do"]].model_validate(table)


def check_event(event: TimedEvent, control: int, lanes: int, key: str) -> None:
    """Raise unless a vehicle under this control can carry the event out. `key` leads the message's own."""
    if isinstance(event, Look) and control > Control.CONFLICT:
        raise key_error(f"{key}do", 'only a vehicle with control = "driver" can look')
    if isinstance(event, ChangeLane):
        check_lane(event.lane, lanes, f"{key}lane")
        if event.look_first_s is not None and control == Control.SCRIPTED:
            raise key_error(f"{key}look_first_s", "has no effect on a scripted vehicle; remove it")


def check_lane(lane: int, lanes: int, key: str) -> None:
    if lane > lanes:
        raise key_error(key, f"there is no lane {lane}; this road has lanes 1 (outer) to {lanes}")
