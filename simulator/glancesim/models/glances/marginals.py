"""Marginal posteriors rebuilt from the five summary figures that a paper prints."""

from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtri

from glancesim.compiled.records import Floats


def hpd(draws: Floats, mass: float = 0.95) -> tuple[float, float]:
    """The shortest interval that holds this share of the draws."""
    ordered = np.sort(draws)
    span = min(int(mass * len(ordered)), len(ordered) - 1)
    first = int(np.argmin(ordered[span:] - ordered[: len(ordered) - span]))
    return float(ordered[first]), float(ordered[first + span])


def normal_marginal(printed: dict[str, Any], count: int) -> Floats:
    """Evenly spaced quantiles of a normal. Where the sd is printed as 0.00, the HPD gives it."""
    low, high = printed["hpd"]
    sd = printed["sd"] or (high - low) / (2 * ndtri(0.975))
    return np.asarray(printed["mean"] + sd * _normal_scores(count))


def skewed_marginal(printed: dict[str, Any], count: int, positive: bool) -> Floats:
    """Quantiles of the Johnson SU distribution nearest the mean, sd, median and HPD, folded if positive."""
    scores = _normal_scores(count)
    mean = printed["mean"]
    sd = printed["sd"]
    target = np.array([mean, sd, printed["median"], *printed["hpd"]])
    # The ends of an HPD interval are the least precise of the five figures.
    weights = np.array([1, 1, 1, 0.3, 0.3]) / sd

    def quantiles(shape: Floats) -> Floats:
        shift, scale, skew, tail = shape
        curve = np.sinh(tail * (scores + skew))
        values = mean + sd * (shift + scale * (curve - curve.mean()) / curve.std())
        return np.asarray(np.abs(values) if positive else values)

    def misfit(shape: Floats) -> Floats:
        values = quantiles(shape)
        return np.asarray(weights * ([values.mean(), values.std(), np.median(values), *hpd(values)] - target))

    bounds = ([-2, 0.3, -5, 0.05], [2, 3, 5, 0.8])
    return quantiles(least_squares(misfit, [0, 1, 1, 0.4], bounds=bounds, xtol=1e-4, ftol=1e-4).x)


def _normal_scores(count: int) -> Floats:
    return np.asarray(ndtri((np.arange(count) + 0.5) / count))
