"""The glance metrics of Morando et al. (2020), pooled over drivers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.records import Array, Floats
from glancesim.glance_data.extractor import Extraction
from glancesim.glance_data.sequences import TOLERANCE_S
from glancesim.units import HOUR_S

PERCENTILES = (50, 85, 95, 99)


@dataclass(frozen=True)
class Measure:
    """A metric with the observations behind it: Σ values / Σ exposure, or else a quantile of the values."""

    driver: Array
    values: Floats
    exposure: Floats | None = None  # 1 each by default, which makes a mean
    quantile: float | None = None
    is_share: bool = False

    @property
    def estimate(self) -> float:
        if not len(self.values):
            return math.nan
        if self.quantile is not None:
            return float(np.quantile(self.values, self.quantile))
        return float(self.values.sum() / (len(self.values) if self.exposure is None else self.exposure.sum()))

    def by_driver(self) -> "pd.Series[float]":
        """The estimate for each driver alone."""
        values = pd.Series(self.values).groupby(self.driver)
        if self.quantile is not None:
            return values.quantile(self.quantile)
        return (
            values.mean()
            if self.exposure is None
            else values.sum() / pd.Series(self.exposure).groupby(self.driver).sum()
        )


def vts_metrics(extraction: Extraction) -> "pd.Series[float]":
    """Every metric by name. Those named `prc`, `overall_…` and `…_per_hour` cover all driving, the rest the
    complete sequences. A metric with nothing to measure is NaN."""
    return pd.Series({name: measure.estimate for name, measure in measures(extraction).items()}, name="estimate")


def measures(extraction: Extraction) -> dict[str, Measure]:
    glances, sequences, rules = extraction.glances, extraction.sequences, extraction.rules
    within = glances[glances.sequence >= 0]
    off, on = within[within.off_path], within[~within.off_path]
    all_off = glances[glances.off_path & glances.whole]
    long_s, short_s = rules.long_off_path_s - TOLERANCE_S, rules.short_on_path_s + TOLERANCE_S

    def of(table: pd.DataFrame, values: Any, **kind: Any) -> Measure:
        return Measure(table.driver.to_numpy(), np.asarray(values, dtype=np.float64), **kind)

    def per_hour(found: pd.DataFrame) -> Measure:
        drivers = np.concatenate([found.driver.to_numpy(), glances.driver.to_numpy()])
        hours = np.concatenate([np.zeros(len(found)), glances.duration_s / HOUR_S])
        return Measure(drivers, (np.arange(len(drivers)) < len(found)).astype(np.float64), hours)

    def distribution(name: str, table: pd.DataFrame) -> dict[str, Measure]:
        percentiles = {f"{name}_p{q}_s": of(table, table.duration_s, quantile=q / 100) for q in PERCENTILES}
        return {f"{name}_mean_s": of(table, table.duration_s)} | percentiles

    time_s = glances.duration_s.to_numpy()
    return {
        "prc": of(glances, time_s * ~glances.off_path, exposure=time_s, is_share=True),
        "overall_off_mean_s": of(all_off, all_off.duration_s),
        "overall_pgd_off_2": of(all_off, all_off.duration_s >= long_s, is_share=True),
        "sequences_per_hour": per_hour(sequences),
        "censored_sequences_per_hour": per_hour(extraction.censored),
        "vts_prc": of(sequences, sequences.prc, is_share=True),
        "ttt_median_s": of(sequences, sequences.ttt_s, quantile=0.5),
        "ttt_mean_s": of(sequences, sequences.ttt_s),
        "tgt_on_mean_s": of(sequences, sequences.tgt_on_s),
        "tgt_off_mean_s": of(sequences, sequences.tgt_off_s),
        "pgd_off_2": of(off, off.duration_s >= long_s, is_share=True),
        "pgd_on_1": of(on, on.duration_s <= short_s, is_share=True),
        **distribution("off", off),
        **distribution("on", on),
    }
