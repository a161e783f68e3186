"""The competent and careful driver of UN Regulation 157."""

import math

from glancesim.models.mind import Mind, press
from glancesim.models.responses.looming import inverse_tau_reaches
from glancesim.models.responses.response import Response
from glancesim.parameters import number
from glancesim.units import GRAVITY_MPS2

_SOURCE = "UN R157 (secondary)"


class R157(Response):
    """Fixed times from the first sight of a lead that brakes hard or looms, and then a fixed ramp."""

    only_in_threats = True

    perception_s: float = number(0.4, "s", _SOURCE, within=(0, 10))
    reaction_s: float = number(0.75, "s", _SOURCE, within=(0, 10))
    jerk_mps3: float = number(12.65, "m/s³", _SOURCE, within=(0.1, math.inf))
    decel_mps2: float = number(0.774 * GRAVITY_MPS2, "m/s²", _SOURCE, within=(0.1, 15))
    lead_decel_mps2: float = number(5.0, "m/s²", within=(0.1, 100))
    inverse_tau: float = number(0.2, "1/s", within=(0.001, 100))

    def step(self, mind: Mind) -> None:
        lead_brakes_hard = -mind.lead_accel_mps2 >= self.lead_decel_mps2 - 1e-9
        seen_s = mind.time_s if lead_brakes_hard else inverse_tau_reaches(mind.looming, self.inverse_tau)
        if mind.surprising:
            press(mind, seen_s + self.perception_s + self.reaction_s)
