"""The mixed models beside per-observation PyMC, and the logit beside xlogit. Close other programs first.

`python benchmarks/inference.py 0.05` runs at a twentieth of the size, only to see that it works.
"""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
from xlogit import MultinomialLogit

import glancesim as gs
from glancesim.api.fit import fit_logit
from glancesim.engine.batches import all_cores
from glancesim.inference.logit.choices import POINT_NAMES
from glancesim.inference.mixed_models.diagnostics import Diagnosis
from glancesim.inference.mixed_models.models import ON_PATH, Observations
from glancesim.inference.mixed_models.sampler import Chains, Effort, quietly, sample
from glancesim.models.glances.logit import PAPER_POINTS, Cue, Focal

SCALE = float(sys.argv[1]) if sys.argv[1:] else 1.0
EFFORT = Effort(draws=round(3000 * SCALE), tune=round(1000 * SCALE), workers=min(all_cores(), 4))
DRIVERS, GLANCES, CHOICES = 11, 5100, round(200_000 * SCALE)
ACC_LKA = np.array([5.93, 0.64, 1.47])  # the medians of Morando et al.'s Table II
CUES = [cue.name.lower() for cue in Cue]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def glances(count: int) -> Observations:
    return Observations.simulated(ON_PATH, ACC_LKA, np.arange(count) % DRIVERS, np.random.default_rng(1))


def per_observation(data: Observations, target_accept: float) -> tuple[Chains, float]:
    """The model as the paper states it, in PyMC's own NUTS. The time is PyMC's, which leaves out compiling."""
    with pm.Model(), quietly():
        beta, sigma_z, shape = pm.Normal("beta", 0, 5), pm.HalfNormal("sigma_z", 1), pm.HalfNormal("shape", 3)
        gamma = pm.Deterministic("gamma", sigma_z * pm.Normal("z", shape=DRIVERS))
        mu = 3 * pm.math.sigmoid(beta + gamma)
        pm.Wald("y", mu=mu[data.driver], lam=shape, observed=data.values)
        # Normalising once per driver, not per glance, is to the peer's advantage.
        # PyMC's own Wald logcdf gave another posterior for λ, so the CDF is written out.
        root = pm.math.sqrt(shape / 3)
        kept = pm.math.invprobit(root * (3 / mu - 1)) + pm.math.exp(2 * shape / mu) * pm.math.invprobit(
            -root * (3 / mu + 1)
        )
        pm.Potential("truncation", -np.bincount(data.driver) * pm.math.log(kept))
        trace = pm.sample(
            EFFORT.draws, tune=EFFORT.tune, chains=EFFORT.chains, cores=EFFORT.workers, nuts_sampler="pymc",
            init="adapt_diag", initvals={"beta": 3.0},
            target_accept=target_accept, random_seed=1, progressbar=False, compute_convergence_checks=False,
        )  # fmt: skip
    population = np.stack([trace.posterior[name] for name in ("beta", "sigma_z", "shape")], axis=-1)
    chains = Chains(population, trace.posterior["gamma"].to_numpy(), trace.sample_stats["diverging"].to_numpy())
    return chains, trace.posterior.attrs["sampling_time"]


def report(name: str, chains: Chains, seconds: float) -> float:
    found = Diagnosis.of(chains)
    print(
        f"{name:44} {seconds:6.1f} s {found.ess_bulk / seconds:7,.0f} ESS/s {found.divergences:4} divergences, "
        f"mean λ {chains.draws[:, 2].mean():.3f}"
    )
    return found.ess_bulk / seconds


def mixed_model() -> None:
    print(f"The on-path model, {EFFORT.chains} × {EFFORT.draws} draws on {EFFORT.workers} cores; least bulk ESS")
    data, many = glances(GLANCES), glances(100 * GLANCES)
    print(f"{'compiling, once':44} {timed(lambda: sample(ON_PATH, data, Effort(10, 10), 1))[1]:6.1f} s")
    ours = report(f"glancesim, {GLANCES:,} glances", *timed(lambda: sample(ON_PATH, data, EFFORT, 1)))
    report(f"glancesim, {100 * GLANCES:,} glances", *timed(lambda: sample(ON_PATH, many, EFFORT, 1)))
    for target_accept in (ON_PATH.target_accept, 0.8):
        peer = report(f"PyMC per observation, acceptance {target_accept}", *per_observation(data, target_accept))
        print(f"{'':44} glancesim is {ours / peer:.1f}× as fast")


def traffic_choices() -> pd.DataFrame:
    """Choices made from F3 while keeping the lane: 7 constants, Time and 5 cues."""
    road = {"ring_m": 6000, "duration_s": 700 * SCALE, "signs_m": [500]}
    study = {"road": road, "traffic": {"density_per_km": 20, "truck_share": 0.1}, "driver": {"glances": "logit"}}
    model = gs.TrafficModel(study, record_every_s=60, log_choices=True)
    model.run()
    kept = "previous == 'lane_perception' and intention == 'keep_lane' and choice_set == 'all'"
    return model.choices.query(kept)[:CHOICES]


def xlogit_arguments(choices: pd.DataFrame) -> dict[str, Any]:
    """The long form, with a row per choice and point."""
    points, count, stay = np.arange(PAPER_POINTS), len(choices), Focal.LANE_PERCEPTION
    columns = {f"asc_{point}": np.tile(points == point, count) for point in points if point != stay}
    columns["time"] = np.outer(choices.enduring, points == stay).ravel()
    columns |= {cue: choices[[f"{cue}_{name}" for name in POINT_NAMES[:-1]]].to_numpy().ravel() for cue in CUES}
    return {
        "X": pd.DataFrame(columns).to_numpy(np.float64),
        "y": (choices.chosen.cat.codes.to_numpy()[:, None] == points).ravel(),
        "varnames": list(columns),
        "alts": np.tile(points, count),
        "ids": np.repeat(np.arange(count), PAPER_POINTS),
    }


def logit() -> None:
    choices, peer = traffic_choices(), MultinomialLogit()
    arguments = xlogit_arguments(choices)
    fit_logit(choices[:5000])  # imports statsmodels
    fit, ours_s = timed(lambda: fit_logit(choices))
    with quietly():
        peer_s = timed(lambda: peer.fit(**arguments, verbose=0))[1]
    print(f"\nThe logit, {len(choices):,} choices, {len(arguments['varnames'])} coefficients, with standard errors")
    print(f"{'glancesim':44} {ours_s:6.2f} s, log-likelihood {fit.log_likelihood:.2f}")
    print(f"{'xlogit':44} {peer_s:6.2f} s, log-likelihood {peer.loglikelihood:.2f}")
    print(f"{'':44} glancesim is {peer_s / ours_s:.1f}× as fast")


if __name__ == "__main__":
    logging.getLogger("pymc").setLevel(logging.ERROR)
    mixed_model()
    logit()
