"""An observed glance log, measured and set beside the reference drivers and the guideline."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from glancesim.experiment.estimates.drive_metrics import measure_estimate
from glancesim.experiment.estimates.intervals import UNKNOWN, PosteriorProbe
from glancesim.glance_data import nhtsa
from glancesim.glance_data.areas import area_glances, area_measures
from glancesim.glance_data.extractor import Extraction, VtsRules, extract_vts
from glancesim.glance_data.log_format import LogFormat
from glancesim.glance_data.metrics import Measure, measures
from glancesim.glance_data.reading import Reading
from glancesim.inference.reference import compared
from glancesim.models.glances.posterior import Posterior

ONLY_CONDITION = "all"


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What a glance log shows. In a log without conditions, `condition` is "all". Shares are 0–1.

    Attributes:
        summary: a row per condition and metric: `estimate`, its 95% interval across drivers (`low`, `high`), the
            `reference` for a typical driver, the `pooled_reference`, and a `verdict` on the difference from both.
        drivers: the same metrics, a row per condition and driver.
        areas: the ISO 15007 measures, a row per condition and area.
        areas_by_driver: the same for each driver.
        trials: a row per task trial or, where the log marks none, per complete sequence.
        nhtsa_by_driver: each driver against NHTSA's three criteria.
        nhtsa: the test's result, a row per condition and trial label.
        folder: where it was written, if anywhere.
    """

    name: str
    log_format: LogFormat
    reading: Reading
    extraction: Extraction
    reference: Posterior
    summary: pd.DataFrame
    drivers: pd.DataFrame
    areas: pd.DataFrame
    areas_by_driver: pd.DataFrame
    trials: pd.DataFrame
    nhtsa_by_driver: pd.DataFrame
    nhtsa: pd.DataFrame
    folder: Path | None = None

    @property
    def log(self) -> pd.DataFrame:
        """The log in the standard columns."""
        return self.reading.log

    @property
    def sequences(self) -> pd.DataFrame:
        """A row per complete visual time-sharing sequence."""
        return self.extraction.sequences

    @property
    def conditions(self) -> list[str]:
        return list(self.summary.condition.unique())

    def __repr__(self) -> str:
        return f"<Analysis of {self.name}: {len(self.log):,} glances, {len(self.sequences):,} complete sequences>"


def analyze_log(name: str, reading: Reading, log_format: LogFormat, rules: VtsRules, reference: Posterior) -> Analysis:
    log = reading.log
    if "condition" not in log:
        log = log.assign(condition=pd.Categorical.from_codes(np.zeros(len(log), np.int8), pd.Index([ONLY_CONDITION])))
    extraction = extract_vts(log, log_format.on_path, log_format.missing, rules)
    glances = area_glances(log, log_format, rules.max_gap_s)
    trials = nhtsa.marked_trials(log, log_format) if "trial" in log else nhtsa.sequences_as_trials(extraction)
    judged = nhtsa.judge_drivers(trials)
    summaries, drivers = zip(*_by_condition(extraction), strict=True)
    return Analysis(
        name,
        log_format,
        reading,
        extraction,
        reference,
        summary=compared(pd.concat(summaries, ignore_index=True), reference, rules),
        drivers=pd.concat(drivers, ignore_index=True),
        areas=area_measures(glances, extraction, ["condition"]),
        areas_by_driver=area_measures(glances, extraction, ["condition", "driver"]),
        trials=trials,
        nhtsa_by_driver=judged,
        nhtsa=nhtsa.judge_tasks(judged),
    )


def _by_condition(extraction: Extraction) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each condition's pooled metrics, and its drivers' own."""
    for condition, glances in extraction.glances.groupby("condition", observed=True):
        names = pd.Index(glances.driver.unique()).astype(str)
        tables = {"glances": glances} | {
            name: getattr(extraction, name).loc[lambda table, own=condition: table.condition == own]
            for name in ("sequences", "censored")
        }
        number_of = names.get_indexer(glances.driver.cat.categories)
        numbered = {name: table.assign(driver=number_of[table.driver.cat.codes]) for name, table in tables.items()}
        found = measures(replace(extraction, **numbered))  # type: ignore[arg-type]
        rows = [(condition, name, m.estimate, *_interval(name, m, len(names))) for name, m in found.items()]
        drivers = pd.DataFrame({"condition": condition, "driver": names})
        drivers["known_s"] = np.bincount(numbered["glances"].driver, glances.duration_s, len(names))
        drivers["sequences"] = np.bincount(numbered["sequences"].driver, minlength=len(names))
        drivers["censored_sequences"] = np.bincount(numbered["censored"].driver, minlength=len(names))
        yield (
            pd.DataFrame(rows, columns=["condition", "metric", "estimate", "low", "high"]),
            drivers.assign(**{name: measure.by_driver() for name, measure in found.items()}),
        )


def _interval(name: str, measure: Measure, drivers: int) -> tuple[float, float]:
    """As for simulated drives, the driver is the unit that counts."""
    if math.isnan(measure.estimate) or measure.driver.min() == measure.driver.max():
        return UNKNOWN
    estimate = measure_estimate(name, measure, measure, PosteriorProbe(np.zeros((drivers, 1))), drivers)
    return estimate.mc_low, estimate.mc_high
