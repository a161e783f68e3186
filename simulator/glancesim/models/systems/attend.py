"""AttenD: a buffer of attention that looking away drains."""

import math

from glancesim.models.glances.logit import Focal
from glancesim.models.systems.car import Car
from glancesim.models.systems.monitor import TOLERANCE_S, Monitor
from glancesim.parameters import memory, number

_SOURCE = "Kircher & Ahlström's AttenD (secondary)"


class Attend(Monitor):
    """The buffer drains and refills at 1 s/s, and an alert sounds when it is empty."""

    senses_objects = False

    buffer_s: float = number(2.0, "s", _SOURCE, within=(0.1, 60))
    refill_delay_s: float = number(0.1, "s", _SOURCE, within=(0, 60))
    mirror_grace_s: float = number(1.0, "s", _SOURCE, within=(0, 60))

    away: bool = memory(False)
    used_s: float = memory(0.0)
    moves_from_s: float = memory(-math.inf)  # when the buffer starts to drain or to refill

    def step(self, car: Car) -> None:
        moved_s = max(car.time_s - self.moves_from_s, 0.0)
        self.used_s = max(self.used_s + (moved_s if self.away else -moved_s), 0.0)
        if car.alerted:
            self.used_s = 0.0
            self.moves_from_s = car.time_s + TOLERANCE_S
        elif car.off_path:
            self.moves_from_s = car.time_s + (self.mirror_grace_s if car.focal_point == Focal.MIRROR else 0.0)
        else:
            self.moves_from_s = car.time_s + self.refill_delay_s if self.away else max(self.moves_from_s, car.time_s)
        self.away = car.off_path
        if self.away:
            car.due_s = self.moves_from_s + self.buffer_s - self.used_s
