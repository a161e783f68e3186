"""Contact between any two vehicles, and what follows.

An impact is perfectly plastic. Both vehicles become wrecks, which slide to a stop where they are across the road,
block it for a while and are then cleared.
"""

import math

from glancesim.compiled.jit import rule
from glancesim.engine.log import Logged, note
from glancesim.engine.motion import speed_in
from glancesim.engine.road import ahead_count, distance, find_all_leads, gap_between, neighbour
from glancesim.engine.scanning import CHANGING_LANE
from glancesim.engine.state import Control, Run, Vehicle, World
from glancesim.models.driving.kinematics import time_to_contact
from glancesim.models.driving.lateral import in_line

_SLIDE_MPS2 = 5.0  # assumed
# Bodies that overlap lengthwise by more than this at a step's start have met side to side.
_SIDE_ON_M = 0.05


@rule
def is_at_its_lead(vehicle: Vehicle, step_s: float) -> bool:
    """Whether the gap could close in this step. This quick test spares most vehicles the search for contact."""
    mind = vehicle.mind
    return mind.gap_m < (vehicle.speed_mps - mind.lead_speed_mps + 40 * step_s) * step_s


@rule
def find_contacts(world: World, index: int) -> None:
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[index]
    for places in range(1, ahead_count(world, vehicle) + 1):
        ahead = neighbour(world, vehicle, places)
        other: Vehicle = world.vehicles[ahead]
        if distance(run, vehicle, other) > run.longest_m + (vehicle.speed_mps + 1) * run.step_s:
            return
        # In mid-step, so that a side impact is as often early as late.
        if other.lanes & vehicle.lanes and in_line(vehicle.lateral, other.lateral, run.time_s + run.step_s / 2):
            gap_m = gap_between(run, vehicle, other)
            closing_mps = vehicle.speed_mps - other.speed_mps
            closing_mps2 = (vehicle.next_speed_mps - other.next_speed_mps - closing_mps) / run.step_s
            ahead_s = 0.0 if gap_m < -_SIDE_ON_M else time_to_contact(max(gap_m, 0.0), closing_mps, closing_mps2)
            if ahead_s <= run.step_s:
                _collide(world, index, ahead, gap_m, ahead_s)


@rule
def slide(world: World, vehicle: Vehicle) -> None:
    run: Run = world.runs[0]
    vehicle.planned_mps2 = -_slide_mps2(run)
    if run.time_s >= vehicle.outcome.impact_s + run.clear_after_s:
        remove(vehicle)
        find_all_leads(world)


@rule
def _slide_mps2(run: Run) -> float:
    return min(_SLIDE_MPS2, run.friction_mps2)


@rule
def remove(vehicle: Vehicle) -> None:
    vehicle.control = Control.GONE
    vehicle.lanes = 0
    vehicle.speed_mps = 0.0
    vehicle.planned_mps2 = 0.0
    vehicle.next_event = vehicle.stop_event


@rule
def _collide(world: World, index: int, ahead: int, gap_m: float, ahead_s: float) -> None:
    run: Run = world.runs[0]
    rear: Vehicle = world.vehicles[index]
    front: Vehicle = world.vehicles[ahead]
    rear_mps = speed_in(rear, run.time_s, ahead_s)
    front_mps = speed_in(front, run.time_s, ahead_s)
    common_mps = (rear.mass_kg * rear_mps + front.mass_kg * front_mps) / (rear.mass_kg + front.mass_kg)
    is_side_on = gap_m < -_SIDE_ON_M
    if rear.control != Control.WRECK or front.control != Control.WRECK:
        time_s = run.time_s + ahead_s
        closing_mps = abs(rear_mps - front_mps)
        note(world, index, time_s, Logged.CRASH, ahead)
        world.vehicles[run.subject].outcome.traffic.all_crashes += 1
        _record_blow(rear, front, abs(common_mps - front_mps), is_side_on)
        _wreck(rear, time_s, closing_mps, abs(rear_mps - common_mps), is_side_on)
        _wreck(front, time_s, closing_mps, abs(common_mps - front_mps), is_side_on)
    slid_mps = _slide_mps2(run) * (run.step_s - ahead_s)
    rear.next_speed_mps = front.next_speed_mps = max(common_mps - slid_mps, 0.0)
    if not is_side_on:
        overshoot_m = max((rear.speed_mps - front.speed_mps) / 2 * run.step_s - gap_m, 0.0)
        rear.position_m = rear.position_m - overshoot_m
        rear.odometer_m = rear.odometer_m - overshoot_m


@rule
def _record_blow(rear: Vehicle, front: Vehicle, delta_v_mps: float, is_side_on: bool) -> None:
    """The injury model needs the Δv of the vehicle in front, on the outcomes of both."""
    if math.isnan(rear.outcome.lead_delta_v_mps):
        rear.outcome.lead_delta_v_mps = delta_v_mps
    if math.isnan(front.outcome.traffic.struck_delta_v_mps):
        front.outcome.traffic.struck_delta_v_mps = delta_v_mps
    front.outcome.traffic.struck_from_behind |= not is_side_on
    rear.mind.max_inverse_tau = math.inf


@rule
def _wreck(vehicle: Vehicle, time_s: float, closing_mps: float, delta_v_mps: float, is_side_on: bool) -> None:
    if vehicle.control == Control.WRECK:
        return
    outcome = vehicle.outcome
    outcome.crashed = True
    outcome.impact_s = time_s
    outcome.traffic.side_impact = is_side_on
    outcome.impact_speed_mps = closing_mps
    outcome.delta_v_mps = delta_v_mps
    if outcome.brake_onset_s > time_s:
        outcome.brake_onset_s = outcome.brake_inverse_tau = math.nan
    vehicle.control = Control.WRECK
    vehicle.next_event = vehicle.stop_event
    vehicle.cruise.next_braking_s = math.inf
    vehicle.manoeuvre.active = False
    vehicle.lateral.changing = False
    vehicle.cues = vehicle.cues & ~CHANGING_LANE
    vehicle.mind.ramp.onset_s = math.inf
    vehicle.system_brake_mps2 = 0.0
