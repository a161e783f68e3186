"""Whether chains can be trusted. This is the only module that uses ArviZ, whose 0.x and 1.x differ widely."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from glancesim.inference.mixed_models.sampler import Chains, quietly

# The first two limits are those of Vehtari et al. (2021), doi:10.1214/20-BA1221. The third is assumed.
MAX_R_HAT = 1.01
MIN_ESS = 400
MAX_DIVERGING = 0.001


@dataclass(frozen=True)
class Diagnosis:
    """The worst figures among β, σz, ε and every driver's γ."""

    r_hat: float
    ess_bulk: float
    ess_tail: float
    divergences: int
    transitions: int

    @classmethod
    def of(cls, chains: Chains) -> Self:
        with quietly():
            import arviz as az
            import xarray as xr

            values = np.concatenate([chains.population, chains.gamma], axis=-1)
            draws = xr.Dataset({"x": (("chain", "draw", "parameter"), values)})
            r_hat = np.max(az.rhat(draws)["x"].to_numpy())
            bulk = np.min(az.ess(draws, method="bulk")["x"].to_numpy())
            tail = np.min(az.ess(draws, method="tail", prob=(0.05, 0.95))["x"].to_numpy())
        return cls(float(r_hat), float(bulk), float(tail), int(chains.diverging.sum()), chains.diverging.size)

    @property
    def faults(self) -> list[str]:
        """Empty if the chains have converged. A figure that could not be computed is a fault."""
        ess = float(np.min([self.ess_bulk, self.ess_tail]))
        tests = {
            f"R-hat is {self.r_hat:.3f}, above {MAX_R_HAT}": self.r_hat <= MAX_R_HAT,
            f"the effective sample size is {ess:.0f}, below {MIN_ESS}": ess >= MIN_ESS,
            f"{self.divergences} of {self.transitions:,} transitions diverged": (
                self.divergences <= MAX_DIVERGING * self.transitions
            ),
        }
        return [fault for fault, passed in tests.items() if not passed]
