"""A monitor over a glance log, through the same calls that the engine makes."""

from dataclasses import replace

from glancesim.compiled.jit import entry_point
from glancesim.compiled.records import Array, Floats, Record, stored_fields
from glancesim.compiled.streams import Key, open_stream
from glancesim.models.systems.car import Car
from glancesim.models.systems.monitor import TOLERANCE_S, Camera, Monitor, inform

_IN_A_LOG = ("time_s", "off_path", "focal_point", "speed_mps", "alerted", "due_s", "noise")
_NOT_IN_A_LOG = {name: "which a glance log does not hold" for name in stored_fields(Car) if name not in _IN_A_LOG}
OVER_A_LOG = replace(Monitor.interface, hidden=_NOT_IN_A_LOG | dict(Monitor.interface.hidden))


class Dwell(Record):
    """A time with the gaze in one area. Times count from the start of the recording."""

    recording: int
    from_s: float
    until_s: float
    point: int
    speed_mps: float


class Raised(Record):
    dwell: int
    time_s: float


@entry_point
def watch(
    memory: Floats,
    template: Floats,
    cameras: Array,
    cars: Array,
    links: Array,
    seed: Key,
    dwells: Array,
    out: Array,
) -> int:
    """Returns the number of alerts, of which `out` holds as many as fit. `memory` holds the monitor's whole state."""
    camera: Camera = cameras[0]
    car: Car = cars[0]
    count = 0
    for index in range(len(dwells)):
        dwell: Dwell = dwells[index]
        if index == 0 or dwell.recording != dwells[index - 1].recording:
            for slot in range(len(memory)):
                memory[slot] = template[slot]
            open_stream(camera.stream, seed, Key(dwell.recording))
        car.time_s = dwell.from_s
        car.focal_point = dwell.point
        car.speed_mps = dwell.speed_mps
        car.alerted = False
        while True:
            due_s = inform(camera, links[0], car)
            if due_s > dwell.until_s:
                break
            if count < len(out):
                raised: Raised = out[count]
                raised.dwell = index
                raised.time_s = due_s + TOLERANCE_S
            car.time_s = due_s
            car.alerted = True
            count += 1
    return count
