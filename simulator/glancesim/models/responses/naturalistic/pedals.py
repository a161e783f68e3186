"""What the naturalistic driver's feet do, a delay after it took in the road."""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.streams import uniform
from glancesim.models.driving.following import free_road
from glancesim.models.mind import TICK_S, Mind, let_go
from glancesim.models.responses.naturalistic.equations import NaturalisticFields, braking_after, delayed, pedal_share

_STANDING_MPS = 0.1


@rule
def move_feet(model: NaturalisticFields, mind: Mind) -> None:
    """Set the acceleration until the next tick."""
    pedals = mind.pedals
    if pedals.ticks == 0:
        model.pedal_share = pedal_share(model.lag_s)
        _draw_threshold(model, mind)
    if _has_braked_enough(model, mind):
        let_go(mind)
        _draw_threshold(model, mind)
    mind.decel_mps2 = math.nan
    if mind.due_s < (pedals.ticks + 1) * TICK_S:
        mind.decel_mps2 = _braking(model, mind)
        pedals.accel_mps2 = -mind.decel_mps2
    elif pedals.is_relieved:
        pedals.accel_mps2 = 0.0
    else:
        pedals.accel_mps2 = _routine(model, mind)


@rule
def _routine(model: NaturalisticFields, mind: Mind) -> float:
    """IDM+ (Schakel, van Arem & Netten 2010): the lesser of the two terms, so the headway kept is the one wanted."""
    follow_mps2 = delayed(model.follows_mps2, model.slot, model.delay_s)
    free_mps2 = max(free_road(mind.following, mind.speed_mps, mind.desired_mps), -model.touch_mps2)
    return min(follow_mps2, free_mps2, mind.max_accel_mps2)


@rule
def _braking(model: NaturalisticFields, mind: Mind) -> float:
    limits, before_mps2 = mind.braking, -mind.pedals.accel_mps2
    need_mps2 = delayed(model.needs, model.slot, model.delay_s)
    decel_mps2 = braking_after(before_mps2, need_mps2, model.reserve_mps2, model.pedal_share, limits.decel_mps2)
    return decel_mps2 if math.isnan(limits.jerk_mps3) else min(decel_mps2, before_mps2 + limits.jerk_mps3 * TICK_S)


@rule
def _has_braked_enough(model: NaturalisticFields, mind: Mind) -> bool:
    """The foot comes off the brake once the driver has seen that coasting will do. A stop is seen through."""
    if mind.ramp.onset_s == math.inf or not mind.pedals.saw_road:
        return False
    enough_mps2 = model.coast_mps2 if mind.lead_speed_mps > _STANDING_MPS else 0.0
    return max(model.need_mps2, delayed(model.needs, model.slot, model.delay_s)) <= enough_mps2


@rule
def _draw_threshold(model: NaturalisticFields, mind: Mind) -> None:
    model.threshold = -math.log(uniform(mind.noise))
