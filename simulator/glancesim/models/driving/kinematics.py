"""Motion along the road, and the measures of a threat ahead."""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record

BRAKE_LIGHTS_MPS2 = 0.7  # they come on beyond this deceleration (assumed)


class Ramp(Record):
    """Braking that rises at a constant jerk from its onset to its peak."""

    onset_s: float = math.inf
    jerk_mps3: float
    peak_mps2: float


@rule
def ramp_speed_lost(jerk_mps3: float, peak_mps2: float, from_s: float, until_s: float) -> float:
    """The exact integral of a ramp's deceleration between two times since its onset."""
    return _speed_lost_by(jerk_mps3, peak_mps2, until_s) - _speed_lost_by(jerk_mps3, peak_mps2, from_s)


@rule
def _speed_lost_by(jerk_mps3: float, peak_mps2: float, elapsed_s: float) -> float:
    if elapsed_s <= 0:
        return 0.0
    rise_s = peak_mps2 / jerk_mps3
    return jerk_mps3 * elapsed_s**2 / 2 if elapsed_s < rise_s else peak_mps2 * (elapsed_s - rise_s / 2)


@rule
def travel(speed_mps: float, accel_mps2: float, duration_s: float) -> tuple[float, float]:
    """Distance covered and final speed at a constant acceleration. Vehicles stop; they never reverse."""
    final_mps = speed_mps + accel_mps2 * duration_s
    if final_mps < 0:
        return speed_mps**2 / (-2 * accel_mps2), 0.0
    return (speed_mps + final_mps) / 2 * duration_s, final_mps


@rule
def time_to_contact(gap_m: float, closing_mps: float, closing_mps2: float) -> float:
    """When the gap first closes at a constant relative acceleration; infinite if it never does."""
    discriminant = closing_mps**2 + 2 * closing_mps2 * gap_m
    if discriminant < 0 or closing_mps + math.sqrt(discriminant) <= 0:
        return math.inf
    return 2 * gap_m / (closing_mps + math.sqrt(discriminant))


@rule
def time_to_inverse_tau(
    level: float, gap_m: float, speed_mps: float, lead_speed_mps: float, lead_accel_mps2: float
) -> float:
    """When τ⁻¹ reaches a level, at a constant speed behind a lead that brakes on. At infinity that is contact."""
    tau_s = 1 / level
    closing_mps = speed_mps - lead_speed_mps
    lead_decel = max(-lead_accel_mps2, 0.0)
    spare_m = gap_m - tau_s * closing_mps
    time_s = time_to_contact(spare_m, closing_mps + tau_s * lead_decel, lead_decel) if spare_m > 0 else 0.0
    if lead_decel * time_s > lead_speed_mps:  # the lead has stopped by then
        return (gap_m + lead_speed_mps**2 / (2 * lead_decel)) / speed_mps - tau_s
    return time_s


@rule
def required_decel(gap_m: float, speed_mps: float, lead_speed_mps: float, lead_accel_mps2: float) -> float:
    """The least constant deceleration that avoids contact, if the lead keeps its own until it stops."""
    closing_mps = speed_mps - lead_speed_mps
    lead_decel = max(-lead_accel_mps2, 0.0)
    gap_m = max(gap_m, 1e-9)
    if closing_mps > 0 and 2 * gap_m * lead_decel <= closing_mps * lead_speed_mps:
        return lead_decel + closing_mps**2 / (2 * gap_m)  # speeds match before the lead stops
    if lead_decel > 0 and gap_m < math.inf:
        return speed_mps**2 * lead_decel / (2 * gap_m * lead_decel + lead_speed_mps**2)
    return 0.0


@rule
def time_to_brake(
    decel_mps2: float, gap_m: float, speed_mps: float, lead_speed_mps: float, lead_accel_mps2: float
) -> float:
    """How long the speed can be held before the required deceleration reaches a level; negative once it is past."""
    closing_mps = speed_mps - lead_speed_mps
    lead_decel = max(-lead_accel_mps2, 0.0)
    spare_mps2 = decel_mps2 - lead_decel
    if lead_decel == 0:
        return gap_m / closing_mps - closing_mps / (2 * decel_mps2) if closing_mps > 0 else math.inf
    if speed_mps <= 0:
        return math.inf
    if spare_mps2 > 0:
        closing_then_mps = math.sqrt((2 * lead_decel * max(gap_m, 0.0) + closing_mps**2) * spare_mps2 / decel_mps2)
        wait_s = (closing_then_mps - closing_mps) / lead_decel
        if lead_decel * (wait_s + closing_then_mps / spare_mps2) <= lead_speed_mps:  # speeds match before it stops
            return wait_s
    return (gap_m + lead_speed_mps**2 / (2 * lead_decel) - speed_mps**2 / (2 * decel_mps2)) / speed_mps


@rule
def requires_more_than(
    decel_mps2: float, gap_m: float, speed_mps: float, lead_speed_mps: float, lead_accel_mps2: float
) -> bool:
    """Whether the required deceleration exceeds a level. A cheap upper bound settles it in quiet driving."""
    spare_mps2 = decel_mps2 - max(-lead_accel_mps2, 0.0)
    if (speed_mps - lead_speed_mps) ** 2 < 2 * gap_m * spare_mps2 and spare_mps2 > 0:
        return False
    return required_decel(gap_m, speed_mps, lead_speed_mps, lead_accel_mps2) > decel_mps2


@rule
def threat_is_over(gap_m: float, speed_mps: float, lead_speed_mps: float, lead_accel_mps2: float) -> bool:
    """Whether contact is over 10 s away and 0.5 m/s² would avoid it (both assumed)."""
    far = gap_m > 10 * (speed_mps - lead_speed_mps)
    return far and not requires_more_than(0.5, gap_m, speed_mps, lead_speed_mps, lead_accel_mps2)


@rule
def crossing_share(before: float, after: float, level: float) -> float:
    """How far through an interval a rising measure reaches a level; infinite if it does not.

    Measures of threat grow like 1/gap, so it is their reciprocals that are interpolated.
    """
    if before >= level:
        return 0.0
    if after < level:
        return math.inf
    before = max(before, 0.0)
    return (1 - before / level) / (1 - before / after)
