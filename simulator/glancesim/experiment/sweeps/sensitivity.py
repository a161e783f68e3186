"""Sobol' indices: the share of an outcome's variance that each key causes, alone and with its interactions.

The estimators are those of Saltelli et al. (2010) and Jansen (1999). SciPy has them too, but its bootstrap takes
no seed, and a sweep's files must come out the same every time.
"""

import numpy as np
import pandas as pd

from glancesim.compiled.records import Floats

COLUMNS = ("first_order", "first_order_low", "first_order_high", "total", "total_low", "total_high")
_RESAMPLES = 1000


def saltelli_points(pairs: Floats) -> Floats:
    """From each row (a, b): the point a, then a with each coordinate in turn taken from b, then b."""
    a, b = np.hsplit(pairs, 2)
    keys = a.shape[1]
    from_b = np.vstack([np.zeros(keys), np.eye(keys), np.ones(keys)]).astype(bool)
    return np.where(from_b, b[:, None], a[:, None]).reshape(-1, keys)


def sobol_indices(outcomes: Floats, keys: int) -> pd.DataFrame:
    """A row per key, from the outcomes at `saltelli_points`. The 95% intervals resample whole rows (a, b)."""
    rows, rng = outcomes.reshape(-1, keys + 2), np.random.default_rng(0)
    resampled = [_indices(rows[rng.integers(len(rows), size=len(rows))]) for _ in range(_RESAMPLES)]
    (first, total), (low, high) = _indices(rows), np.quantile(resampled, [0.025, 0.975], axis=0)
    return pd.DataFrame(dict(zip(COLUMNS, (first, low[0], high[0], total, low[1], high[1]), strict=True)))


def _indices(rows: Floats) -> Floats:
    ends = rows[:, [0, -1]]
    change, b = rows[:, 1:-1] - rows[:, :1], rows[:, -1:] - ends.mean()
    parts = np.array([np.mean(b * change, axis=0), np.mean(change**2, axis=0) / 2])
    return parts / variance if (variance := ends.var()) > 0 else np.zeros_like(parts)
