"""The group-level glance measures of Morando et al. (2020): those of the typical driver, whose γ is 0."""

import numpy as np
import pandas as pd
from scipy.special import expit

from glancesim.models.glances.durations import SEQUENCE_BREAK_S
from glancesim.models.glances.marginals import hpd

_PERCENTILES = (50, 85, 95, 99)


def glance_measures(draws: pd.DataFrame) -> pd.DataFrame:
    """Percentiles, PGDs, PRC and TTT, with a row for each posterior draw."""
    from scipy import stats  # slow to import, and a study does not need it

    off = stats.lognorm(draws.off_path_sigma, scale=np.exp(draws.off_path_beta))
    on_mu_s, on_lambda_s = SEQUENCE_BREAK_S * expit(draws.on_path_beta), draws.on_path_lambda
    on = stats.invgauss(on_mu_s / on_lambda_s, scale=on_lambda_s)
    kept = on.cdf(SEQUENCE_BREAK_S)
    measures = {f"off_p{q}_s": off.ppf(q / 100) for q in _PERCENTILES} | {"pgd_off_2": off.sf(2.0)}
    measures |= {f"on_p{q}_s": on.ppf(kept * q / 100) for q in _PERCENTILES} | {"pgd_on_1": on.cdf(1.0) / kept}
    measures |= {"vts_prc": expit(draws.prc_beta.to_numpy()), "ttt_median_s": np.exp(draws.ttt_beta.to_numpy())}
    return pd.DataFrame(measures, index=draws.index)


def summarise(draws: pd.DataFrame) -> pd.DataFrame:
    """A row per column: its posterior mean and 95% HPD interval."""
    rows = {name: (values.mean(), *hpd(values.to_numpy())) for name, values in draws.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["mean", "hpd_low", "hpd_high"])
