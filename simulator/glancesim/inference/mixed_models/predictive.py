"""Posterior predictive checks: could the fitted drivers have produced the data?"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from glancesim.compiled.records import Floats
from glancesim.glance_data.sequences import TOLERANCE_S
from glancesim.inference.mixed_models.conditions import ConditionFit
from glancesim.inference.mixed_models.models import OFF_PATH, ON_PATH, PRC, TTT, Glmm

_REPLICATES = 400
_MOST_OBSERVATIONS = 10_000
_STATISTICS: dict[Glmm, dict[str, Callable[[Floats], Floats]]] = {
    OFF_PATH: {
        "off_p50_s": lambda y: np.median(y, axis=-1),
        "off_p95_s": lambda y: np.quantile(y, 0.95, axis=-1),
        "pgd_off_2": lambda y: np.mean(y >= 2 - TOLERANCE_S, axis=-1),
    },
    ON_PATH: {
        "on_p50_s": lambda y: np.median(y, axis=-1),
        "pgd_on_1": lambda y: np.mean(y <= 1 + TOLERANCE_S, axis=-1),
    },
    PRC: {"vts_prc": lambda y: np.mean(y, axis=-1)},
    TTT: {"ttt_median_s": lambda y: np.median(y, axis=-1)},
}


def replicate(fit: ConditionFit, model: Glmm, driver: int | None = None) -> tuple[Floats, Floats]:
    """The observations of one driver or of all, and rows of data like them, each from one posterior draw."""
    observations, chains = fit.data.observations[model.name], fit.chains[model.name]
    rng = np.random.default_rng(0)
    rows = np.arange(len(observations.driver)) if driver is None else np.flatnonzero(observations.driver == driver)
    rows = rng.permutation(rows)[:_MOST_OBSERVATIONS]
    picked = rng.integers(len(chains.draws), size=_REPLICATES)
    beta, _, epsilon = chains.draws[picked].T[:, :, None]
    gamma = chains.gamma.reshape(len(chains.draws), -1)[picked][:, observations.driver[rows]]
    return observations.values[rows], model.family.draw(rng, beta + gamma, epsilon)


def predictive_table(fit: ConditionFit) -> pd.DataFrame:
    """Each measure in the pooled data, beside the range that holds 99% of replicated data sets."""
    rows = []
    for model, statistics in _STATISTICS.items():
        observed, replicated = replicate(fit, model)
        for name, statistic in statistics.items():
            rows.append((name, float(statistic(observed)), *np.quantile(statistic(replicated), [0.005, 0.995])))
    table = pd.DataFrame(rows, columns=["measure", "observed", "low", "high"])
    return table.assign(fits=table.observed.between(table.low, table.high))
