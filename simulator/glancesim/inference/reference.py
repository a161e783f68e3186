"""Morando et al.'s drivers as a yardstick for a log's metrics."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import betainc, expit, log_ndtr, ndtr, ndtri

from glancesim.compiled.records import Array, Floats
from glancesim.glance_data.extractor import VtsRules
from glancesim.glance_data.metrics import PERCENTILES
from glancesim.models.glances.durations import SEQUENCE_BREAK_S
from glancesim.models.glances.posterior import Posterior

HIGHER, LOWER, UNCLEAR = "higher", "lower", "unclear"

_DRAWS, _TINY = 200, 1e-12
_DRIVER_SCORES = ndtri((np.arange(21) + 0.5) / 21)  # equally likely drivers
_ENDS = ("", "_low", "_high")


def is_comparable(metric: str, rules: VtsRules) -> bool:
    """Whether these rules define a metric as the reference does."""
    own = {"pgd_off_2": ["long_off_path_s"], "pgd_on_1": ["short_on_path_s"]}.get(metric, [])
    keys = [] if metric == "prc" else ["max_on_path_s", "min_off_glances", *own]
    return all(getattr(rules, key) == getattr(VtsRules(), key) for key in keys)


def compared(summary: pd.DataFrame, reference: Posterior, rules: VtsRules) -> pd.DataFrame:
    """A log's metrics beside the paper's, which are a typical driver's, and beside its drivers pooled as a log's are.

    Pooling alone moves some metrics by several points, so a verdict must hold against both.
    """
    typical = reference.summary().set_axis([f"reference{end}" for end in _ENDS], axis="columns")
    typical.loc["prc", "reference"] = reference.overall_prc
    paper = typical.join(pooled_metrics(reference))
    table = summary.join(paper.loc[[name for name in paper.index if is_comparable(name, rules)]], on="metric")
    side, pooled_side = _side(table, "reference"), _side(table, "pooled_reference")
    agreed = np.where(side == pooled_side, side, 0 * side)
    return table.assign(verdict=np.select([agreed > 0, agreed < 0, agreed == 0], [HIGHER, LOWER, UNCLEAR], ""))


def pooled_cdf(reference: Posterior, model: str, grid: Floats) -> Floats:
    """The distribution of `off_path`, `on_path`, `ttt` or `prc` over all drivers, a row per posterior draw."""
    draws = reference.draws.iloc[:: max(len(reference.draws) // _DRAWS, 1)]
    d = {name.removeprefix(f"{model}_"): draws[name].to_numpy()[:, None, None] for name in draws.columns}
    effect = d["beta"] + d["sigma_z"] * _DRIVER_SCORES[:, None]
    if model == "prc":
        cdf = betainc(expit(effect) * d["phi"], expit(-effect) * d["phi"], np.minimum(grid, 1))
    elif model == "on_path":
        on_path = partial(_inverse_gaussian_cdf, SEQUENCE_BREAK_S * expit(effect), d["lambda"])
        cdf = np.minimum(on_path(np.maximum(grid, _TINY)) / on_path(np.array(SEQUENCE_BREAK_S)), 1)
    else:
        cdf = ndtr((np.log(np.maximum(grid, _TINY)) - effect) / d["sigma"])
    if model in ("prc", "ttt"):
        return np.asarray(np.mean(cdf, axis=1))
    # A driver with shorter glances makes more of them. The other zone's glances last about a second.
    rate = 1 / (np.expand_dims(np.trapezoid(1 - cdf, grid), -1) + 1.0)
    return np.asarray((cdf * rate).sum(axis=1) / rate.sum(axis=1))


def _inverse_gaussian_cdf(mean: Floats, shape: Floats, x: Floats) -> Floats:
    """As `scipy.stats` has it, whose import would be a twentieth of a study's time."""
    scale = np.sqrt(shape / x)
    return np.asarray(ndtr(scale * (x / mean - 1)) + np.exp(2 * shape / mean + log_ndtr(-scale * (x / mean + 1))))


def pooled_metrics(reference: Posterior) -> pd.DataFrame:
    """Metrics of sequences over all drivers: the posterior mean, and its 95% interval."""
    grids = {"off": np.linspace(0, 6, 121), "on": np.linspace(0, SEQUENCE_BREAK_S, 61)}
    grids |= {"ttt": np.linspace(0, 30, 61), "prc": np.linspace(0, 1, 41)}
    cdfs = {
        name: pooled_cdf(reference, f"{name}_path" if name in ("off", "on") else name, grids[name]) for name in grids
    }

    def quantile(name: str, share: float) -> list[float]:
        return [np.interp(share, cdf, grids[name]) for cdf in cdfs[name]]

    draws = {f"{zone}_p{q}_s": quantile(zone, q / 100) for zone in ("off", "on") for q in PERCENTILES}
    draws["pgd_off_2"] = [1 - np.interp(2, grids["off"], cdf) for cdf in cdfs["off"]]
    draws["pgd_on_1"] = [np.interp(1, grids["on"], cdf) for cdf in cdfs["on"]]
    draws["ttt_median_s"] = quantile("ttt", 0.5)
    draws["vts_prc"] = [np.trapezoid(1 - cdf, grids["prc"]) for cdf in cdfs["prc"]]
    rows = {name: [np.mean(values), *np.quantile(values, [0.025, 0.975])] for name, values in draws.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=[f"pooled_reference{end}" for end in _ENDS])


def _side(table: pd.DataFrame, other: str) -> Array:
    """±1 where the 95% interval of the difference excludes 0, by Zou & Donner's MOVER; NaN where there is none."""
    middle, low, high = (table[other + end] for end in _ENDS)
    excess = table.estimate - middle
    below = np.hypot(table.estimate - table.low, high - middle)
    above = np.hypot(table.high - table.estimate, middle - low)
    return np.select([excess > below, excess < -above, np.isfinite(below)], [1.0, -1.0, 0.0], np.nan)
