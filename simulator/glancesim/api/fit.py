"""The calls behind `glancesim fit`: a glance log in, a driver model out."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import tomli_w

from glancesim.analysis.columns import find_columns
from glancesim.analysis.extractor import extract_vts
from glancesim.analysis.log_format import LogFormat
from glancesim.analysis.logs import folded
from glancesim.analysis.plausibility import refuse_unnamed_loss
from glancesim.analysis.reading import FormatSource, LogSource, log_name, log_provenance, read_log
from glancesim.attention.logit import LOGIT_FILE
from glancesim.core.errors import InputError, check_whole, known
from glancesim.core.folders import REPORT, seal, staged_if_wanted
from glancesim.core.spreadsheets import write_csv
from glancesim.core.streams import MAX_SEED
from glancesim.inference.choices import choices_from_fixations
from glancesim.inference.comparison import read_rope
from glancesim.inference.conditions import ConditionData, fit_condition, split_conditions
from glancesim.inference.models import GLMMS, Glmm
from glancesim.inference.results import Fit
from glancesim.inference.sampler import Effort, sampler_versions
from glancesim.inference.storing import FIT_FILES, store_fit
from glancesim.runs.workers import Progress, thread_count

if TYPE_CHECKING:
    from glancesim.inference.logit import LogitFit

COEFFICIENTS_FILE = "coefficients.csv"
_FORMAT = 1


class UnusableFitWarning(UserWarning):
    """A fit has not converged, or rests on too few data, and a study will refuse it."""


def fit(
    log: LogSource,
    log_format: FormatSource = None,
    *,
    reference: str | None = None,
    rope: Mapping[str, float] | None = None,
    draws: int = Effort.draws,
    seed: int = 1,
    workers: int | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Fit Morando et al.'s four mixed models to the complete time-sharing sequences of each condition in a log.

    Args:
        log: a file or a DataFrame, read as `log_format` says.
        reference: the condition that the others are compared with; the log's first by default.
        rope: half-widths of the regions of practical equivalence, such as `{"pgd_off_2": 0.01}`.
        draws: for each of the four chains.
        workers: chains at a time; all cores by default. Results do not depend on it.
        out: the folder for the fit and its report, which a study can name as its `posterior`.
        progress: called with a stage's name, the work done and its total.

    Raises:
        InputError: if the log cannot be read, or no condition has enough drivers and sequences.

    Warns:
        UnusableFitWarning: if a study would refuse the result.
    """
    check_whole("draws", draws, 10, 50_000)
    check_whole("seed", seed, 0, MAX_SEED)
    log_format, half_widths = LogFormat.read(log_format, "log_format"), read_rope(rope or {})
    name = log_name(log)
    refuse_unnamed_loss(table := read_log(log, log_format), log_format, name)
    extraction = extract_vts(table, log_format.on_path, log_format.missing)
    usable, skipped = _usable(list(split_conditions(extraction)), reference, name)
    effort, done = Effort(draws, workers=thread_count(workers)), count()

    def starting(model: Glmm) -> None:
        if progress:
            progress("Compiling and sampling the models", next(done), len(usable) * len(GLMMS))

    with staged_if_wanted(out, "fit", (*FIT_FILES, REPORT)) as folder:
        conditions = {data.name: fit_condition(data, effort, seed, starting) for data in usable}
        result = Fit(name, conditions, skipped, half_widths, None if out is None else Path(out))
        if folder is not None:
            from glancesim.report.fit.page import write_fit_report  # matplotlib is slow to import

            settings = {"seed": seed, "draws": draws, "chains": effort.chains, "sampler": sampler_versions()}
            store_fit(result, folder)
            write_fit_report(result, settings, folder / REPORT)
            seal(folder, _provenance("fit", log, log_format) | settings | {"problems": result.problems})
    if result.problems:
        warnings.warn(f"a study will refuse {'; '.join(result.problems)}", UnusableFitWarning, stacklevel=2)
    return result


def fit_logit(
    data: LogSource,
    log_format: FormatSource = None,
    *,
    areas: Mapping[str, str] | None = None,
    out: str | Path | None = None,
) -> "LogitFit":
    """Estimate the focal-point logit by maximum likelihood.

    Args:
        data: a table of choices as `TrafficModel.choices` gives it, or a fixation log, read as `log_format` says.
            A log holds no cues, so it identifies spare attention only.
        areas: the focal point that each of your own areas stands for, such as `{"rear mirror": "mirror"}`.
        out: the folder for the estimates, which a study can name as its `driver.logit`.

    Raises:
        InputError: if the data cannot be read, or an area is not one of the eight focal points.
    """
    from glancesim.inference.logit import estimate_logit  # statsmodels is slow to import

    if isinstance(data, pd.DataFrame) and "chosen" in data:
        if log_format or areas:
            raise InputError("log_format and areas have no effect on a table of choices; remove them")
        choices, log_format = data, LogFormat()
    else:
        log_format = LogFormat.read(log_format, "log_format")
        choices = choices_from_fixations(_read_fixations(data, log_format), areas, log_format.missing)
    result = estimate_logit(choices)
    with staged_if_wanted(out, "logit", (LOGIT_FILE, COEFFICIENTS_FILE)) as folder:
        if folder is None:
            return result
        (folder / LOGIT_FILE).write_text(tomli_w.dumps({"driver": {"logit": result.as_table()}}), encoding="utf-8")
        write_csv(result.coefficients, folder / COEFFICIENTS_FILE)
        seal(folder, _provenance("logit", data, log_format) | {"choices": result.choices, "notes": result.notes})
    return replace(result, folder=Path(str(out)))


def _read_fixations(source: LogSource, log_format: LogFormat) -> pd.DataFrame:
    """The logit knows no zones, but the reader wants an on-path area. The commonest one serves."""
    if {"on_path", "gaps_on_path"} & log_format.model_fields_set:
        raise InputError("on_path and gaps_on_path have no effect on the logit, whose areas are focal points")
    areas = pd.Series(find_columns(source, log_format).labels("area", ())).value_counts().index
    seen = [area for area in areas if folded(area) not in map(folded, log_format.missing)]
    return read_log(source, log_format.model_copy(update={"on_path": tuple(seen[:1]) or log_format.on_path}))


def _usable(found: list[ConditionData], reference: str | None, log: str) -> tuple[list[ConditionData], dict[str, str]]:
    """The conditions that can be fitted, the reference first, and what stands in the way of the others."""
    skipped = {data.name: data.obstacle for data in found if data.obstacle}
    usable = [data for data in found if data.name not in skipped]
    if reference is not None:
        known(reference, (data.name for data in found), f"reference: {log} has no condition")
    if not usable or reference in skipped:
        name = reference or found[0].name
        raise InputError(f"{log}: condition '{name}' {skipped[name]}" if len(found) > 1 else f"{log} {skipped[name]}")
    return sorted(usable, key=lambda data: data.name != reference), skipped


def _provenance(kind: str, log: LogSource, log_format: LogFormat) -> dict[str, Any]:
    return {"kind": kind, "format_version": _FORMAT} | log_provenance(log, log_format)
