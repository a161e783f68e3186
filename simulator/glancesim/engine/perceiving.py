"""What the naturalistic driver takes in at each tick, as its gaze allows."""

import math

from glancesim.compiled.jit import rule
from glancesim.engine.routine import is_merging, watch_lead
from glancesim.engine.state import Mind, Run, Vehicle, World
from glancesim.models.driving.belief import believed_gap
from glancesim.models.driving.following import interaction
from glancesim.models.driving.kinematics import threat_is_over
from glancesim.models.glances.clock import hold_eyes, release_eyes
from glancesim.models.responses.looming import THREAT_INVERSE_TAU, optics
from glancesim.models.responses.naturalistic import TICK_S, need, press_rate, remember, seen_accel


@rule
def take_in_road(world: World, vehicle: Vehicle, off_path: bool) -> None:
    run: Run = world.runs[0]
    mind = vehicle.mind
    feet = mind.feet
    feet.saw_road = not off_path
    if not mind.response.responsive and run.time_s >= run.hazard_s - 1e-9:
        feet.need_mps2 = feet.press_rate = feet.follow_mps2 = 0.0
    elif off_path:
        _go_by_last_look(vehicle, run.time_s)
        _glimpse(vehicle)
    else:
        watch_lead(world, vehicle, run.time_s)
        _look_at_lead(world, vehicle)
        _direct_eyes(world, vehicle)
    if feet.press_rate > 0 and mind.ramp.onset_s == math.inf:
        _gather_evidence(mind)
    remember(feet)


@rule
def _look_at_lead(world: World, vehicle: Vehicle) -> None:
    mind, feet, sight = vehicle.mind, vehicle.mind.feet, vehicle.mind.sight
    feet.need_mps2, feet.press_rate, feet.follow_mps2 = 0.0, 0.0, math.inf
    _appraise(vehicle, sight.gap_m, sight.lead_speed_mps, sight.lead_accel_mps2)
    if is_merging(world, vehicle):
        gap_m = believed_gap(mind.merging, vehicle.odometer_m, world.runs[0].time_s)
        _appraise(vehicle, gap_m, mind.merging.speed_mps, 0.0)


@rule
def _appraise(vehicle: Vehicle, gap_m: float, lead_mps: float, lead_accel_mps2: float) -> None:
    """Heed one more vehicle ahead."""
    mind, speed_mps = vehicle.mind, vehicle.speed_mps
    feet, model, limit_mps2 = mind.feet, mind.response.naturalistic, mind.braking.decel_mps2
    feet.follow_mps2 = min(feet.follow_mps2, _following(vehicle, gap_m, lead_mps))
    is_seen, accel_mps2 = seen_accel(model, limit_mps2, gap_m, speed_mps - lead_mps, lead_accel_mps2)
    if not is_seen:
        return
    need_mps2 = need(model, gap_m, speed_mps, lead_mps, accel_mps2)
    feet.need_mps2 = max(feet.need_mps2, need_mps2)
    if accel_mps2 < 0:
        feet.follow_mps2 = min(feet.follow_mps2, -min(need_mps2, model.touch_mps2))
    if mind.ramp.onset_s == math.inf and need_mps2 > mind.trusted_mps2:
        feet.press_rate = max(feet.press_rate, press_rate(model, limit_mps2, gap_m, speed_mps, lead_mps, accel_mps2))


@rule
def _following(vehicle: Vehicle, gap_m: float, lead_mps: float) -> float:
    """For the gap and the speed as they will be when the feet act (Treiber, Kesting & Helbing 2006)."""
    following, model = vehicle.mind.following, vehicle.mind.response.naturalistic
    gap_m -= (vehicle.speed_mps - lead_mps) * model.delay_s
    speed_mps = max(vehicle.speed_mps + vehicle.accel_mps2 * model.delay_s, 0.0)
    return max(following.accel_mps2 - interaction(following, speed_mps, gap_m, lead_mps), -model.touch_mps2)


@rule
def _go_by_last_look(vehicle: Vehicle, time_s: float) -> None:
    """The need stays as it was seen. A driver who starts with the eyes away expects a lead that keeps pace."""
    feet, lead = vehicle.mind.feet, vehicle.mind.lead
    if feet.ticks == 0:
        lead.speed_mps = vehicle.speed_mps
    believed_mps2 = _following(vehicle, believed_gap(lead, vehicle.odometer_m, time_s), lead.speed_mps)
    feet.follow_mps2 = min(feet.follow_mps2, believed_mps2)


@rule
def _glimpse(vehicle: Vehicle) -> None:
    """Looming that is strong enough for the corner of the eye ends a glance, unless a script holds it."""
    mind = vehicle.mind
    theta_dot = optics(mind.sight.gap_m, vehicle.speed_mps - mind.sight.lead_speed_mps)[1]
    if theta_dot >= mind.response.naturalistic.glimpse_radps and not mind.gaze.is_scripted:
        next_tick_s = (mind.feet.ticks + 1) * TICK_S
        hold_eyes(mind.gaze.clock, next_tick_s, next_tick_s + mind.warning.eyes_back_s)


@rule
def _direct_eyes(world: World, vehicle: Vehicle) -> None:
    """A threat holds the eyes on the road from the next tick, which no step has reached yet."""
    mind = vehicle.mind
    sight, clock, next_tick_s = mind.sight, mind.gaze.clock, (mind.feet.ticks + 1) * TICK_S
    is_held = clock.held_from_s <= world.runs[0].time_s and not clock.off_path
    brakes_in_earnest = mind.ramp.onset_s < math.inf and mind.feet.need_mps2 >= mind.following.decel_mps2
    if sight.inverse_tau >= THREAT_INVERSE_TAU or brakes_in_earnest:
        hold_eyes(clock, next_tick_s, math.inf)
    elif is_held and threat_is_over(sight.gap_m, vehicle.speed_mps, sight.lead_speed_mps, sight.lead_accel_mps2):
        release_eyes(clock, world.durations, next_tick_s)


@rule
def _gather_evidence(mind: Mind) -> None:
    feet, response = mind.feet, mind.response
    missing, gained = 1 - response.evidence.level, feet.press_rate * TICK_S / feet.threshold
    if gained >= missing > 0:
        decided_s = (feet.ticks + missing / gained) * TICK_S
        response.due_s = min(response.due_s, decided_s + response.naturalistic.delay_s)
    response.evidence.level = min(response.evidence.level + gained, 1.0)
