"""NUTS for the mixed models: PyMC states them and nutpie samples them. Data and priors are passed in, not compiled."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from glancesim.compiled.records import Array, Floats
from glancesim.inference.mixed_models.families import Beta, Family
from glancesim.inference.mixed_models.models import Glmm, Observations

_FEWEST_SLOTS = 16


@dataclass(frozen=True)
class Effort:
    """How long to sample. `draws` are kept from each chain, one in every `thin`."""

    draws: int = 3000
    tune: int = 1000
    chains: int = 4
    thin: int = 1
    workers: int = 1


@dataclass(frozen=True, eq=False)
class Chains:
    """Draws by chain and draw. The last axis is (β, σz, ε) in `population`, and the driver in `gamma`."""

    population: Floats
    gamma: Floats
    diverging: Array  # for every transition, thinned out or not

    @property
    def draws(self) -> Floats:
        return self.population.reshape(-1, 3)


def sample(model: Glmm, observations: Observations, effort: Effort, seed: int) -> Chains:
    sums = observations.sums(model.family)
    drivers, prior = sums.shape[1], model.prior
    # A compiled model has a fixed size. Its spare slots hold drivers without data, who change nothing.
    slots = max(_FEWEST_SLOTS, 1 << (drivers - 1).bit_length())
    by_driver = np.pad(np.vstack([sums, *model.family.rough_effects(sums)]), [(0, 0), (0, slots - drivers)])
    constants = [prior.beta_mean, prior.beta_sd, prior.sigma_z_scale, prior.epsilon_scale, model.limit_s]
    with quietly():
        import nutpie

        trace = nutpie.sample(
            _compiled(model.family, slots).with_data(by_driver=by_driver, constants=constants),
            draws=effort.draws * effort.thin, tune=effort.tune, chains=effort.chains, cores=effort.workers,
            seed=seed, target_accept=model.target_accept, save_warmup=False, progress_bar=False,
        )  # fmt: skip
    kept = {name: trace.posterior[name].to_numpy()[:, :: effort.thin] for name in ("beta", "sigma_z", "epsilon", "z")}
    population = np.stack([kept["beta"], kept["sigma_z"], kept["epsilon"]], axis=-1)
    beta, sigma_z = population[..., :1], population[..., 1:2]
    standard, _ = _standard_effects(kept["z"][..., :drivers], beta, sigma_z, *by_driver[3:, :drivers])
    return Chains(population, sigma_z * standard, trace.sample_stats["diverging"].to_numpy())


def sampler_versions() -> dict[str, str]:
    return {name: version(name) for name in ("pymc", "nutpie", "arviz")}


@contextmanager
def quietly() -> Iterator[None]:
    """PyMC, Numba and ArviZ warn of their own futures and caches. What matters is in the diagnostics."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _standard_effects(z: Any, beta: Any, sigma_z: Any, rough: Any, precision: Any) -> tuple[Any, Any]:
    """γ/σz from the sampler's z, and its slope in z.

    With no precision this is the paper's non-centred γ = σz z. That form stalls once a driver's data pin γ down,
    so z measures the distance from where those data put γ. The posterior is the same for any `rough` and `precision`.
    """
    variance = 1 / (1 + precision * sigma_z**2)
    slope = variance**0.5
    return precision * sigma_z * variance * (rough - beta) + slope * z, slope


@cache
def _compiled(family: Family, slots: int) -> Any:
    import nutpie
    import pymc as pm
    import pytensor.tensor as pt

    with pm.Model() as model:
        by_driver = pt.specify_shape(pm.Data("by_driver", np.ones((5, slots))), (5, slots))
        constants = pm.Data("constants", np.ones(5))
        n, a, b, rough, precision = (by_driver[row] for row in range(5))
        beta_mean, beta_sd, sigma_z_scale, epsilon_scale, limit_s = (constants[row] for row in range(5))

        beta = pm.Normal("beta", beta_mean, beta_sd, initval=0.0)
        sigma_z = pm.HalfNormal("sigma_z", sigma_z_scale, initval=0.3)
        epsilon = (pm.HalfCauchy if isinstance(family, Beta) else pm.HalfNormal)("epsilon", epsilon_scale, initval=1.0)
        standard, slope = _standard_effects(pm.Flat("z", shape=slots), beta, sigma_z, rough, precision)
        likelihood = family.log_likelihood(pt, beta + sigma_z * standard, epsilon, (n, a, b), limit_s)
        pm.Potential("drivers", pt.sum(pt.log(slope) - standard**2 / 2 + likelihood))
    return nutpie.compile_pymc_model(model)
