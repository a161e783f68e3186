"""One vehicle's decisions in one step: sense, follow, look and respond."""

import math

from glancesim.compiled.jit import rule
from glancesim.engine.log import Happening, note
from glancesim.engine.looking import look, report_gaze
from glancesim.engine.pedals import is_tick, work_pedals
from glancesim.engine.perceiving import take_in_road
from glancesim.engine.road import gap_between
from glancesim.engine.routine import drive_routinely, judge_threat, watch_lead
from glancesim.engine.state import Control, Run, Vehicle, World
from glancesim.engine.systems import assist, sound_alerts
from glancesim.models.driving.belief import NOBODY
from glancesim.models.glances.clock import hold_eyes
from glancesim.models.glances.gaze import next_shift_s
from glancesim.models.responses.braking import press_brake
from glancesim.models.responses.looming import THREAT_INVERSE_TAU, inverse_tau_reaches, optics
from glancesim.models.responses.response import respond


@rule
def look_ahead(world: World, vehicle: Vehicle) -> None:
    sight = vehicle.mind.sight
    sight.gap_m, sight.lead_speed_mps, sight.lead_accel_mps2, sight.inverse_tau = math.inf, vehicle.speed_mps, 0.0, 0.0
    if vehicle.lead != NOBODY:
        lead: Vehicle = world.vehicles[vehicle.lead]
        sight.gap_m = gap_between(world.runs[0], vehicle, lead)
        sight.lead_speed_mps, sight.lead_accel_mps2 = lead.speed_mps, lead.accel_mps2
        sight.inverse_tau = optics(sight.gap_m, vehicle.speed_mps - lead.speed_mps)[0]
        sight.max_inverse_tau = max(sight.max_inverse_tau, sight.inverse_tau)


@rule
def drive(world: World, index: int) -> None:
    """For a vehicle with a driver, or a plain traffic agent."""
    vehicle: Vehicle = world.vehicles[index]
    mind, time_s = vehicle.mind, world.runs[0].time_s
    ticks = mind.is_naturalistic and is_tick(mind, time_s)
    if not (mind.is_naturalistic or mind.gaze.clock.off_path):
        watch_lead(world, vehicle, time_s)
    if ticks:
        work_pedals(world, vehicle)
    if vehicle.control != Control.CONFLICT:
        drive_routinely(world, index)
    if vehicle.control == Control.PLAIN:
        return
    if vehicle.control == Control.DRIVER and not mind.is_naturalistic:
        judge_threat(world, vehicle)
    if vehicle.is_assisted:
        assist(world, index)
    was_off_path = _attend(world, index)
    if ticks:
        take_in_road(world, vehicle, was_off_path)
    _brake_if_due(world, index)


@rule
def _attend(world: World, index: int) -> bool:
    """Pass through the step from one shift of gaze or alert to the next, so that each acts at its own time.

    Returns whether the eyes were off-path as the step began.
    """
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[index]
    gaze, time_s, end_s = vehicle.mind.gaze, run.time_s, run.time_s + run.step_s
    was_off_path, has_shifted = False, False
    while True:
        shift_s = next_shift_s(gaze)
        if (run.log_mask or vehicle.is_monitored) and shift_s > time_s:
            report_gaze(world, index, time_s)
        due_s = min(shift_s, vehicle.next_alert_s)
        if due_s > time_s:
            if gaze.clock.off_path:
                was_off_path |= time_s <= run.time_s + 1e-9 < due_s
                if run.hazard_s < min(due_s, end_s) and (has_shifted or time_s <= run.hazard_s):
                    vehicle.outcome.last_off_path_point = gaze.focus.point
                    vehicle.outcome.off_path_at_hazard |= time_s <= run.hazard_s
            if _has_threat_to_weigh(vehicle):
                _perceive(vehicle, run, time_s, min(due_s, end_s))
            time_s = due_s
        if due_s >= end_s:
            return was_off_path
        if due_s == vehicle.next_alert_s:
            sound_alerts(world, index, due_s)
        else:
            look(world, index, due_s)
            has_shifted = True


@rule
def _has_threat_to_weigh(vehicle: Vehicle) -> bool:
    """False in quiet driving and once braking has begun, when `_perceive` would change nothing."""
    mind = vehicle.mind
    if mind.is_naturalistic:
        return False
    is_looming = mind.sight.surprising or mind.sight.inverse_tau > THREAT_INVERSE_TAU / 2
    return mind.ramp.onset_s == math.inf and (is_looming or mind.response.evidence.level > 0)


@rule
def _perceive(vehicle: Vehicle, run: Run, from_s: float, until_s: float) -> None:
    mind = vehicle.mind
    looming, clock = mind.looming, mind.gaze.clock
    looming.from_s, looming.until_s, looming.sensed_s = from_s, until_s, run.time_s
    looming.gap_m, looming.speed_mps = mind.sight.gap_m, vehicle.speed_mps
    looming.lead_speed_mps, looming.lead_accel_mps2 = mind.sight.lead_speed_mps, mind.sight.lead_accel_mps2
    looming.expected_inverse_tau = vehicle.car.expected_inverse_tau
    looming.inverse_tau_from, looming.theta_dot_from = _optics_in(vehicle, from_s - run.time_s)
    looming.inverse_tau_until, looming.theta_dot_until = _optics_in(vehicle, until_s - run.time_s)
    respond(mind.response, looming, mind.gaze.focus.point, mind.sight.surprising)
    seen_s = math.inf if clock.off_path else inverse_tau_reaches(looming, THREAT_INVERSE_TAU)
    hold_eyes(clock, min(seen_s, mind.response.due_s), math.inf)


@rule
def _optics_in(vehicle: Vehicle, ahead_s: float) -> tuple[float, float]:
    """Looming a moment into the step, if both vehicles keep their accelerations."""
    sight = vehicle.mind.sight
    closing_mps = vehicle.speed_mps - sight.lead_speed_mps
    change_mps = (vehicle.accel_mps2 - sight.lead_accel_mps2) * ahead_s
    return optics(sight.gap_m - (closing_mps + change_mps / 2) * ahead_s, closing_mps + change_mps)


@rule
def _brake_if_due(world: World, index: int) -> None:
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[index]
    mind = vehicle.mind
    outcome = vehicle.outcome
    if mind.ramp.onset_s < math.inf:
        outcome.peak_decel_mps2 = max(outcome.peak_decel_mps2, -vehicle.accel_mps2)
    elif mind.response.due_s < run.time_s + run.step_s:
        onset_s = max(mind.response.due_s, run.time_s)
        inverse_tau, _ = _optics_in(vehicle, onset_s - run.time_s)
        if mind.is_naturalistic:
            mind.ramp.onset_s, mind.ramp.jerk_mps3 = onset_s, math.inf  # `work_pedals` moves the peak
            vehicle.is_taken_over |= onset_s >= run.hazard_s
        else:
            press_brake(mind.ramp, mind.braking, onset_s, inverse_tau, run.friction_mps2)
            world.vehicles[run.subject].outcome.traffic.all_emergency_brakings += 1
        note(world, index, onset_s, Happening.BRAKE, 0)
        if math.isnan(outcome.brake_onset_s):
            outcome.brake_onset_s, outcome.brake_inverse_tau = onset_s, inverse_tau
