import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from glancesim.inference.mixed_models.diagnostics import Diagnosis
from glancesim.inference.mixed_models.families import NUMPY
from glancesim.inference.mixed_models.models import OFF_PATH, ON_PATH, PRC, Observations
from glancesim.inference.mixed_models.sampler import Chains, Effort, sample
from support import MIXED_MODELS, within_errors

pytestmark = MIXED_MODELS


def on_path_density(y, eta, shape):
    law = stats.invgauss(3 * expit(eta) / shape, scale=shape)
    return law.logpdf(y) - law.logcdf(3)


DENSITIES = {
    OFF_PATH: lambda y, eta, sigma: stats.lognorm.logpdf(y, sigma, scale=np.exp(eta)),
    ON_PATH: on_path_density,
    PRC: lambda y, eta, phi: stats.beta.logpdf(y, phi * expit(eta), phi * expit(-eta)),
}


def simulated(model, truth, counts):
    driver = np.repeat(np.arange(len(counts)), counts)
    return Observations.simulated(model, np.array(truth), driver, np.random.default_rng(1))


@pytest.mark.parametrize("model", DENSITIES, ids=lambda model: model.name)
def test_sufficient_statistics_give_scipys_likelihood(model):
    data, points = simulated(model, (0.3, 0.1, 2), [50]), [(0.0, 1.0), (-3.0, 40.0), (1.0, 0.3), (9.0, 2.0)]
    ours = [model.family.log_likelihood(NUMPY, *point, data.sums(model.family), 3.0)[0] for point in points]
    assert np.diff(ours) == pytest.approx(np.diff([DENSITIES[model](data.values, *point).sum() for point in points]))


def test_on_path_glances_are_truncated_not_clipped():
    values = ON_PATH.family.draw(np.random.default_rng(1), np.full(5000, 2.0), 1.6)
    law = stats.invgauss(3 * expit(2) / 1.6, scale=1.6)
    assert stats.kstest(values, lambda y: law.cdf(y) / law.cdf(3)).pvalue > 1e-4


def test_the_posterior_is_that_of_quadrature():
    """With γ integrated out, a driver's log durations are multivariate normal."""
    data = simulated(OFF_PATH, (-0.2, 0.4, 0.5), [1, 2, 3, 5, 8, 13, 40])
    grid = np.meshgrid(np.linspace(-2, 2, 120), np.linspace(0.005, 2.5, 120), np.linspace(0.25, 0.8, 60))
    beta, sigma_z, sigma = grid
    density = stats.norm.logpdf(beta, 0, 2.5) + stats.norm.logpdf(sigma_z) + stats.norm.logpdf(sigma, 0, 2.5)
    for driver in range(7):
        y = np.log(data.values[data.driver == driver])
        density += stats.norm.logpdf(y.mean(), beta, np.sqrt(sigma_z**2 + sigma**2 / len(y)))
        density -= (len(y) - 1) * np.log(sigma) + len(y) * y.var() / (2 * sigma**2)
    weights, chains = np.exp(density - density.max()), sample(OFF_PATH, data, Effort(), seed=1)
    for draws, values in zip(chains.draws.T, grid, strict=True):
        mean = np.average(values, weights=weights)
        assert within_errors(draws.mean(), mean, draws.std() / np.sqrt(Diagnosis.of(chains).ess_bulk))
        assert draws.std() == pytest.approx(np.average((values - mean) ** 2, weights=weights) ** 0.5, rel=0.06)


@pytest.mark.parametrize(
    ("model", "truth"), [(OFF_PATH, (-0.2, 0.3, 0.5)), (ON_PATH, (-0.5, 0.4, 2.0)), (PRC, (0.5, 0.3, 15))]
)
def test_a_million_observations_converge(model, truth):
    chains = sample(model, simulated(model, truth, [100_000] * 10), Effort(draws=1000), seed=1)
    assert not Diagnosis.of(chains).faults
    assert within_errors(chains.draws.mean(axis=0), truth, chains.draws.std(axis=0)).all()


def test_draws_depend_on_the_seed_alone():
    data = simulated(OFF_PATH, (0, 0.2, 0.5), [9] * 5)
    runs = [sample(OFF_PATH, data, Effort(50, 50, workers=w), seed).draws for w, seed in [(1, 1), (2, 1), (1, 2)]]
    assert np.array_equal(runs[0], runs[1])
    assert not np.array_equal(runs[0], runs[2])


@pytest.mark.parametrize(("shift", "diverging", "fault"), [(0, 0, ""), (1, 0, "R-hat"), (0, 9, "diverged")])
def test_each_fault_is_seen(shift, diverging, fault):
    population, gamma = np.random.default_rng(1).normal(size=(2, 4, 1000, 3))
    gamma[0, :, 2] += shift
    faults = Diagnosis.of(Chains(population, gamma, np.arange(4000).reshape(4, -1) < diverging)).faults
    assert fault in faults[0] if fault else not faults
