"""Does the Bayesian fit find the parameters that its data were drawn from?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from glancesim.compiled.records import Array, Floats
from glancesim.inference.mixed_models.families import Beta
from glancesim.inference.mixed_models.models import Glmm, Observations, Prior
from glancesim.inference.mixed_models.sampler import Effort, sample
from glancesim.models.glances.measures import glance_measures, summarise
from glancesim.models.glances.posterior import load_posterior
from glancesim.validation.checks import FALSE_ALARM, Check, Finding, Plan

# Drivers and sequences, from section II-A of Morando et al. Their mean TTT holds about 4.5 off-path glances.
PAPER_SIZES = {"manual": (7, 296), "acc_lka": (11, 1474)}
_PER_SEQUENCE = {"off_path": 4.5, "on_path": 3.5, "prc": 1.0, "ttt": 1.0}

_COVERAGE = (0.92, 0.98)
_DERIVED = ["off_p95_s", "pgd_off_2", "on_p50_s", "pgd_on_1"]
# The on-path link saturates, and the spread between drivers in TTT cannot be told from 0, in the paper too.
_NOT_IDENTIFIED = ("on_path_beta", "on_path_sigma_z", "ttt_sigma_z")

# Under the paper's priors most on-path glances and shares would round to the ends of their range.
_NARROWER = {"on_path": Prior(2, 3, beta_mean=2), "prc": Prior(0.5, 15, sigma_z_scale=0.5)}


def quick_draws(model: Glmm, observations: Observations, plan: Plan, rng: np.random.Generator) -> pd.DataFrame:
    """A short fit, for checks that make many."""
    effort = Effort(draws=750, tune=350, chains=2, workers=plan.workers)
    return pd.DataFrame(sample(model, observations, effort, int(rng.integers(1, 2**31))).draws, columns=model.columns)


def glmm_recovery(plan: Plan) -> Check:
    return coverage(plan, plan.size(40, 600))


def coverage(plan: Plan, count: int) -> Check:
    conditions = list(PAPER_SIZES)
    repeats = enumerate(plan.repeats("Recovering the mixed models", count))
    shares = pd.DataFrame([_covered(conditions[index % 2], plan, rng) for index, rng in repeats]).mean()
    low, high = np.array(stats.binom.interval(1 - FALSE_ALARM, count, 0.95)) / count
    low, high = min(low, _COVERAGE[0]), max(high, _COVERAGE[1])
    findings = [
        Finding(
            f"coverage of {name}", share, 0.95, low, high, excuse="not identified" if name in _NOT_IDENTIFIED else ""
        )
        for name, share in shares.items()
    ]
    method = (
        f"{count} data sets were drawn from populations in Morando et al.'s posterior, half of them with 7 drivers and "
        "296 sequences and half with 11 and 1,474, and fitted with the paper's priors. A 95% HPD interval must hold "
        "the true value 92–98% of the time; with few data sets the range widens to what chance allows."
    )
    return Check("Recovery of the mixed models", method, findings)


def calibration(plan: Plan) -> Check:
    return rank_uniformity(plan, plan.size(40, 400))


def rank_uniformity(plan: Plan, count: int) -> Check:
    models = [replace(model, prior=_NARROWER.get(model.name, model.prior)) for model in plan.models]
    repeats = plan.repeats("Simulation-based calibration", count)
    table = pd.DataFrame([pd.concat([_ranks(model, plan, rng) for model in models]) for rng in repeats])
    ranks = {str(name): column.to_numpy() for name, column in table.items()}
    limit = float(stats.kstwo.isf(FALSE_ALARM, count))
    findings = [
        Finding(f"distance from uniform, {name}", float(stats.kstest(values, "uniform").statistic), 0, 0, limit)
        for name, values in ranks.items()
    ]
    method = (
        f"{count} times, parameters were drawn from the prior, and data of 7 drivers from them. If the sampler is "
        "right, the true value's rank among the posterior draws is uniform, which the Kolmogorov–Smirnov distance "
        "tests. The on-path and PRC priors are narrower than the paper's, whose data would round to 0 or 1."
    )
    return Check("Simulation-based calibration", method, findings, ranks)


def _covered(condition: str, plan: Plan, rng: np.random.Generator) -> "pd.Series[bool]":
    truth = load_posterior(condition=condition).draws.sample(random_state=rng)
    fits = []
    for model in plan.models:
        driver = _design(model, condition)
        observations = Observations.simulated(model, truth[list(model.columns)].to_numpy()[0], driver, rng)
        fits.append(quick_draws(model, observations, plan, rng))
    draws = pd.concat(fits, axis="columns")
    found = summarise(draws.join(glance_measures(draws)[_DERIVED]))
    return truth.join(glance_measures(truth)[_DERIVED]).iloc[0][found.index].between(found.hpd_low, found.hpd_high)


def _ranks(model: Glmm, plan: Plan, rng: np.random.Generator) -> "pd.Series[float]":
    while True:
        truth = _from_prior(model, rng)
        observations = Observations.simulated(model, truth, _design(model, "manual"), rng)
        # Rejecting a data set on its values alone leaves the ranks uniform.
        with np.errstate(divide="ignore"):
            if np.isfinite(observations.sums(model.family)).all():
                return (quick_draws(model, observations, plan, rng) < truth).mean()


def _from_prior(model: Glmm, rng: np.random.Generator) -> Floats:
    prior = model.prior
    standard = rng.standard_cauchy() if isinstance(model.family, Beta) else rng.standard_normal()
    spreads = rng.normal(0, prior.sigma_z_scale), prior.epsilon_scale * standard
    return np.array([rng.normal(prior.beta_mean, prior.beta_sd), *np.abs(spreads)])


def _design(model: Glmm, condition: str) -> Array:
    """The driver of each observation."""
    drivers, sequences = PAPER_SIZES[condition]
    return np.arange(round(sequences * _PER_SEQUENCE[model.name])) % drivers
