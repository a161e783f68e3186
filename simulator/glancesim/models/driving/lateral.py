"""Where a vehicle is across the road. Lane 1 is the outer, slow lane."""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record

LANE_WIDTH_M = 3.5


class Lateral(Record):
    lane: int = 1  # the lane that it keeps, or is moving to
    changing: bool
    may_turn_back: bool
    offset_m: float  # of its centre; lane n's centre is at n lane widths
    width_m: float
    origin_lane: int
    from_m: float
    started_s: float
    duration_s: float


@rule
def steer_to(lateral: Lateral, lane: int, time_s: float, duration_s: float) -> None:
    lateral.origin_lane = lateral.lane
    lateral.lane = lane
    lateral.changing = True
    lateral.may_turn_back = False
    lateral.from_m = lateral.offset_m
    lateral.started_s = time_s
    lateral.duration_s = duration_s


@rule
def progress(lateral: Lateral, time_s: float) -> float:
    return min(max(time_s - lateral.started_s, 0.0) / lateral.duration_s, 1.0)


@rule
def offset_at(lateral: Lateral, time_s: float) -> float:
    """A change follows half a cosine wave to the centre of the new lane."""
    if not lateral.changing:
        return lateral.offset_m
    share = (1 - math.cos(math.pi * progress(lateral, time_s))) / 2
    return lateral.from_m + (lateral.lane * LANE_WIDTH_M - lateral.from_m) * share


@rule
def lateral_speed(lateral: Lateral, time_s: float) -> float:
    if not lateral.changing:
        return 0.0
    across_m = lateral.lane * LANE_WIDTH_M - lateral.from_m
    return across_m * math.pi / (2 * lateral.duration_s) * math.sin(math.pi * progress(lateral, time_s))


@rule
def centre_lane(lateral: Lateral) -> int:
    return int(lateral.offset_m / LANE_WIDTH_M + 0.5)


@rule
def drift(lateral: Lateral, time_s: float) -> None:
    lateral.offset_m = offset_at(lateral, time_s)
    lateral.changing = progress(lateral, time_s) < 1


@rule
def occupied_lanes(lateral: Lateral) -> int:
    """The lanes that the body reaches into, as bits."""
    outer = int((lateral.offset_m - lateral.width_m / 2) / LANE_WIDTH_M + 0.5)
    inner = int((lateral.offset_m + lateral.width_m / 2) / LANE_WIDTH_M + 0.5)
    return 1 << outer | 1 << inner


@rule
def in_line(one: Lateral, other: Lateral, time_s: float) -> bool:
    """Whether two bodies overlap across the road."""
    return abs(offset_at(one, time_s) - offset_at(other, time_s)) < (one.width_m + other.width_m) / 2
