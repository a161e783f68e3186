"""The default driver, estimated from naturalistic recordings.

Ten times a second it takes in the lead, if its eyes are on the road. `delay_s` later its feet act on what it saw.
"""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import model_validator

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Array, Record, blank
from glancesim.compiled.streams import Stream, uniform
from glancesim.files.published import CALIBRATED, calibrated
from glancesim.models.driving.kinematics import BRAKE_LIGHTS_MPS2, required_decel, time_to_brake
from glancesim.models.responses.calibrations import BUNDLED, read_calibration
from glancesim.models.responses.looming import optics
from glancesim.parameters import Parameters, key_error, memory, number

TICK_S = 0.1
DELAYS_S = (TICK_S, 1.0)
_KEPT_TICKS = 12  # enough for the longest delay
_GREATEST_NEED_MPS2 = 15.0  # the need grows without bound as the gap closes
_AT_ONCE_PER_S = 20.0
_CONTACT_M = 0.1


class Naturalistic(Parameters):
    """Presses the brake at the rate `press_gain` · (τ⁻¹)², and then brakes by what is needed plus `reserve_mps2`.

    Brake lights make it count on the closing speed `foresight_s` ahead. When waiting any longer would leave less than
    `least_slack_s` to spare, it presses at once. Before any press it eases off, and slows by up to `touch_mps2` as
    part of routine following.
    """

    model: Literal["naturalistic"] = "naturalistic"
    calibration: str | Path = BUNDLED
    delay_s: float = number(calibrated("response", "delay_s"), "s", CALIBRATED, within=DELAYS_S)
    press_gain: float = number(calibrated("response", "press_gain"), "s", CALIBRATED, within=(0.01, 1000))
    foresight_s: float = number(calibrated("response", "foresight_s"), "s", CALIBRATED, within=(0.01, 10))
    reserve_mps2: float = number(calibrated("response", "reserve_mps2"), "m/s²", CALIBRATED, within=(0.01, 5))
    lag_s: float = number(calibrated("response", "lag_s"), "s", CALIBRATED, within=(0.01, 3))
    least_slack_s: float = number(0.3, "s", within=(0.01, 5))
    gate_radps: float = number(0.002, "rad/s", within=(1e-6, 1))
    margin_m: float = number(2.0, "m", within=(0, 20))
    glimpse_radps: float = number(0.1, "rad/s", within=(1e-6, math.inf))
    coast_mps2: float = number(0.3, "m/s²", within=(0, BRAKE_LIGHTS_MPS2))
    touch_mps2: float = number(1.2, "m/s²", within=(0, 10))

    pedal_share: float = memory(0.0)  # of the way to its target that a pedal moves in a tick

    unknown_key_hint = '. For a published model, name it too, as in { model = "accumulator", gain = 3 }'

    def factors(self) -> Array:
        """Each draw of the calibration over their median. A study that sets every value takes nothing from it."""
        found = read_calibration(self.calibration)
        factors = blank(Factors, len(found.draws["delay_s"]))
        is_own = all(getattr(self, name) != estimate for name, estimate in found.response.items())
        for name, draws in found.draws.items():
            factors[name] = 1.0 if is_own else np.divide(draws, np.median(draws))
        return factors

    @model_validator(mode="before")
    @classmethod
    def _start_from_calibration(cls, table: Any) -> Any:
        if not isinstance(table, dict) or table.get("calibration", BUNDLED) == BUNDLED:
            return table
        try:
            found = read_calibration(table["calibration"])
        except ValueError as error:
            raise key_error("calibration", str(error)) from None
        return found.response | table | {"calibration": found.file}


class Factors(Record):
    delay_s: float
    press_gain: float
    foresight_s: float
    reserve_mps2: float
    lag_s: float


class Feet(Record):
    """What the driver last made of the road, and what is on its way to the pedals."""

    ticks: int
    slot: int  # where this tick goes in `needs` and `follows`
    accel_mps2: float
    need_mps2: float
    press_rate: float  # per second
    follow_mps2: float
    threshold: float  # for the integral of `press_rate`; exponentially distributed, so that presses come at that rate
    brakes_hard: bool
    saw_road: bool  # at the last tick
    needs: Annotated[Array, np.float32, (_KEPT_TICKS,)]
    follows: Annotated[Array, np.float32, (_KEPT_TICKS,)]


@rule
def start_naturalistic(model: Naturalistic, factors: Factors) -> None:
    model.delay_s = min(max(model.delay_s * factors.delay_s, DELAYS_S[0]), DELAYS_S[1])
    model.press_gain *= factors.press_gain
    model.foresight_s *= factors.foresight_s
    model.reserve_mps2 *= factors.reserve_mps2
    model.lag_s *= factors.lag_s
    model.pedal_share = pedal_share(model.lag_s)


@rule
def seen_accel(
    model: Naturalistic, limit_mps2: float, gap_m: float, closing_mps: float, lead_accel_mps2: float
) -> tuple[bool, float]:
    """Whether a lead is seen to slow or to come nearer, and its acceleration as its brake lights tell it.

    On ice, or at great speed, an approach takes half of all braking before it visibly looms. That is noticed too.
    """
    if lead_accel_mps2 < -BRAKE_LIGHTS_MPS2:
        return True, lead_accel_mps2
    if closing_mps <= 0:
        return False, 0.0
    return optics(gap_m, closing_mps)[1] >= model.gate_radps or closing_mps**2 >= limit_mps2 * gap_m, 0.0


@rule
def need(model: Naturalistic, gap_m: float, speed_mps: float, lead_mps: float, lead_accel_mps2: float) -> float:
    """The deceleration that stops `margin_m` short or, nearer than twice that, half way."""
    room_m = max(gap_m - model.margin_m, gap_m / 2)
    return min(required_decel(room_m, speed_mps, lead_mps, lead_accel_mps2), _GREATEST_NEED_MPS2)


@rule
def urge(foresight_s: float, gap_m: float, closing_mps: float, lead_accel_mps2: float) -> float:
    """The square of τ⁻¹ at the closing speed that is foreseen."""
    return (max(closing_mps - foresight_s * lead_accel_mps2, 0.0) / max(gap_m, _CONTACT_M)) ** 2


@rule
def last_moment(model: Naturalistic) -> float:
    """The time to brake at which the driver waits no longer."""
    return model.delay_s + model.lag_s + model.least_slack_s


@rule
def press_rate(
    model: Naturalistic, limit_mps2: float, gap_m: float, speed_mps: float, lead_mps: float, lead_accel_mps2: float
) -> float:
    if time_to_brake(limit_mps2, gap_m, speed_mps, lead_mps, lead_accel_mps2) <= last_moment(model):
        return _AT_ONCE_PER_S
    return model.press_gain * urge(model.foresight_s, gap_m, speed_mps - lead_mps, lead_accel_mps2)


@rule
def braking_after(decel_mps2: float, need_mps2: float, reserve_mps2: float, share: float, limit_mps2: float) -> float:
    """The deceleration a tick later. The pedal moves by a share of what is missing, so fastest in dire need."""
    return min(decel_mps2 + share * (need_mps2 + reserve_mps2 - decel_mps2), limit_mps2)


@rule
def pedal_share(lag_s: float) -> float:
    return 1 - math.exp(-TICK_S / lag_s)


@rule
def delayed(series: Array, tick: int, delay_s: float) -> float:
    """The value `delay_s` before a tick. A negative index wraps round, as the driver's short memory needs."""
    ticks_back = delay_s * (1 / TICK_S)
    whole = int(ticks_back)
    newer: float = series[tick - whole]
    older: float = series[tick - whole - 1]
    return newer + (ticks_back - whole) * (older - newer)


@rule
def draw_threshold(feet: Feet, stream: Stream) -> None:
    feet.threshold = -math.log(uniform(stream))


@rule
def remember(feet: Feet) -> None:
    feet.needs[feet.slot] = feet.need_mps2
    feet.follows[feet.slot] = feet.follow_mps2
    feet.slot = feet.slot + 1 if feet.slot + 1 < _KEPT_TICKS else 0
    feet.ticks += 1
