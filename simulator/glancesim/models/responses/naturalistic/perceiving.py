"""What the naturalistic driver takes in at each tick, as its gaze allows."""

import math

from glancesim.compiled.jit import rule
from glancesim.models.driving.belief import believed_gap
from glancesim.models.driving.following import interaction
from glancesim.models.driving.kinematics import threat_is_over
from glancesim.models.glances.clock import hold_eyes
from glancesim.models.mind import TICK_S, Mind
from glancesim.models.responses.looming import THREAT_INVERSE_TAU, optics
from glancesim.models.responses.naturalistic.equations import NaturalisticFields, need, press_rate, remember, seen_accel


@rule
def take_in_road(model: NaturalisticFields, mind: Mind) -> None:
    if mind.pedals.is_absent:
        model.need_mps2 = model.press_rate = model.follow_mps2 = 0.0
    elif mind.off_path:
        _go_by_last_look(model, mind)
        _glimpse(model, mind)
    else:
        _look_at_lead(model, mind)
        _direct_eyes(model, mind)
    if model.press_rate > 0 and mind.ramp.onset_s == math.inf:
        _gather_evidence(model, mind)
    remember(model)


@rule
def _look_at_lead(model: NaturalisticFields, mind: Mind) -> None:
    model.need_mps2 = model.press_rate = 0.0
    model.follow_mps2 = math.inf
    _appraise(model, mind, mind.gap_m, mind.lead_speed_mps, mind.lead_accel_mps2)
    if mind.merging.lane:
        gap_m = believed_gap(mind.merging, mind.pedals.odometer_m, mind.time_s)
        _appraise(model, mind, gap_m, mind.merging.speed_mps, 0.0)


@rule
def _appraise(model: NaturalisticFields, mind: Mind, gap_m: float, lead_mps: float, lead_accel_mps2: float) -> None:
    """Heed one more vehicle ahead."""
    speed_mps, limit_mps2 = mind.speed_mps, mind.braking.decel_mps2
    model.follow_mps2 = min(model.follow_mps2, _following(model, mind, gap_m, lead_mps))
    is_seen, accel_mps2 = seen_accel(model, limit_mps2, gap_m, speed_mps - lead_mps, lead_accel_mps2)
    if not is_seen:
        return
    need_mps2 = need(model, gap_m, speed_mps, lead_mps, accel_mps2)
    model.need_mps2 = max(model.need_mps2, need_mps2)
    if accel_mps2 < 0:
        model.follow_mps2 = min(model.follow_mps2, -min(need_mps2, model.touch_mps2))
    if mind.ramp.onset_s == math.inf and need_mps2 > mind.trusted_mps2:
        model.press_rate = max(model.press_rate, press_rate(model, limit_mps2, gap_m, speed_mps, lead_mps, accel_mps2))


@rule
def _following(model: NaturalisticFields, mind: Mind, gap_m: float, lead_mps: float) -> float:
    """For the gap and the speed as they will be when the feet act (Treiber, Kesting & Helbing 2006)."""
    gap_m -= (mind.speed_mps - lead_mps) * model.delay_s
    speed_mps = max(mind.speed_mps + mind.accel_mps2 * model.delay_s, 0.0)
    return max(mind.following.accel_mps2 - interaction(mind.following, speed_mps, gap_m, lead_mps), -model.touch_mps2)


@rule
def _go_by_last_look(model: NaturalisticFields, mind: Mind) -> None:
    """The need stays as it was seen. A driver who starts with the eyes away expects a lead that keeps pace."""
    lead = mind.lead
    if mind.pedals.ticks == 0:
        lead.speed_mps = mind.speed_mps
    gap_m = believed_gap(lead, mind.pedals.odometer_m, mind.time_s)
    model.follow_mps2 = min(model.follow_mps2, _following(model, mind, gap_m, lead.speed_mps))


@rule
def _glimpse(model: NaturalisticFields, mind: Mind) -> None:
    """Looming that is strong enough for the corner of the eye ends a glance, unless a script holds it."""
    theta_dot = optics(mind.gap_m, mind.speed_mps - mind.lead_speed_mps)[1]
    if theta_dot >= model.glimpse_radps and not mind.gaze.is_scripted:
        next_tick_s = (mind.pedals.ticks + 1) * TICK_S
        hold_eyes(mind.gaze.clock, next_tick_s, next_tick_s + mind.warning.eyes_back_s)


@rule
def _direct_eyes(model: NaturalisticFields, mind: Mind) -> None:
    """A threat holds the eyes on the road from the next tick, which no step has reached yet."""
    clock, next_tick_s = mind.gaze.clock, (mind.pedals.ticks + 1) * TICK_S
    is_held = clock.held_from_s <= mind.time_s and not clock.off_path
    brakes_in_earnest = mind.ramp.onset_s < math.inf and model.need_mps2 >= mind.following.decel_mps2
    if mind.inverse_tau >= THREAT_INVERSE_TAU or brakes_in_earnest:
        hold_eyes(clock, next_tick_s, math.inf)
    elif is_held and threat_is_over(mind.gap_m, mind.speed_mps, mind.lead_speed_mps, mind.lead_accel_mps2):
        mind.pedals.frees_eyes_s = next_tick_s


@rule
def _gather_evidence(model: NaturalisticFields, mind: Mind) -> None:
    missing = 1 - mind.evidence
    gained = model.press_rate * TICK_S / model.threshold
    if gained >= missing > 0:
        decided_s = (mind.pedals.ticks + missing / gained) * TICK_S
        mind.due_s = min(mind.due_s, decided_s + model.delay_s)
    mind.evidence = min(mind.evidence + gained, 1.0)
