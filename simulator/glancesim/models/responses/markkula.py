"""Brake onset as a share of the time left to collision (Markkula et al. 2016)."""

import math

from glancesim.compiled.jit import rule
from glancesim.models.driving.kinematics import time_to_inverse_tau
from glancesim.models.mind import Mind, press
from glancesim.models.responses.looming import inverse_tau_reaches
from glancesim.models.responses.response import Response
from glancesim.parameters import memory, number

_SOURCE = "Markkula et al. 2016"


class Markkula2016(Response):
    """t₀ + α(t_collision − t₀), where t₀ is when τ⁻¹ ≥ 0.2 is first seen. With α ≥ 1 the driver never brakes."""

    sees_off_path = True
    only_in_threats = True

    inverse_tau: float = number(0.2, "1/s", _SOURCE, within=(0.1, 100))
    alpha_on_path: float = number({"normal": {"mean": 0.22, "sd": 0.29}}, "", _SOURCE, within=(-10, 100))
    alpha_off_path: float = number(
        {"lognormal": {"median": math.exp(-1.40), "sigma": 0.71}}, "", _SOURCE, within=(0, 100)
    )

    crossed_off_path: bool = memory(False)  # the threat became visible while the eyes were away

    def step(self, mind: Mind) -> None:
        if mind.is_new_threat:
            self.crossed_off_path = False
        if mind.off_path:
            self.crossed_off_path |= inverse_tau_reaches(mind.looming, self.inverse_tau) < math.inf
        elif mind.surprising:
            press(mind, markkula_onset(self, mind))


@rule
def markkula_onset(model: Markkula2016, mind: Mind) -> float:
    """The onset for a driver who watches the road through the interval, or infinity while it is undecided.

    A negative α brakes before t₀, so t₀ is then foreseen, as is the collision, with the lead braking on as it is.
    """
    looming = mind.looming
    alpha = model.alpha_off_path if model.crossed_off_path else model.alpha_on_path
    state = mind.gap_m, mind.speed_mps, mind.lead_speed_mps, mind.lead_accel_mps2
    seen_s = inverse_tau_reaches(looming, model.inverse_tau)
    if alpha < 0 and seen_s == math.inf:
        seen_s = looming.sensed_s + time_to_inverse_tau(model.inverse_tau, *state)
    collision_s = looming.sensed_s + time_to_inverse_tau(math.inf, *state)
    if alpha >= 1 or max(seen_s, collision_s) == math.inf:
        return math.inf
    onset_s = seen_s + alpha * (collision_s - seen_s)
    return max(onset_s, looming.from_s) if min(onset_s, seen_s) <= looming.until_s else math.inf
