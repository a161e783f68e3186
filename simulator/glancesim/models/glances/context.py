"""How the length of an off-path glance follows speed and headway."""

from glancesim.compiled.jit import rule
from glancesim.files.published import CALIBRATED, calibrated
from glancesim.parameters import Parameters, number
from glancesim.units import KMH

# Morando et al.'s drivers went faster than this, with no vehicle nearer.
OPEN_ROAD_MPS, OPEN_ROAD_M = 60 * KMH, 50.0
# The context is taken to change nothing further below these.
SLOWEST_MPS, _CLOSEST_SHARE = 18 * KMH, 0.15


class GlanceContext(Parameters):
    """A drawn duration is scaled by speed^`speed_exponent` · headway^`headway_exponent`, each as a share of its least
    on an open road."""

    speed_exponent: float = number(calibrated("glance_context", "speed_exponent"), "", CALIBRATED, within=(-2, 2))
    headway_exponent: float = number(calibrated("glance_context", "headway_exponent"), "", CALIBRATED, within=(-2, 2))


@rule
def open_road_shares(speed_mps: float, gap_m: float) -> tuple[float, float]:
    """The speed and the headway over those of an open road, and at most 1."""
    speed_share = min(max(speed_mps, SLOWEST_MPS) / OPEN_ROAD_MPS, 1.0)
    return speed_share, min(max(gap_m / (OPEN_ROAD_M * speed_share), _CLOSEST_SHARE), 1.0)


@rule
def glance_scale(context: GlanceContext, speed_mps: float, gap_m: float) -> float:
    speed_share, headway_share = open_road_shares(speed_mps, gap_m)
    return float(speed_share**context.speed_exponent * headway_share**context.headway_exponent)
