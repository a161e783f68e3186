"""The optical signs of a threat ahead, over one interval of time."""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record
from glancesim.models.driving.kinematics import crossing_share

# A driver whose eyes are on the road while τ⁻¹ reaches this has seen the threat (Markkula et al. 2016).
THREAT_INVERSE_TAU = 0.2
_WIDTH_M = 1.8
_CONTACT_M = 0.01  # keeps looming finite in the step where the gap closes


class Looming(Record):
    """τ⁻¹ (1/s) and θ̇ (rad/s) at both ends of an interval, from the state at `sensed_s`."""

    from_s: float
    until_s: float
    inverse_tau_from: float
    inverse_tau_until: float
    theta_dot_from: float
    theta_dot_until: float
    expected_inverse_tau: float  # what a working ACC would give
    sensed_s: float


@rule
def optics(gap_m: float, closing_mps: float) -> tuple[float, float]:
    """τ⁻¹ = closing speed / gap, and the rate θ̇ at which the lead's image widens."""
    gap_m = max(gap_m, _CONTACT_M)
    return closing_mps / gap_m, _WIDTH_M * closing_mps / (gap_m**2 + _WIDTH_M**2 / 4)


@rule
def time_reaching(looming: Looming, before: float, after: float, level: float) -> float:
    """The first time in the interval at which a measure is at a level or above; infinite if there is none."""
    share = crossing_share(before, after, level)
    return looming.from_s + share * (looming.until_s - looming.from_s) if share <= 1 else math.inf


@rule
def inverse_tau_reaches(looming: Looming, level: float) -> float:
    return time_reaching(looming, looming.inverse_tau_from, looming.inverse_tau_until, level)


@rule
def inverse_tau_at(looming: Looming, time_s: float) -> float:
    share = max(time_s - looming.from_s, 0.0) / max(looming.until_s - looming.from_s, 1e-12)
    return looming.inverse_tau_from + share * (looming.inverse_tau_until - looming.inverse_tau_from)
