"""A Bayesian bootstrap over a log's drivers (Rubin 1981), to show what so few people leave unknown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaincinv

from glancesim.compiled.records import Array, Floats
from glancesim.compiled.streams import key_of

RESAMPLES, FEWEST_DRIVERS = 200, 3
_DIGITS = 3  # of a duration, which bounds the size of a table


def driver_weights(names: Sequence[str]) -> Floats:
    """A row per resample, and a column per driver; one row of equal weights if drivers are too few.

    The shape (n − 2)/n gives a mean the variance s²/n. Each driver has every quantile once, in an order that
    follows from the name, so a driver who is in several conditions weighs alike in all, and they stay paired.
    """
    if len(names) < FEWEST_DRIVERS:
        return np.ones((1, len(names)))
    quantiles = gammaincinv(1 - 2 / len(names), (np.arange(RESAMPLES) + 0.5) / RESAMPLES)
    # This generator's stream is frozen across NumPy versions.
    return np.column_stack([np.random.RandomState(key_of(name) % 2**32).permutation(quantiles) for name in names])


def weighted_counts(glances: pd.DataFrame, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct durations in rising order, and their weight in each resample. `driver` is a column of `weights`."""
    exact_s = glances.duration_s.to_numpy()
    scale = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(np.maximum(exact_s, 1.0))))
    durations_s, place = np.unique(np.maximum(np.round(exact_s * scale), 1) / scale, return_inverse=True)
    counts = sparse.coo_array((np.ones(len(place)), (place, glances.driver)), (len(durations_s), weights.shape[1]))
    return durations_s, np.asarray(counts @ weights.T).T


def features(off_path: Array, on_path: Array) -> Floats:
    """Each resample in terms that outcomes follow almost linearly.

    A crash needs a glance that outlasts some slack s, and time 0 falls in one with chance E[(off − s)₊] / E[cycle].
    """

    def mean_of(table: Array, values: Array) -> Floats:
        return np.asarray((np.diff(table["share_so_far"], prepend=0) * values).sum(axis=1))

    off_s, on_s, means_s = (
        off_path["duration_s"],
        on_path["duration_s"],
        [t["mean_s"][:, 0] for t in (off_path, on_path)],
    )
    exposures = [mean_of(off_path, np.maximum(off_s - slack_s, 0)) / sum(means_s) for slack_s in (0, 1, 2, 3)]
    shares = mean_of(off_path, off_s >= 2), mean_of(on_path, on_s <= 1), mean_of(on_path, on_s > 3)
    return np.column_stack([*exposures, *means_s, *shares])
