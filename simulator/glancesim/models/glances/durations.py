"""The inverse-Gaussian distribution of on-path glances, on either side of the 3 s that ends a sequence."""

import math

from glancesim.compiled.jit import entry_point, rule
from glancesim.compiled.streams import Stream, normal, uniform

SEQUENCE_BREAK_S = 3.0


@rule
def _normal_cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / math.sqrt(2))


@entry_point
def conditional_means(mean: float, shape: float) -> tuple[float, float]:
    """E[X | X ≤ 3 s] and E[X | X > 3 s]."""
    scale = math.sqrt(shape / SEQUENCE_BREAK_S)
    direct = _normal_cdf(scale * (SEQUENCE_BREAK_S / mean - 1))
    z = scale * (SEQUENCE_BREAK_S / mean + 1)
    # Past z = 30 the product is zero, but its first factor would overflow.
    mirrored = math.exp(2 * shape / mean) * _normal_cdf(-z) if z < 30 else 0.0
    share_below = direct + mirrored
    mean_below = mean * (direct - mirrored)
    return mean_below / share_below, (mean - mean_below) / (1 - share_below)


@rule
def inverse_gaussian(stream: Stream, mean: float, shape: float, length_biased: bool) -> float:
    """A draw by Michael, Schucany & Haas (1976). Weighted by its length, X is distributed as mean²/X."""
    y = mean * normal(stream) ** 2 / (2 * shape)
    larger_root = mean * (1 + y + math.sqrt(y * (2 + y)))
    take_larger = uniform(stream) < mean / (mean + larger_root)
    return larger_root if take_larger != length_biased else mean * mean / larger_root


@rule
def short_glance(stream: Stream, mean: float, shape: float, length_biased: bool) -> float:
    """An on-path glance within a sequence: truncated at 3 s, not clipped."""
    while True:
        duration = inverse_gaussian(stream, mean, shape, length_biased)
        if duration <= SEQUENCE_BREAK_S:
            return duration


@rule
def stretched(duration: float, stretch: float) -> float:
    return SEQUENCE_BREAK_S + stretch * (duration - SEQUENCE_BREAK_S)


@rule
def long_glance(stream: Stream, mean: float, shape: float, stretch: float, length_biased: bool) -> float:
    """An on-path glance that ends a sequence: the tail above 3 s, with its excess stretched."""
    while True:
        raw = inverse_gaussian(stream, mean, shape, length_biased)
        duration = stretched(raw, stretch)
        # The bias must follow the stretched length, where the proposal's follows the raw one.
        accepted = not length_biased or uniform(stream) * raw * max(stretch, 1.0) < duration
        if raw > SEQUENCE_BREAK_S and accepted:
            return duration
