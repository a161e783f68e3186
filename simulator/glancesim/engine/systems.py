"""Running a vehicle's assistance systems, and passing their alerts to its driver."""

import math

from glancesim.compiled.jit import rule
from glancesim.engine.log import Happening, note
from glancesim.engine.state import Control, Fitting, Run, Vehicle, World
from glancesim.models.glances.clock import break_sequence, hold_eyes
from glancesim.models.responses.response import brake_by
from glancesim.models.responses.warnings import heeds, unless_given
from glancesim.models.systems.car import Alert
from glancesim.models.systems.monitor import inform
from glancesim.models.systems.system import call_system


@rule
def assist(world: World, index: int) -> None:
    """One step of every system but the monitors."""
    run: Run = world.runs[0]
    vehicle: Vehicle = world.vehicles[index]
    car = vehicle.car
    _sense(vehicle, run)
    for slot in range(vehicle.first_fitting, vehicle.stop_fitting):
        fitting: Fitting = world.fittings[slot]
        if fitting.steps:
            call_system(fitting.step_address, fitting.own_address, car)
            if car.alert.at_s < math.inf:
                _queue_alert(vehicle, fitting.alert, car.alert, run.time_s - run.step_s)

    vehicle.mind.is_cruising = not (math.isnan(car.cruise_mps2) or vehicle.is_taken_over)
    vehicle.mind.trusted_mps2 = car.trusted_mps2 if vehicle.mind.is_cruising else 0.0
    if vehicle.mind.is_cruising and not vehicle.commanded:
        most_mps2 = 0.0 if vehicle.control == Control.CONFLICT else vehicle.mind.max_accel_mps2
        vehicle.planned_mps2 = min(max(car.cruise_mps2, -run.friction_mps2), most_mps2)
    if car.brake_mps2 > 0 and vehicle.system_brake_mps2 == 0:
        note(world, index, run.time_s, Happening.SYSTEM_BRAKE, 0)
        vehicle.outcome.interventions += 1
        if vehicle.outcome.interventions == 1:
            vehicle.outcome.system_brake_s = run.time_s
    vehicle.system_brake_mps2 = min(car.brake_mps2, run.friction_mps2)


@rule
def inform_monitors(world: World, vehicle: Vehicle, point: int, time_s: float) -> None:
    """The gaze has moved to another area."""
    vehicle.next_alert_s, vehicle.mind.monitored_point = math.inf, point
    for slot in range(vehicle.first_fitting, vehicle.stop_fitting):
        fitting: Fitting = world.fittings[slot]
        if fitting.camera.is_fitted:
            _inform(vehicle, fitting, time_s, False)
        vehicle.next_alert_s = min(vehicle.next_alert_s, fitting.alert.at_s)


@rule
def sound_alerts(world: World, index: int, time_s: float) -> None:
    """Sound the alerts that are due. Those in a monitor's history act, but are not counted."""
    vehicle: Vehicle = world.vehicles[index]
    outcome, vehicle.next_alert_s = vehicle.outcome, math.inf
    for slot in range(vehicle.first_fitting, vehicle.stop_fitting):
        fitting: Fitting = world.fittings[slot]
        alert = fitting.alert
        if alert.at_s <= time_s:
            if alert.at_s >= 0 and not alert.is_silent:
                note(world, index, alert.at_s, Happening.ALERT, slot - vehicle.first_fitting)
                outcome.alerts += 1
                outcome.first_alert_s = alert.at_s if outcome.alerts == 1 else outcome.first_alert_s
            _heed(vehicle, fitting)
        vehicle.next_alert_s = min(vehicle.next_alert_s, alert.at_s)


@rule
def _sense(vehicle: Vehicle, run: Run) -> None:
    car, sight, gaze = vehicle.car, vehicle.mind.sight, vehicle.mind.gaze
    car.time_s, car.speed_mps, car.accel_mps2 = run.time_s, vehicle.speed_mps, vehicle.accel_mps2
    car.gap_m, car.lead_speed_mps, car.lead_accel_mps2 = sight.gap_m, sight.lead_speed_mps, sight.lead_accel_mps2
    car.is_new_lead = vehicle.lead != vehicle.sensed_lead and run.steps > 0
    vehicle.sensed_lead = vehicle.lead
    car.off_path, car.focal_point = gaze.clock.off_path, gaze.focus.point
    car.glance_started_s = gaze.clock.started_s
    car.driver_braking = vehicle.mind.ramp.onset_s <= run.time_s
    car.brake_mps2, car.cruise_mps2 = 0.0, math.nan


@rule
def _inform(vehicle: Vehicle, fitting: Fitting, time_s: float, alerted: bool) -> None:
    car = vehicle.car
    car.time_s, car.speed_mps, car.alerted = time_s, vehicle.speed_mps, alerted
    car.focal_point = vehicle.mind.monitored_point
    fitting.alert.at_s = inform(fitting.camera, fitting.step_address, fitting.own_address, car)


@rule
def _queue_alert(vehicle: Vehicle, queued: Alert, alert: Alert, earliest_s: float) -> None:
    if alert.at_s < queued.at_s:
        queued.at_s, queued.compliance = max(alert.at_s, earliest_s, 0.0), alert.compliance
        queued.eyes_back_s, queued.brake_after_s = alert.eyes_back_s, alert.brake_after_s
        queued.is_silent = alert.is_silent
        vehicle.next_alert_s = min(vehicle.next_alert_s, queued.at_s)
    alert.at_s = math.inf


@rule
def _heed(vehicle: Vehicle, fitting: Fitting) -> None:
    mind, alert, camera = vehicle.mind, fitting.alert, fitting.camera
    at_s, alert.at_s = alert.at_s, math.inf
    if camera.is_fitted:
        if heeds(mind.heeding_monitors, at_s, camera.compliance):
            break_sequence(mind.gaze.clock, at_s + unless_given(camera.eyes_back_s, mind.warning.eyes_back_s))
        _inform(vehicle, fitting, at_s, True)
    elif heeds(mind.heeding_warnings, at_s, alert.compliance):
        hold_eyes(mind.gaze.clock, at_s, at_s + unless_given(alert.eyes_back_s, mind.warning.eyes_back_s))
        brake_by(mind.response, at_s + unless_given(alert.brake_after_s, mind.warning.reaction_s))
