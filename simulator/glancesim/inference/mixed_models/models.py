"""The four mixed models of Morando et al. (2020), section II-D, and the observations that each one takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, Floats
from glancesim.glance_data.extractor import Extraction
from glancesim.inference.mixed_models.families import Beta, Family, LogNormal, TruncatedInverseGaussian
from glancesim.models.glances.durations import SEQUENCE_BREAK_S


@dataclass(frozen=True)
class Prior:
    """β ~ Normal, σz ~ half-normal, and ε ~ half-normal or, for the beta family, half-Cauchy."""

    beta_sd: float
    epsilon_scale: float
    sigma_z_scale: float = 1.0
    beta_mean: float = 0.0


@dataclass(frozen=True)
class Glmm:
    """y ~ family(β + γ, ε), with a driver's γ ~ Normal(0, σz)."""

    name: str
    label: str
    family: Family
    epsilon: str
    prior: Prior
    target_accept: float = 0.9
    limit_s: float = SEQUENCE_BREAK_S  # where the likelihood is truncated, in the family that is

    @property
    def columns(self) -> tuple[str, str, str]:
        """The names of β, σz and ε among a posterior's draws."""
        return f"{self.name}_beta", f"{self.name}_sigma_z", f"{self.name}_{self.epsilon}"


_LOG_NORMAL = LogNormal()
OFF_PATH = Glmm("off_path", "Off-path glance (s)", _LOG_NORMAL, "sigma", Prior(2.5, 2.5))
# The saturating link leaves a cliff on one side of the posterior, which needs short steps.
ON_PATH = Glmm("on_path", "On-path glance (s)", TruncatedInverseGaussian(), "lambda", Prior(5, 3), target_accept=0.99)
PRC = Glmm("prc", "Share of a sequence on-path", Beta(), "phi", Prior(10, 5))
TTT = Glmm("ttt", "Total task time (s)", _LOG_NORMAL, "sigma", Prior(25, 5))
GLMMS = (OFF_PATH, ON_PATH, PRC, TTT)


@dataclass(frozen=True, eq=False)
class Observations:
    """Values, each with the number of its driver, counted from 0 without gaps."""

    driver: Array
    values: Floats

    @classmethod
    def simulated(cls, model: Glmm, truth: Floats, driver: Array, rng: np.random.Generator) -> Self:
        """New drivers from the population with this (β, σz, ε)."""
        beta, sigma_z, epsilon = truth
        eta = rng.normal(beta, sigma_z, driver.max() + 1)
        return cls(driver, model.family.draw(rng, eta[driver], epsilon))

    def sums(self, family: Family) -> Floats:
        """The rows n, a and b, with a column per driver."""
        return np.array([np.bincount(self.driver, weights) for weights in (None, *family.statistics(self.values))])


def observe(extraction: Extraction, sequences: pd.DataFrame) -> tuple[list[str], dict[str, Observations]]:
    """The drivers of some of an extraction's complete sequences, and each model's observations in them."""
    driver, names = pd.factorize(sequences["driver"])
    glances = extraction.glances[extraction.glances["sequence"].isin(sequences.index)]
    owner = driver[sequences.index.get_indexer(pd.Index(glances["sequence"]))]
    duration_s, off = glances["duration_s"].to_numpy(), glances["off_path"].to_numpy()
    return [str(name) for name in names], {
        OFF_PATH.name: Observations(owner[off], duration_s[off]),
        ON_PATH.name: Observations(owner[~off], duration_s[~off]),
        PRC.name: Observations(driver, sequences["prc"].to_numpy()),
        TTT.name: Observations(driver, sequences["ttt_s"].to_numpy()),
    }
