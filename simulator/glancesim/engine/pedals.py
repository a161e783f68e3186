"""What the naturalistic driver's feet do, a delay after it took in the road."""

import math

from glancesim.compiled.jit import rule
from glancesim.engine.state import Mind, Vehicle, World
from glancesim.models.driving.following import free_road
from glancesim.models.responses.naturalistic import TICK_S, braking_after, delayed, draw_threshold
from glancesim.models.responses.response import calm_down

_STANDING_MPS = 0.1


@rule
def is_tick(mind: Mind, time_s: float) -> bool:
    return time_s > mind.feet.ticks * TICK_S - 1e-9


@rule
def work_pedals(world: World, vehicle: Vehicle) -> None:
    """Set the acceleration until the next tick."""
    mind = vehicle.mind
    feet = mind.feet
    if _lets_go(mind):
        _release(mind)
    if mind.response.due_s < (feet.ticks + 1) * TICK_S:
        _brake(world.vehicles[world.runs[0].subject], mind)
    elif vehicle.commanded or mind.is_cruising:
        feet.accel_mps2 = 0.0
    else:
        feet.accel_mps2 = _routine(vehicle)
    mind.ramp.peak_mps2 = -feet.accel_mps2


@rule
def _routine(vehicle: Vehicle) -> float:
    """IDM+ (Schakel, van Arem & Netten 2010): the lesser of the two terms, so the headway kept is the one wanted."""
    mind = vehicle.mind
    model = mind.response.naturalistic
    follow_mps2 = delayed(mind.feet.follows, mind.feet.slot, model.delay_s)
    free_mps2 = max(free_road(mind.following, vehicle.speed_mps, mind.desired_mps), -model.touch_mps2)
    return min(follow_mps2, free_mps2, mind.max_accel_mps2)


@rule
def _brake(subject: Vehicle, mind: Mind) -> None:
    feet, model, limits = mind.feet, mind.response.naturalistic, mind.braking
    need_mps2, before_mps2 = delayed(feet.needs, feet.slot, model.delay_s), -feet.accel_mps2
    decel_mps2 = braking_after(before_mps2, need_mps2, model.reserve_mps2, model.pedal_share, limits.decel_mps2)
    if not math.isnan(limits.jerk_mps3):
        decel_mps2 = min(decel_mps2, before_mps2 + limits.jerk_mps3 * TICK_S)
    feet.accel_mps2 = -decel_mps2
    if decel_mps2 > mind.following.max_decel_mps2 and not feet.brakes_hard:
        feet.brakes_hard = True
        subject.outcome.traffic.all_emergency_brakings += 1


@rule
def _lets_go(mind: Mind) -> bool:
    """The foot comes off the brake once the driver has seen that coasting will do. A stop is seen through."""
    feet, model = mind.feet, mind.response.naturalistic
    if mind.ramp.onset_s == math.inf or not feet.saw_road:
        return False
    enough_mps2 = model.coast_mps2 if mind.sight.lead_speed_mps > _STANDING_MPS else 0.0
    return max(feet.need_mps2, delayed(feet.needs, feet.slot, model.delay_s)) <= enough_mps2


@rule
def _release(mind: Mind) -> None:
    calm_down(mind.response)
    mind.ramp.onset_s = math.inf
    mind.feet.brakes_hard = False
    draw_threshold(mind.feet, mind.response.evidence.stream)
