"""Routine car following: the Intelligent Driver Model (Treiber, Hennecke & Helbing 2000)."""

import math

from glancesim.compiled.jit import rule
from glancesim.parameters import Parameters, memory, number


class Following(Parameters):
    """Unless `headway_s` is given, a driver keeps `usual_headway_s`, or any shorter one that it is placed at.

    Braking beyond `max_decel_mps2` is an emergency.
    """

    rivals = (("usual_headway_s", "headway_s"),)

    headway_s: float = number(None, "s", within=(0.1, 20))
    usual_headway_s: float = number(
        {"lognormal": {"median": 1.5, "sigma": 0.3}, "clip": [0.8, 3]}, "s", within=(0.1, 20)
    )
    standstill_gap_m: float = number(2.0, "m", within=(0.1, 20))
    accel_mps2: float = number(1.4, "m/s²", within=(0.1, 10))
    decel_mps2: float = number(2.0, "m/s²", within=(0.1, 10))
    max_decel_mps2: float = number(3.0, "m/s²", within=(0.1, 10))

    caution: float = memory(0.0)  # 1 / (2√(a·b)), kept because the root would cost a tenth of each step

    def unused(self) -> dict[str, str]:
        return {} if self.headway_s is None else {"usual_headway_s": "beside headway_s"}


@rule
def start_following(following: Following) -> None:
    following.caution = 1 / (2 * math.sqrt(following.accel_mps2 * following.decel_mps2))
    if math.isnan(following.headway_s):
        following.headway_s = following.usual_headway_s


@rule
def accept_gap(following: Following, speed_mps: float, gap_m: float) -> None:
    """Want no more than this gap at this speed."""
    following.standstill_gap_m = min(following.standstill_gap_m, gap_m)
    following.headway_s = min(following.headway_s, (gap_m - following.standstill_gap_m) / speed_mps)


@rule
def free_road(following: Following, speed_mps: float, desired_mps: float) -> float:
    return following.accel_mps2 * (1 - (speed_mps / desired_mps) ** 4)


@rule
def interaction(following: Following, speed_mps: float, gap_m: float, lead_mps: float) -> float:
    """The deceleration that a lead adds. IDM's acceleration is `free_road` less this."""
    braking_m = speed_mps * (speed_mps - lead_mps) * following.caution
    wanted_gap_m = following.standstill_gap_m + max(speed_mps * following.headway_s + braking_m, 0.0)
    return following.accel_mps2 * (wanted_gap_m / max(gap_m, 0.01)) ** 2


@rule
def equilibrium_desired_speed(following: Following, speed_mps: float, gap_m: float) -> float:
    """The desired speed at which this speed and gap are an equilibrium, up to 1.3 times the speed."""
    pull = 1 - interaction(following, speed_mps, gap_m, speed_mps) / following.accel_mps2
    return speed_mps / math.sqrt(math.sqrt(max(pull, 1.3**-4)))
