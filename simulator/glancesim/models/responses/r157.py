"""The competent and careful driver of UN Regulation 157."""

import math
from typing import Literal

from glancesim.compiled.jit import rule
from glancesim.models.responses.looming import Looming, inverse_tau_reaches
from glancesim.parameters import Parameters, number
from glancesim.units import GRAVITY_MPS2

_SOURCE = "UN R157 (secondary)"


class R157(Parameters):
    """Fixed times from the first sight of a lead that brakes hard or looms, and then a fixed ramp."""

    model: Literal["r157"] = "r157"
    perception_s: float = number(0.4, "s", _SOURCE, within=(0, 10))
    reaction_s: float = number(0.75, "s", _SOURCE, within=(0, 10))
    jerk_mps3: float = number(12.65, "m/s³", _SOURCE, within=(0.1, math.inf))
    decel_mps2: float = number(0.774 * GRAVITY_MPS2, "m/s²", _SOURCE, within=(0.1, 15))
    lead_decel_mps2: float = number(5.0, "m/s²", within=(0.1, 100))
    inverse_tau: float = number(0.2, "1/s", within=(0.001, 100))


@rule
def r157_onset(model: R157, looming: Looming) -> float:
    """The brake onset of a driver who watches the road through the interval, or infinity."""
    seen_s = inverse_tau_reaches(looming, model.inverse_tau)
    if -looming.lead_accel_mps2 >= model.lead_decel_mps2 - 1e-9:
        seen_s = looming.from_s
    return seen_s + model.perception_s + model.reaction_s
