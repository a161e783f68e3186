"""The types of vehicle. Every figure is assumed."""

import math
from typing import NamedTuple


class Body(NamedTuple):
    length_m: float
    width_m: float
    mass_kg: float
    is_complex: bool  # it stands out from other traffic, in Wong's sense
    max_accel_mps2: float = math.inf


BODIES = {
    "car": Body(4.5, 1.8, 1500.0, False),
    "truck": Body(12.0, 2.5, 15_000.0, True, 0.7),
    "emergency": Body(6.0, 2.1, 3500.0, True),
}
LONGEST_M = 30.0
