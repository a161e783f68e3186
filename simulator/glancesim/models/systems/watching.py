"""A monitor over a glance log, through the same calls that the engine makes."""

import math

from glancesim.compiled.jit import entry_point
from glancesim.compiled.records import Array, Floats, Record
from glancesim.compiled.streams import Key, open_stream
from glancesim.models.systems.car import Car
from glancesim.models.systems.monitor import TOLERANCE_S, Camera, inform


class Spell(Record):
    """A time with the gaze in one area. Times count from the start of the recording."""

    recording: int
    from_s: float
    until_s: float
    point: int
    speed_mps: float


class Raised(Record):
    spell: int
    time_s: float


@entry_point
def watch(
    memory: Floats,
    template: Floats,
    cameras: Array,
    cars: Array,
    addresses: tuple[int, int],
    seed: Key,
    spells: Array,
    out: Array,
) -> int:
    """Returns the number of alerts, of which `out` holds as many as fit. `memory` holds the monitor's whole state."""
    camera: Camera = cameras[0]
    car: Car = cars[0]
    count = 0
    for index in range(len(spells)):
        spell: Spell = spells[index]
        if index == 0 or spell.recording != spells[index - 1].recording:
            for slot in range(len(memory)):
                memory[slot] = template[slot]
            open_stream(camera.stream, seed, Key(spell.recording))
        car.time_s, car.focal_point, car.speed_mps, car.alerted = spell.from_s, spell.point, spell.speed_mps, False
        car.hazard_s = math.inf
        while True:
            due_s = inform(camera, addresses[0], addresses[1], car)
            if due_s > spell.until_s:
                break
            if count < len(out):
                raised: Raised = out[count]
                raised.spell, raised.time_s = index, due_s + TOLERANCE_S
            car.time_s, car.alerted = due_s, True
            count += 1
    return count
