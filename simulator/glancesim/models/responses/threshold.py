"""Brake onset a fixed time after looming is first seen above a threshold."""

import math

from glancesim.models.mind import Mind, press
from glancesim.models.responses.looming import inverse_tau_reaches, time_reaching
from glancesim.models.responses.response import Response
from glancesim.parameters import number


class Threshold(Response):
    """The threshold is on τ⁻¹ or, if `theta_dot_radps` is given, on θ̇ (Bärgman & Victor use 0.01 rad/s)."""

    only_in_threats = True
    rivals = (("theta_dot_radps", "inverse_tau"),)

    inverse_tau: float = number(0.2, "1/s", "Markkula et al. 2016", within=(0.001, 100))
    theta_dot_radps: float = number(None, "rad/s", within=(1e-5, 10))
    delay_s: float = number(0.5, "s", "Bärgman & Victor 2020", within=(0, 1000))

    def unused(self) -> dict[str, str]:
        return {} if self.theta_dot_radps is None else {"inverse_tau": "beside theta_dot_radps"}

    def step(self, mind: Mind) -> None:
        looming = mind.looming
        if math.isnan(self.theta_dot_radps):
            seen_s = inverse_tau_reaches(looming, self.inverse_tau)
        else:
            seen_s = time_reaching(looming, looming.theta_dot_from, looming.theta_dot_until, self.theta_dot_radps)
        if mind.surprising:
            press(mind, seen_s + self.delay_s)
