"""The step, and the two ways to take it: one at a time for the Mesa model, or whole runs in a batch."""

from glancesim.compiled.internals import prefetch
from glancesim.compiled.jit import entry_point, rule
from glancesim.compiled.records import Array
from glancesim.engine.collisions import find_contacts, is_at_its_lead, slide
from glancesim.engine.driver import drive, look_ahead
from glancesim.engine.ending import is_over
from glancesim.engine.lane_changes import move_across
from glancesim.engine.motion import move, speed_in
from glancesim.engine.road import find_all_leads, keep_order
from glancesim.engine.script import play_script
from glancesim.engine.start import start
from glancesim.engine.state import Control, Run, Vehicle, World
from glancesim.models.driving.belief import NOBODY

# How much of a vehicle's record each pass reads, and how many vehicles stay in the cache unasked.
_DECISION_BYTES, _MOTION_BYTES, _CACHED_VEHICLES = 1216, 192, 32
_ALL_STEPS = 2**62


@entry_point
def advance(world: World, steps: int) -> None:
    """Take this many steps, or fewer if the run ends. Everyone decides before anyone moves."""
    run: Run = world.runs[0]
    for _ in range(steps):
        if run.over:
            break
        for index in range(run.scripted):
            play_script(world, index)
        watched, any_tangled = _decide(world)
        for place in range(watched):
            find_contacts(world, world.watched[place])
        _move(world, watched, any_tangled)
        run.steps += 1
        run.time_s = run.steps * run.step_s
        run.over = is_over(world)


@entry_point
def run_batch(world: World, first_run: int, outcomes: Array) -> None:
    """Simulate consecutive runs, keeping the subject's outcome of each. It stops at a run that starts invalid."""
    run: Run = world.runs[0]
    for offset in range(len(outcomes)):
        start(world, first_run + offset)
        if run.overlapping != NOBODY:
            return
        advance(world, _ALL_STEPS)
        settle_outcome(world, run.subject)
        outcomes[offset] = world.vehicles[run.subject].outcome


@entry_point
def settle_outcome(world: World, index: int) -> None:
    vehicle: Vehicle = world.vehicles[index]
    vehicle.outcome.steps, vehicle.outcome.min_ttc_s = world.runs[0].steps, 1 / vehicle.mind.sight.max_inverse_tau


@rule
def _decide(world: World) -> tuple[int, bool]:
    """Set each vehicle's speed at the end of the step, and list in `world.watched` those that may touch another.

    Returns their number, and whether any is tangled: at its lead or wrecked, and not merely changing lanes.
    """
    run: Run = world.runs[0]
    watched, any_tangled = 0, False
    for index in range(len(world.vehicles)):
        vehicle: Vehicle = world.vehicles[index]
        if len(world.vehicles) > _CACHED_VEHICLES:
            prefetch(world.vehicles, index + 2, _DECISION_BYTES)
            prefetch(world.vehicles, index + 16, _MOTION_BYTES)  # what those behind it will see
        if vehicle.control == Control.WRECK:
            slide(world, vehicle)
        look_ahead(world, vehicle)
        if vehicle.control <= Control.PLAIN:
            drive(world, index)
        vehicle.next_speed_mps = speed_in(vehicle, run.time_s, run.step_s)
        is_tangled = is_at_its_lead(vehicle, run.step_s) or vehicle.control == Control.WRECK
        if is_tangled or vehicle.lateral.changing:
            world.watched[watched], watched, any_tangled = index, watched + 1, any_tangled or is_tangled
    return watched, any_tangled


@rule
def _move(world: World, watched: int, any_tangled: bool) -> None:
    run: Run = world.runs[0]
    vehicles = world.vehicles
    for index in range(len(vehicles)):
        prefetch(vehicles, index + 8, _MOTION_BYTES)
        move(vehicles[index], run)
    if run.ends_early:
        return
    keep_order(world)
    # Otherwise a lead changes only when a vehicle enters or leaves a lane.
    if any_tangled:
        find_all_leads(world)
    for place in range(watched):
        if vehicles[world.watched[place]].lateral.changing:
            move_across(world, vehicles[world.watched[place]], run.time_s + run.step_s)
