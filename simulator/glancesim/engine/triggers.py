"""Events that wait for a condition.

They are looked at once everyone has decided on a step, when the glances and speeds through it are known. So an event
starts at the very moment that its condition is met, though others sense it only from the next step.
"""

import math

from glancesim.compiled.jit import rare_rule, rule
from glancesim.engine.motion import speed_in
from glancesim.engine.road import gap_between
from glancesim.engine.script import start_lane_change, start_look, start_speed_change
from glancesim.engine.state import ANY_AREA, Action, Condition, Control, Run, Trigger, Vehicle, World
from glancesim.models.driving.belief import NOBODY
from glancesim.models.driving.manoeuvres import speed_after


@rare_rule
def play_triggers(world: World) -> None:
    run: Run = world.runs[0]
    end_s = run.time_s + run.step_s
    for index in range(len(world.triggers)):
        trigger: Trigger = world.triggers[index]
        if trigger.due_s == math.inf and trigger.event.at_s < end_s and run.steps < run.last_step:
            trigger.due_s = _met_s(world, trigger) + trigger.after_s
            if trigger.event.action != Action.LOOK and trigger.due_s < run.hazard_s:
                _begin_hazard(world, trigger.due_s)
        if trigger.due_s < end_s and not trigger.is_done:
            trigger.is_done = True
            _start(world, trigger)


@rule
def _met_s(world: World, trigger: Trigger) -> float:
    """When in this step the condition is first met; infinite if it is not."""
    run: Run = world.runs[0]
    owner: Vehicle = world.vehicles[trigger.owner]
    watched: Vehicle = world.vehicles[trigger.watched]
    from_s = max(run.time_s, trigger.event.at_s)
    if owner.control >= Control.WRECK or watched.control == Control.GONE:
        return math.inf
    if trigger.condition == Condition.GLANCE:
        gaze = watched.mind.gaze
        is_new = gaze.clock.off_path and gaze.clock.started_s >= from_s - 1e-9
        is_meant = trigger.level == ANY_AREA or trigger.level == gaze.focus.point
        return max(gaze.clock.started_s, from_s) if is_new and is_meant else math.inf
    if trigger.watched == trigger.owner:
        if owner.lead == NOBODY:
            return math.inf
        watched = world.vehicles[owner.lead]
    rear, front = (owner, watched) if _is_behind(run, owner, watched) else (watched, owner)
    return max(_reached_s(run, trigger, rear, front), from_s)


@rule
def _is_behind(run: Run, one: Vehicle, other: Vehicle) -> bool:
    """On a ring, by the shorter way round."""
    ahead_m = other.position_m - one.position_m
    return ahead_m % run.ring_m < run.ring_m / 2 if run.ring_m > 0 else ahead_m >= 0


@rule
def _reached_s(run: Run, trigger: Trigger, rear: Vehicle, front: Vehicle) -> float:
    gap_m = gap_between(run, rear, front)
    closing_mps = rear.speed_mps - front.speed_mps
    next_closing_mps = rear.next_speed_mps - front.next_speed_mps
    next_gap_m = gap_m - (closing_mps + next_closing_mps) / 2 * run.step_s
    if trigger.condition == Condition.GAP:
        spare_m = gap_m - trigger.level
        next_spare_m = next_gap_m - trigger.level
    elif next_closing_mps > 0:
        spare_m = gap_m - trigger.level * closing_mps
        next_spare_m = next_gap_m - trigger.level * next_closing_mps
    else:
        return math.inf
    if spare_m <= 0:
        return run.time_s
    return run.time_s + run.step_s * spare_m / (spare_m - next_spare_m) if next_spare_m < 0 else math.inf


@rule
def _begin_hazard(world: World, at_s: float) -> None:
    """The drivers have been through this step already, so where they looked is noted here."""
    run: Run = world.runs[0]
    run.hazard_s = at_s
    if at_s < run.time_s + run.step_s:
        for index in range(len(world.vehicles)):
            vehicle: Vehicle = world.vehicles[index]
            gaze = vehicle.mind.gaze
            if vehicle.control <= Control.CONFLICT and gaze.clock.off_path:
                vehicle.outcome.last_off_path_point = gaze.focus.point
                vehicle.outcome.off_path_at_hazard = gaze.clock.started_s <= at_s


@rule
def _start(world: World, trigger: Trigger) -> None:
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[trigger.owner]
    event = trigger.event
    at_s = trigger.due_s
    end_s = run.time_s + run.step_s
    if vehicle.control >= Control.WRECK:
        return
    if event.action == Action.LOOK:
        start_look(vehicle, event, end_s)
    elif event.action == Action.CHANGE_LANE:
        start_lane_change(world, trigger.owner, event, at_s)
    else:
        speed_mps = speed_in(vehicle, run.time_s, at_s - run.time_s)
        start_speed_change(vehicle, event)
        speed_mps = speed_after(vehicle.manoeuvre, speed_mps, end_s - at_s, run.friction_mps2)
        vehicle.planned_mps2 = (speed_mps - vehicle.speed_mps) / run.step_s
        vehicle.next_speed_mps = speed_in(vehicle, run.time_s, run.step_s)
