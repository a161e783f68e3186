"""The naturalistic driver's parameters together, and how much other drivers' recordings would have changed them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from glancesim.compiled.records import Floats
from glancesim.inference.calibration.onset import Onset, OnsetLikelihood
from glancesim.inference.calibration.pedal import FIRST_PEDAL, Pedal, PedalFit
from glancesim.inference.calibration.presses import Presses
from glancesim.models.responses.naturalistic.equations import ESTIMATED
from glancesim.models.responses.naturalistic.model import Naturalistic

DRAWS = 200
_FIRST_DELAY_S, _ROUNDS = 0.3, 2


class ResponseFit:
    """The last moment to press follows from the delay and the pedal's lag, so earlier rounds settle it."""

    model, names = Naturalistic, ESTIMATED

    def __init__(self, presses: Presses, drivers: pd.Index) -> None:
        self.pedal = PedalFit(presses, drivers)
        sluggishness_s = _FIRST_DELAY_S + FIRST_PEDAL.lag_s
        for _ in range(_ROUNDS):
            self.onset = OnsetLikelihood(presses, drivers, sluggishness_s + Naturalistic().least_slack_s)
            onset, pedal = self.best(np.ones(len(drivers)))
            sluggishness_s = onset.delay_s + pedal.lag_s

    def best(self, weights: Floats) -> tuple[Onset, Pedal]:
        onset = self.onset.best(weights)
        return onset, self.pedal.best(weights, onset.delay_s)

    def estimates(self, weights: Floats) -> dict[str, float]:
        onset, pedal = self.best(weights)
        return onset._asdict() | pedal._asdict()


def resampled_weights(drivers: int, seed: int) -> Iterator[Floats]:
    """A Bayesian bootstrap: no driver is ever left out, so every draw can be fitted.

    Its weights are spread enough that a mean's percentiles give Student's interval, which few drivers widen.
    """
    widening = (stdtrit(drivers - 1, 0.975) / ndtri(0.975)) ** 2
    concentration = ((drivers - 1) / widening - 1) / drivers
    generator = np.random.default_rng(seed)
    return (drivers * generator.dirichlet(np.full(drivers, concentration)) for _ in range(DRAWS))
