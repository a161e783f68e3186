"""Calling a driver's response model, and carrying out the braking that it decides on."""

import math

from glancesim.compiled.jit import rule
from glancesim.engine.log import Logged, note
from glancesim.engine.routine import is_merging, watch_lead
from glancesim.engine.state import Run, Vehicle, World
from glancesim.models.glances.clock import hold_eyes, release_eyes
from glancesim.models.mind import TICK_S, Mind, let_go
from glancesim.models.plugins import call_step
from glancesim.models.responses.braking import adjust_brake, press_brake
from glancesim.models.responses.looming import THREAT_INVERSE_TAU, inverse_tau_reaches, optics


@rule
def is_tick(mind: Mind, time_s: float) -> bool:
    return time_s > mind.pedals.ticks * TICK_S - 1e-9


@rule
def tick(world: World, vehicle: Vehicle, off_path: bool) -> None:
    """For a model that follows: it sets the pedals, and takes in the road as the gaze at the tick allows."""
    run: Run = world.runs[0]
    mind, pedals = vehicle.mind, vehicle.mind.pedals
    _describe(vehicle, run.time_s)
    mind.off_path = off_path
    pedals.is_absent = not mind.responsive and run.time_s >= run.hazard_s - 1e-9
    pedals.odometer_m = vehicle.odometer_m
    if not (off_path or pedals.is_absent):
        watch_lead(world, vehicle, run.time_s)
        is_merging(world, vehicle)
    call_step(mind.wiring.link, mind)
    pedals.ticks += 1
    pedals.saw_road = not off_path
    mind.ramp.peak_mps2 = -pedals.accel_mps2
    if mind.decel_mps2 > mind.following.max_decel_mps2:
        _count_emergency(world, mind)
    if pedals.frees_eyes_s < math.inf:
        release_eyes(mind.gaze.clock, world.durations, pedals.frees_eyes_s)
        pedals.frees_eyes_s = math.inf


@rule
def is_weighing_threat(mind: Mind) -> bool:
    """For a model that does not follow."""
    if not mind.wiring.only_in_threats:
        return True
    is_looming = mind.surprising or mind.inverse_tau > THREAT_INVERSE_TAU / 2
    return mind.ramp.onset_s == math.inf and (is_looming or mind.evidence > 0)


@rule
def weigh_threat(vehicle: Vehicle, run: Run, from_s: float, until_s: float) -> None:
    """Over a part of the step in which the eyes stay on one focal point."""
    mind = vehicle.mind
    looming, clock = mind.looming, mind.gaze.clock
    looming.from_s = from_s
    looming.until_s = until_s
    looming.sensed_s = run.time_s
    looming.expected_inverse_tau = vehicle.car.expected_inverse_tau
    looming.inverse_tau_from, looming.theta_dot_from = _optics_in(vehicle, from_s - run.time_s)
    looming.inverse_tau_until, looming.theta_dot_until = _optics_in(vehicle, until_s - run.time_s)
    if mind.wiring.sees_off_path or not clock.off_path:
        _describe(vehicle, from_s)
        mind.step_s = until_s - from_s
        mind.off_path = clock.off_path
        mind.focal_point = mind.gaze.focus.point
        mind.is_braking = mind.ramp.onset_s <= from_s
        call_step(mind.wiring.link, mind)
        mind.is_new_threat = False
    seen_s = math.inf if clock.off_path else inverse_tau_reaches(looming, THREAT_INVERSE_TAU)
    is_gentle = mind.decel_mps2 < mind.following.decel_mps2
    hold_eyes(clock, seen_s if is_gentle else min(seen_s, mind.due_s), math.inf)


@rule
def work_brake(world: World, index: int) -> None:
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[index]
    mind, outcome = vehicle.mind, vehicle.outcome
    if mind.due_s >= run.time_s + run.step_s:  # nor, then, has braking begun
        return
    is_modulated = not (mind.wiring.follows or math.isnan(mind.decel_mps2))
    if mind.ramp.onset_s < math.inf:
        outcome.peak_decel_mps2 = max(outcome.peak_decel_mps2, -vehicle.accel_mps2)
    elif not (is_modulated and mind.decel_mps2 <= 0):
        _begin_braking(world, index)
    if is_modulated:
        _modulate(world, mind)


@rule
def _describe(vehicle: Vehicle, time_s: float) -> None:
    mind = vehicle.mind
    mind.time_s = time_s
    mind.speed_mps = vehicle.speed_mps
    mind.accel_mps2 = vehicle.accel_mps2


@rule
def _optics_in(vehicle: Vehicle, ahead_s: float) -> tuple[float, float]:
    """Looming a moment into the step, if both vehicles keep their accelerations."""
    mind = vehicle.mind
    closing_mps = vehicle.speed_mps - mind.lead_speed_mps
    change_mps = (vehicle.accel_mps2 - mind.lead_accel_mps2) * ahead_s
    return optics(mind.gap_m - (closing_mps + change_mps / 2) * ahead_s, closing_mps + change_mps)


@rule
def _begin_braking(world: World, index: int) -> None:
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[index]
    mind, outcome = vehicle.mind, vehicle.outcome
    onset_s = max(mind.due_s, run.time_s)
    inverse_tau, _ = _optics_in(vehicle, onset_s - run.time_s)
    if mind.wiring.follows:
        mind.ramp.onset_s = onset_s
        mind.ramp.jerk_mps3 = math.inf  # each tick moves the peak
        vehicle.is_taken_over |= onset_s >= run.hazard_s
    else:
        press_brake(mind.ramp, mind.braking, onset_s, inverse_tau)
        if math.isnan(mind.decel_mps2):
            _count_emergency(world, mind)
    note(world, index, onset_s, Logged.BRAKE, 0)
    if math.isnan(outcome.brake_onset_s):
        outcome.brake_onset_s = onset_s
        outcome.brake_inverse_tau = inverse_tau


@rule
def _modulate(world: World, mind: Mind) -> None:
    """Brake as hard as the model asks, within the driver's ramp."""
    if mind.decel_mps2 <= 0:
        let_go(mind)
        return
    adjust_brake(mind.ramp, min(mind.decel_mps2, mind.braking.decel_mps2), world.runs[0].time_s)
    if mind.ramp.peak_mps2 > mind.following.max_decel_mps2:
        _count_emergency(world, mind)


@rule
def _count_emergency(world: World, mind: Mind) -> None:
    """Once for each press."""
    if not mind.brakes_hard:
        mind.brakes_hard = True
        world.vehicles[world.runs[0].subject].outcome.traffic.all_emergency_brakings += 1
