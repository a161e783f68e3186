"""How hard a driver brakes: on a ramp (Markkula et al. 2016), or as needed up to a limit."""

import math
from typing import Any

from glancesim.compiled.jit import rule
from glancesim.models.driving.kinematics import Ramp
from glancesim.models.responses.looming import THREAT_INVERSE_TAU
from glancesim.parameters import Parameters, number, plain
from glancesim.units import GRAVITY_MPS2

_SOURCE = "Markkula et al. 2016"
USUAL_LIMIT_MPS2 = 8.0


class Braking(Parameters):
    """A ramp up to `decel_mps2`. Its jerk is `jerk_mps3`, or else g · `jerk_gain` · max(τ⁻¹ at onset, 0.2)."""

    rivals = (("jerk_mps3", "jerk_gain"),)

    decel_mps2: float = number(
        {"normal": {"mean": 6.68, "sd": 1.69}, "clip": [1, 15]}, "m/s²", _SOURCE, within=(0.1, 15)
    )
    jerk_gain: float = number(
        {"lognormal": {"median": math.exp(1.23), "sigma": 0.62}}, "", _SOURCE, within=(0.01, 1000)
    )
    jerk_mps3: float = number(None, "m/s³", within=(0.1, math.inf))

    def unused(self) -> dict[str, str]:
        return {} if self.jerk_mps3 is None else {"jerk_gain": "beside jerk_mps3"}


class BrakingLimits(Parameters):
    """The most that the naturalistic driver asks of the brakes and, if it is given, the fastest build-up."""

    decel_mps2: float = number(
        {"normal": {"mean": USUAL_LIMIT_MPS2, "sd": 1.0}, "clip": [1, 15]}, "m/s²", within=(0.1, 15)
    )
    jerk_mps3: float = number(None, "m/s³", within=(0.1, math.inf))

    unknown_key_hint = ". The naturalistic driver has no ramp; for one, name a published model as driver.response"


def chosen_braking(table: dict[str, Any]) -> dict[str, Any]:
    """A `braking` table without the defaults, which do not carry over to another response model."""
    defaults = [
        (key, plain(field.default)) for cls in (Braking, BrakingLimits) for key, field in cls.model_fields.items()
    ]
    return {key: value for key, value in table.items() if (key, value) not in defaults}


@rule
def press_brake(ramp: Ramp, braking: Braking, onset_s: float, inverse_tau: float) -> None:
    urgent_jerk = GRAVITY_MPS2 * max(inverse_tau, THREAT_INVERSE_TAU) * braking.jerk_gain
    ramp.onset_s = onset_s
    ramp.jerk_mps3 = urgent_jerk if math.isnan(braking.jerk_mps3) else braking.jerk_mps3
    ramp.peak_mps2 = braking.decel_mps2


@rule
def adjust_brake(ramp: Ramp, peak_mps2: float, time_s: float) -> None:
    """Go on to another peak: at the ramp's jerk if it is higher, and at once if it is lower."""
    has_peaked = ramp.jerk_mps3 * (time_s - ramp.onset_s) > ramp.peak_mps2
    if has_peaked:
        ramp.onset_s = time_s - ramp.peak_mps2 / ramp.jerk_mps3
    ramp.peak_mps2 = peak_mps2
