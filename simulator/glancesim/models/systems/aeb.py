"""Autonomous emergency braking."""

import math
from typing import Self

from pydantic import model_validator

from glancesim.compiled.jit import rule
from glancesim.models.driving.kinematics import ramp_speed_lost, required_decel, threat_is_over
from glancesim.models.systems.car import Car, brake, crossing_time, state_in
from glancesim.models.systems.system import System
from glancesim.parameters import key_error, memory, number
from glancesim.units import KMH


class Aeb(System):
    """Brakes when the required deceleration, judged for the moment its braking would bite, reaches a level."""

    senses_objects = False

    required_decel_mps2: float = number(7.0, "m/s²", "Bärgman & Victor 2020", within=(1, 100))
    latency_s: float = number(0.2, "s", within=(0, 5))
    jerk_mps3: float = number(25.0, "m/s³", within=(0.1, math.inf))
    decel_mps2: float = number(9.0, "m/s²", within=(0.1, 15))
    margin_m: float = number(0.5, "m", within=(0, 20))
    range_m: float = number(150.0, "m", within=(0, math.inf))
    min_speed_kmh: float = number(5.0, "km/h", within=(0, 400), may_vary=False)
    max_speed_kmh: float = number(180.0, "km/h", within=(0, math.inf), may_vary=False)

    horizon_s: float = memory(math.nan)  # kept, as every step would wait for its division
    urgency: float = memory(0.0)
    onset_s: float = memory(math.inf)

    @model_validator(mode="after")
    def _has_a_speed_range(self) -> Self:
        if self.min_speed_kmh >= self.max_speed_kmh:
            raise key_error("min_speed_kmh", f"must be below max_speed_kmh ({self.max_speed_kmh:g})")
        return self

    def warning_keys(self) -> tuple[str, ...]:
        return ()

    def step(self, car: Car) -> None:
        if self.onset_s == math.inf:
            urgency = _predicted_urgency(self, car) if _is_watching(self, car) else 0.0
            if urgency >= self.required_decel_mps2:
                self.onset_s = crossing_time(car, self.urgency, urgency, self.required_decel_mps2) + self.latency_s
            self.urgency = urgency
        elif _may_release(self, car):
            self.onset_s = math.inf
            self.urgency = 0.0

        elapsed_s = car.time_s + car.step_s - self.onset_s
        if elapsed_s > 0:
            lost_mps = ramp_speed_lost(self.jerk_mps3, self.decel_mps2, elapsed_s - car.step_s, elapsed_s)
            brake(car, lost_mps / car.step_s)


@rule
def _is_watching(aeb: Aeb, car: Car) -> bool:
    return car.gap_m <= aeb.range_m and aeb.min_speed_kmh * KMH <= car.speed_mps <= aeb.max_speed_kmh * KMH


@rule
def _may_release(aeb: Aeb, car: Car) -> bool:
    """Never while closing, nor at a crawl too slow to start again: the car might roll into the lead."""
    is_closing = car.speed_mps > car.lead_speed_mps
    crawls = 0 < car.speed_mps < aeb.min_speed_kmh * KMH
    return not (is_closing or crawls) and threat_is_over(*state_in(car, 0.0))


@rule
def _predicted_urgency(aeb: Aeb, car: Car) -> float:
    if math.isnan(aeb.horizon_s):
        aeb.horizon_s = aeb.latency_s + aeb.decel_mps2 / (2 * aeb.jerk_mps3)
    gap_m, speed_mps, lead_speed_mps, lead_accel_mps2 = state_in(car, aeb.horizon_s)
    return required_decel(gap_m - aeb.margin_m, speed_mps, lead_speed_mps, lead_accel_mps2)
