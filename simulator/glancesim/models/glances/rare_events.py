"""Importance sampling of long off-path glances, for crashes too rare to count.

An off-path glance lasts exp(β + σz·g + σ·z), with standard normal scores g for the driver and z for the glance. Most
runs add a shift θ to the z of one of their first few glances, and a part of it to g. A run's weight is the density of
its scores under the model, over their density under the mixture of all the choices (Hesterberg 1995). It depends on
the scores alone, so it is the same under every treatment, and it stays right when a glance is cut short or never taken.
"""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record
from glancesim.compiled.streams import Stream, normal, uniform
from glancesim.models.glances.habits import Habits
from glancesim.parameters import Parameters, number

_LEAST_SHIFT, _SHIFTS = 2, 3  # θ is 2, 3 or 4, which suits glances from 1 in 20 to 1 in a million
_LEAN = 0.3  # g moves by this much of θ: about σz / σ, for the populations that crash most


class RareEvents(Parameters):
    """One of the first `glances` off-path glances is lengthened, except in a `plain_share` of the runs."""

    glances: int = number(4, "glances", within=(1, 100))
    plain_share: float = number(0.25, "share", within=(0.01, 0.99), may_vary=False)

    @property
    def heaviest(self) -> float:
        """No run weighs more."""
        return 1 / self.plain_share


class Tilt(Record):
    """The glances that a run's weight accounts for. They are numbered by how many come after them."""

    left: int
    lengthened: int
    shift: float
    stream: Stream


@rule
def start_tilt(tilt: Tilt, habits: Habits, driver_score: float, sampling: RareEvents) -> float:
    """Choose the glance to lengthen and by how much, and return the run's weight."""
    stream, plain_share = tilt.stream, sampling.plain_share
    is_plain = uniform(stream) < plain_share
    tilt.lengthened = int(uniform(stream) * sampling.glances)
    shift = _LEAST_SHIFT + int(uniform(stream) * _SHIFTS)
    tilt.shift = 0.0 if is_plain else float(shift)
    habits.off_lean = _LEAN * tilt.shift
    g = driver_score + habits.off_lean

    first_counter = stream.counter
    tilt.left = sampling.glances
    ratios = 0.0
    while tilt.left:
        z = off_path_score(tilt, stream)
        for theta in range(_LEAST_SHIFT, _LEAST_SHIFT + _SHIFTS):
            ratios += math.exp(theta * (z + _LEAN * g) - theta**2 * (1 + _LEAN**2) / 2)
    stream.counter, tilt.left = first_counter, sampling.glances  # the clock will draw the same z again
    return 1 / (plain_share + (1 - plain_share) * ratios / (sampling.glances * _SHIFTS))


@rule
def off_path_score(tilt: Tilt, plain_stream: Stream) -> float:
    """The z of the next off-path glance."""
    if not tilt.left:
        return normal(plain_stream)
    tilt.left -= 1
    return normal(tilt.stream) + (tilt.shift if tilt.left == tilt.lengthened else 0.0)
