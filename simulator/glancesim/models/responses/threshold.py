"""Brake onset a fixed time after looming is first seen above a threshold."""

import math
from typing import Literal

from glancesim.compiled.jit import rule
from glancesim.models.responses.looming import Looming, inverse_tau_reaches, time_reaching
from glancesim.parameters import Parameters, number


class Threshold(Parameters):
    """The threshold is on τ⁻¹ or, if `theta_dot_radps` is given, on θ̇ (Bärgman & Victor use 0.01 rad/s)."""

    model: Literal["threshold"] = "threshold"
    inverse_tau: float = number(0.2, "1/s", "Markkula et al. 2016", within=(0.001, 100))
    theta_dot_radps: float = number(None, "rad/s", within=(1e-5, 10))
    delay_s: float = number(0.5, "s", "Bärgman & Victor 2020", within=(0, 1000))

    def unused(self) -> dict[str, str]:
        return {} if self.theta_dot_radps is None else {"inverse_tau": "beside theta_dot_radps"}


@rule
def threshold_onset(model: Threshold, looming: Looming) -> float:
    """The brake onset of a driver who watches the road through the interval, or infinity."""
    if math.isnan(model.theta_dot_radps):
        seen_s = inverse_tau_reaches(looming, model.inverse_tau)
    else:
        seen_s = time_reaching(looming, looming.theta_dot_from, looming.theta_dot_until, model.theta_dot_radps)
    return seen_s + model.delay_s
