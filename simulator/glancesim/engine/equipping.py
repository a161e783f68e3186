"""Systems at the start of a run: who has them, and the glances that a monitor has already seen."""

from glancesim.compiled.jit import rule
from glancesim.compiled.streams import Key, key_of, open_stream, subkey, uniform
from glancesim.engine.state import Fitting, Run, Vehicle, World
from glancesim.engine.systems import inform_monitors, sound_alerts
from glancesim.models.glances.clock import earlier_glance_s, next_glance, on_task
from glancesim.models.glances.logit import FIRST_OFF_PATH, POINTS, Focal, choose, stages_in

_CAMERA, _HISTORY, _AREAS = map(key_of, ("camera", "history", "areas in history"))
_FORWARD, _IN_VEHICLE = int(Focal.LANE_PERCEPTION), int(Focal.IN_VEHICLE)


@rule
def equip(world: World, vehicle: Vehicle, key: Key) -> bool:
    """Fit each system with the chance of its share. True if one of them automates the driving."""
    automated = any_fitted = False
    for slot in range(vehicle.first_fitting, vehicle.stop_fitting):
        fitting: Fitting = world.fittings[slot]
        open_stream(fitting.stream, key, fitting.key)
        is_fitted = uniform(fitting.stream) < fitting.share
        fitting.steps &= is_fitted
        fitting.camera.is_fitted &= is_fitted
        open_stream(fitting.camera.stream, subkey(key, fitting.key), _CAMERA)
        automated |= is_fitted and fitting.automates
        any_fitted |= fitting.steps
        vehicle.is_monitored |= fitting.camera.is_fitted
    vehicle.is_assisted = any_fitted
    return automated


@rule
def replay_history(world: World, index: int, key: Key) -> None:
    """Show the monitors the glances that led up to time 0, glance by glance.

    The clock is the same process backwards, so the past is drawn behind the glance that the run starts in, and
    the run stays that of an unmonitored driver. Only an alert that is acted on sends the driver another way.
    """
    vehicle: Vehicle = world.vehicles[index]
    run: Run = world.runs[0]
    gaze, clock = vehicle.mind.gaze, vehicle.mind.gaze.clock
    off_path, started_s, ends_s = clock.off_path, clock.started_s, clock.ends_s
    back, from_s, history = 0, started_s, subkey(key, _HISTORY)
    while from_s > -vehicle.mind.history_s:
        back += 1
        from_s -= earlier_glance_s(clock, world.durations, history, back, off_path != (back % 2 == 1))

    open_stream(run.stream, key, _AREAS)
    while True:
        if back >= 0:
            clock.off_path = off_path != (back % 2 == 1)
            until_s = from_s + earlier_glance_s(clock, world.durations, history, back, clock.off_path)
            clock.started_s, clock.ends_s = (from_s, until_s) if back else (started_s, ends_s)
        inform_monitors(world, vehicle, _area(world, vehicle), clock.started_s)
        while vehicle.next_alert_s <= min(clock.ends_s, 0.0):
            sound_alerts(world, index, vehicle.next_alert_s)
        if clock.ends_s > 0:
            break
        back, from_s = -1 if clock.breaks_sequence else back - 1, clock.ends_s
        if back < 0:
            next_glance(clock, world.durations, from_s)
    if clock.started_s != started_s:
        gaze.next_stage_s = max(clock.started_s, -2.0 - uniform(run.stream))


@rule
def _area(world: World, vehicle: Vehicle) -> int:
    """A past off-path glance goes to one area, by spare attention alone."""
    mind, clock = vehicle.mind, vehicle.mind.gaze.clock
    if not clock.off_path or on_task(clock, clock.started_s):
        return _IN_VEHICLE if clock.off_path else _FORWARD
    mind.gaze.focus.glance_stages = stages_in(clock.ends_s - clock.started_s)
    return choose(world.odds[mind.odds], mind.gaze.focus, FIRST_OFF_PATH, POINTS, uniform(world.runs[0].stream))
