"""The driver's own rules, run along recorded ticks."""

import math

from glancesim.compiled.jit import entry_point
from glancesim.compiled.records import Array, Floats
from glancesim.models.driving.kinematics import time_to_brake
from glancesim.models.responses.naturalistic.equations import (
    NaturalisticFields,
    braking_after,
    delayed,
    need,
    pedal_share,
    seen_accel,
    urge,
)


@entry_point
def needs_along(models: Array, limit_mps2: float, states: Floats, needs: Floats, times_to_brake: Floats) -> None:
    """`states` has each tick's gap, speed, lead speed and lead acceleration."""
    model: NaturalisticFields = models[0]
    for tick in range(len(states)):
        gap_m, speed_mps, lead_mps, lead_accel_mps2 = states[tick]
        is_seen, accel_mps2 = seen_accel(model, limit_mps2, gap_m, speed_mps - lead_mps, lead_accel_mps2)
        needs[tick] = need(model, gap_m, speed_mps, lead_mps, accel_mps2) if is_seen else 0.0
        times_to_brake[tick] = (
            time_to_brake(limit_mps2, gap_m, speed_mps, lead_mps, accel_mps2) if is_seen else math.inf
        )


@entry_point
def urges_along(models: Array, limit_mps2: float, foresight_s: float, states: Floats, urges: Floats) -> None:
    for tick in range(len(states)):
        gap_m, speed_mps, lead_mps, lead_accel_mps2 = states[tick]
        is_seen, accel_mps2 = seen_accel(models[0], limit_mps2, gap_m, speed_mps - lead_mps, lead_accel_mps2)
        urges[tick] = urge(foresight_s, gap_m, speed_mps - lead_mps, accel_mps2) if is_seen else 0.0


@entry_point
def brake_along(needs: Floats, decels: Floats, spans: Array, settings: tuple[float, ...], out: Floats) -> None:
    """The deceleration at each tick of each press, starting from the recorded one before it."""
    delay_s, reserve_mps2, lag_s, limit_mps2 = settings
    share, place = pedal_share(lag_s), 0
    for press in range(len(spans)):
        first, stop = spans[press]
        decel_mps2 = decels[first - 1]
        for tick in range(first, stop):
            decel_mps2 = braking_after(decel_mps2, delayed(needs, tick - 1, delay_s), reserve_mps2, share, limit_mps2)
            out[place] = decel_mps2
            place += 1
