"""How hard drivers brake: the reserve and the lag that best give the recorded deceleration through each press."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from glancesim.compiled.records import Floats
from glancesim.inference.calibration.presses import Presses
from glancesim.inference.calibration.replaying import brake_along
from glancesim.models.responses.braking import USUAL_LIMIT_MPS2
from glancesim.models.responses.naturalistic.model import Naturalistic

# Beyond this a residual counts by its size and not its square, since drivers also brake for what no radar shows.
_OUTLYING_MPS2 = 0.5


class Pedal(NamedTuple):
    reserve_mps2: float
    lag_s: float


FIRST_PEDAL = Pedal(0.5, 0.5)


class PedalFit:
    """Over the presses in which the lead called for braking."""

    def __init__(self, presses: Presses, drivers: pd.Index) -> None:
        self.presses = presses.table[presses.table.peak_need_mps2 > 0]
        self._spans = np.ascontiguousarray(self.presses[["first", "stop"]])
        self._needs, self._decels = np.array(presses.ticks.need_mps2), -np.array(presses.ticks.accel_mps2)
        self._lengths = self._spans[:, 1] - self._spans[:, 0]
        self._observed = np.concatenate([self._decels[first:stop] for first, stop in self._spans])
        self._driver = np.repeat(drivers.get_indexer(pd.Index(self.presses.driver)), self._lengths)

    def best(self, weights: Floats, delay_s: float) -> Pedal:
        """With each driver weighted."""

        def residuals(values: Floats) -> Floats:
            error = (self._predicted(delay_s, Pedal(*values)) - self._observed) / _OUTLYING_MPS2
            return np.asarray(error * np.sqrt(2 * weights[self._driver] / (1 + np.sqrt(1 + error**2))))

        specs = [spec for name in Pedal._fields if (spec := Naturalistic.spec(name))]
        bounds = [spec.low for spec in specs], [spec.high for spec in specs]
        return Pedal(*least_squares(residuals, FIRST_PEDAL, bounds=bounds, ftol=1e-6).x.tolist())

    def peaks(self, delay_s: float, pedal: Pedal) -> Floats:
        """The hardest braking in each press."""
        return np.maximum.reduceat(self._predicted(delay_s, pedal), np.cumsum(self._lengths) - self._lengths)

    def _predicted(self, delay_s: float, pedal: Pedal) -> Floats:
        predicted = np.empty(len(self._observed))
        settings = tuple(map(float, (delay_s, *pedal, USUAL_LIMIT_MPS2)))
        brake_along(self._needs, self._decels, self._spans, settings, predicted)
        return predicted
