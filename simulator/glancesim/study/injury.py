"""The risk of injury in a crash."""

from scipy.special import expit

from glancesim.compiled.records import Floats
from glancesim.parameters import Parameters, number

_SOURCE = "Wang 2022 (secondary)"


class Injury(Parameters):
    """P(MAIS2+) = logistic(intercept + per_mps · Δv) for the driver of the struck vehicle."""

    intercept: float = number(-6.1818, "logit", _SOURCE, within=(-100, 100), may_vary=False)
    per_mps: float = number(0.3315, "logit per m/s", _SOURCE, within=(0, 100), may_vary=False)

    def risk(self, delta_v_mps: Floats) -> Floats:
        return expit(self.intercept + self.per_mps * delta_v_mps)
