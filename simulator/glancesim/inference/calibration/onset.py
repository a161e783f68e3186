"""When drivers press the brake: the maximum-likelihood delay, gain and foresight.

Presses come at one rate until the last moment, `press_gain` times the urge, and at another after it. A third is for all
that the recordings do not show, such as a red light. Only the first is carried into the driver.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from glancesim.compiled.records import Floats
from glancesim.inference.calibration.presses import Presses
from glancesim.models.mind import TICK_S
from glancesim.models.responses.naturalistic.equations import DELAYS_S

_DELAYS_S = np.linspace(*DELAYS_S, 46)
_FORESIGHTS_S = np.geomspace(0.05, 10, 55)
_LAGS = np.arange(1, round(DELAYS_S[1] / TICK_S) + 3)
_FIRST_RATES = (5.0, 3.0, 0.05)
_MOST_ITERATIONS, _SETTLED = 300, 1e-3
_HOPELESS = 25.0  # a grid point this far below the best log-likelihood wins in no resample


class Onset(NamedTuple):
    delay_s: float
    foresight_s: float
    press_gain: float
    late_per_s: float
    background_per_s: float


class OnsetLikelihood:
    """On a grid of delays and foresights. Each point needs only the presses, and each driver's total exposure."""

    def __init__(self, presses: Presses, drivers: pd.Index, last_moment_s: float) -> None:
        ticks, self._presses = presses.ticks, presses
        self._is_late, self._free = np.array(ticks.time_to_brake_s <= last_moment_s), np.flatnonzero(ticks.is_free)
        driver, is_press = (
            drivers.get_indexer(pd.Index(ticks.driver))[self._free],
            ticks.is_press.to_numpy()[self._free],
        )
        self._presser = driver[is_press]

        def summed(term: Floats) -> tuple[Floats, Floats]:
            """By delay: the exposure at each press, and each driver's total."""
            lagged, shares = self._lagged(term), _lag_shares(_DELAYS_S)
            return shares @ lagged[:, is_press], shares @ [np.bincount(driver, row, len(drivers)) for row in lagged]

        others = [summed(term) for term in self._terms(1.0)[1:]]
        parts = [[summed(self._terms(foresight_s)[0]), *others] for foresight_s in _FORESIGHTS_S]
        self._at_presses, self._totals = (
            np.concatenate([np.stack([term[kind] for term in terms], axis=1) for terms in parts]) for kind in range(2)
        )  # by grid point, rate, and press or driver
        self._grid = np.array([(delay_s, foresight_s) for foresight_s in _FORESIGHTS_S for delay_s in _DELAYS_S])
        self._rates = np.tile(_FIRST_RATES, (len(self._grid), 1))
        self._keep_the_likely(np.ones(len(drivers)))

    def best(self, weights: Floats) -> Onset:
        """With each driver weighted."""
        rates, log_likelihood = self._maximised(weights)
        best = int(np.argmax(log_likelihood))
        return Onset(*self._grid[best].tolist(), *rates[best].tolist())

    def chances(self, onset: Onset) -> Floats:
        """Of a press at each tick in which one could come."""
        rate = np.array(onset[2:]) @ self._terms(onset.foresight_s)
        return np.asarray(-np.expm1(-_lag_shares(np.array([onset.delay_s]))[0] @ self._lagged(rate)))

    def _terms(self, foresight_s: float) -> Floats:
        """What each rate multiplies, at each tick."""
        urges = self._presses.urges(foresight_s) * ~self._is_late
        return np.array([urges, self._is_late, np.ones(len(urges))])

    def _lagged(self, term: Floats) -> Floats:
        return TICK_S * term.take(self._free - _LAGS[:, None], mode="clip")

    def _keep_the_likely(self, weights: Floats) -> None:
        rates, log_likelihood = self._maximised(weights)
        kept = log_likelihood > log_likelihood.max() - _HOPELESS
        self._grid, self._rates = self._grid[kept], rates[kept]
        self._at_presses, self._totals = self._at_presses[kept], self._totals[kept]

    def _maximised(self, weights: Floats) -> tuple[Floats, Floats]:
        """By expectation–maximisation, at every grid point at once."""
        rates, press_weights, totals = self._rates, weights[self._presser], self._totals @ weights
        for _ in range(_MOST_ITERATIONS):
            expected = np.einsum("gr,grp->gp", rates, self._at_presses)
            presses = np.einsum("gp,grp->gr", press_weights / -np.expm1(-expected), self._at_presses)
            growth = presses / np.maximum(totals, 1e-12)
            rates = rates * growth
            if np.abs(growth[:, 0] - 1).max() < _SETTLED:
                break
        expected = np.einsum("gr,grp->gp", rates, self._at_presses)
        return rates, (np.log(-np.expm1(-expected)) + expected) @ press_weights - np.sum(rates * totals, axis=1)


def _lag_shares(delays_s: Floats) -> Floats:
    """By delay and lag: a press that shows at a tick was decided on a delay before the interval that leads up to it."""
    return np.asarray(np.maximum(1 - np.abs(1 + delays_s[:, None] / TICK_S - _LAGS), 0))
