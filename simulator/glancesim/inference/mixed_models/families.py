"""The three likelihoods of Morando et al. (2020), equations 2–5, on each driver's sufficient statistics.

A likelihood is written against `ops`, which is NumPy and SciPy here and PyTensor in the sampler. `eta` is a
driver's β + γ, and terms that hold no parameter are left out.
"""

import math
from abc import ABC, abstractmethod
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import special

from glancesim.compiled.records import Floats
from glancesim.models.glances.durations import SEQUENCE_BREAK_S

NUMPY = SimpleNamespace(
    exp=np.exp, log=np.log, sqrt=np.sqrt, sigmoid=special.expit, erfc=special.erfc, erfcx=special.erfcx,
    gammaln=special.gammaln,
)  # fmt: skip


class Family(ABC):
    @abstractmethod
    def statistics(self, values: Floats) -> tuple[Floats, Floats]:
        """The two functions of an observation whose sums, a and b, are all that the likelihood needs."""

    @abstractmethod
    def log_likelihood(self, ops: Any, eta: Any, epsilon: Any, sums: Any, limit_s: Any) -> Any:
        """By driver. `sums` is (n, a, b), and `epsilon` the family's own parameter: σ, λ or φ."""

    @abstractmethod
    def rough_effects(self, sums: Floats) -> tuple[Floats, Floats]:
        """Roughly where each driver's own data put `eta`, and how precisely. It affects only the sampler's speed."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, eta: Floats, epsilon: Any) -> Floats:
        """One observation for each `eta`."""


class LogNormal(Family):
    def statistics(self, values: Floats) -> tuple[Floats, Floats]:
        return np.log(values), np.log(values) ** 2

    def log_likelihood(self, ops: Any, eta: Any, epsilon: Any, sums: Any, limit_s: Any) -> Any:
        n, a, b = sums
        return -n * ops.log(epsilon) - (b - 2 * eta * a + n * eta**2) / (2 * epsilon**2)

    def rough_effects(self, sums: Floats) -> tuple[Floats, Floats]:
        n, a, b = sums
        variance = (np.sum(b - a**2 / n) + 0.1) / (np.sum(n - 1) + 1)
        return a / n, n / variance

    def draw(self, rng: np.random.Generator, eta: Floats, epsilon: Any) -> Floats:
        return np.asarray(rng.lognormal(eta, epsilon))


class TruncatedInverseGaussian(Family):
    """With μ = 3 logistic(eta), and normalised by its probability below `limit_s`."""

    _PRECISE_SD = 0.25

    def statistics(self, values: Floats) -> tuple[Floats, Floats]:
        return values, 1 / values

    def log_likelihood(self, ops: Any, eta: Any, epsilon: Any, sums: Any, limit_s: Any) -> Any:
        n, a, b = sums
        rate = (1 + ops.exp(-eta)) / SEQUENCE_BREAK_S  # 1/μ
        scale = ops.sqrt(epsilon / (2 * limit_s))
        below, above = scale * (limit_s * rate - 1), scale * (limit_s * rate + 1)
        # The usual exp(2λ/μ) Φ(−·) overflows, where this form of it cannot.
        kept = (ops.erfc(-below) + ops.exp(-(below**2)) * ops.erfcx(above)) / 2
        return n * (ops.log(epsilon) / 2 - ops.log(kept)) - epsilon / 2 * (a * rate**2 - 2 * n * rate + b)

    def rough_effects(self, sums: Floats) -> tuple[Floats, Floats]:
        etas = np.linspace(-4, 6, 500)[:, None]

        def surface(shape: float) -> Floats:
            return np.asarray(self.log_likelihood(NUMPY, etas, shape, sums, SEQUENCE_BREAK_S))

        shape = max(np.geomspace(0.1, 30, 40), key=lambda shape: surface(shape).max(axis=0).sum())
        weights = special.softmax(surface(shape), axis=0)
        mean = np.sum(weights * etas, axis=0)
        variance = np.sum(weights * (etas - mean) ** 2, axis=0) + 1e-5
        # Where the link saturates the data bound eta on one side only, and no normal describes that.
        return mean, (variance < self._PRECISE_SD**2) / variance

    def draw(self, rng: np.random.Generator, eta: Floats, epsilon: Any) -> Floats:
        mean, shape = np.broadcast_arrays(SEQUENCE_BREAK_S * special.expit(eta), epsilon)
        values = np.full(mean.shape, math.inf)
        while (again := values > SEQUENCE_BREAK_S).any():
            values[again] = rng.wald(mean[again], shape[again])
        return values


class Beta(Family):
    """With mean logistic(eta) and precision φ."""

    def statistics(self, values: Floats) -> tuple[Floats, Floats]:
        return np.log(values), np.log1p(-values)

    def log_likelihood(self, ops: Any, eta: Any, epsilon: Any, sums: Any, limit_s: Any) -> Any:
        n, a, b = sums
        on, off = epsilon * ops.sigmoid(eta), epsilon * ops.sigmoid(-eta)
        return n * (ops.gammaln(epsilon) - ops.gammaln(on) - ops.gammaln(off)) + on * a + off * b

    def rough_effects(self, sums: Floats) -> tuple[Floats, Floats]:
        n, a, b = sums
        eta = (a - b) / n
        # The two geometric means fall short of 1 by about 1/2φ.
        shortfall = (np.sum(n * (1 - np.exp(a / n) - np.exp(b / n))) + 0.03) / (np.sum(n - 1) + 1)
        return eta, n * special.expit(eta) * special.expit(-eta) / (2 * shortfall)

    def draw(self, rng: np.random.Generator, eta: Floats, epsilon: Any) -> Floats:
        return np.asarray(rng.beta(epsilon * special.expit(eta), epsilon * special.expit(-eta)))
