"""A study's result in sentences."""

import math

from glancesim.report.digest import Digest
from glancesim.report.labels import LABELS, RARE_EVENTS_NOTE, Cell, written
from glancesim.report.run.tables import cells, conflict_grids, estimate_grid, has_any, model_ranges, overall
from glancesim.runs.results import Result
from glancesim.study.precision import Precision
from glancesim.study.uneventful import Uneventful

_DRIVE_METRICS = ("alerts_per_hour", "prc", "vts_prc", "ttt_median_s", "pgd_off_2")


def digest(result: Result) -> Digest:
    provenance, tables = result.provenance, conflict_grids(result)
    if drives := uneventful(result).drives:
        title = f"{uneventful(result).hours:g} hours of uneventful driving per treatment, by {drives:,} drivers"
        tables.append(estimate_grid(result, _DRIVE_METRICS, title))
    return Digest(
        f"{provenance['study']}: {provenance['runs']:,} paired runs per treatment, seed {provenance['seed']}",
        result.settings["question"],
        [headline(result)],
        tables,
        [interval_key(result), *filter(None, [_model_range(result)]), *caveats(result)],
    )


def headline(result: Result) -> str:
    """The answer in one sentence: the largest change in crashes that is clearly not zero, or that there is none."""
    reference, *others = result.treatments
    rate, reductions = _stated(result, "crash_rate", reference), overall(result, "crash_reduction").loc[others]
    clear = reductions[(reductions.low > 0) | (reductions.high < 0)]
    if clear.empty:
        opening = f"With {reference}, {rate.estimate} of conflicts end in a crash (95% interval {rate.monte_carlo})"
        return opening + (", and no treatment clearly changes that." if others else ".")
    name = str(clear.estimate.abs().idxmax())
    change = f"from {rate.estimate} of conflicts with {reference} to {_stated(result, 'crash_rate', name).estimate}"
    return f"{_effect(result, name)}, {change}{'; no other treatment changes them more' if others[1:] else ''}."


def findings(result: Result) -> list[str]:
    """A sentence on each treatment: what it changes, and at the price of how many alerts."""
    reference, *others = result.treatments
    sentences = [f"With {reference}, {_stated(result, 'crash_rate', reference)} of conflicts end in a crash"]
    for name in others:
        injuries = overall(result, "injury_reduction").estimate[name]
        if math.isnan(injuries):
            sentences.append(f"With {name}, {_stated(result, 'crash_rate', name)} do")
        else:
            change = _stated(result, "injury_reduction", name, flipped=injuries < 0)
            effect = f"{_effect(result, name)}{_task_risk(result, name)}"
            sentences.append(f"{effect}. Injuries {'rise' if injuries < 0 else 'fall'} by {change}")
    return [f"{sentence}{_price(result, name)}." for sentence, name in zip(sentences, result.treatments, strict=True)]


def interval_key(result: Result) -> str:
    cases = "; {cases}, from resampling the cases" if "cases" in result.provenance else ""
    return (
        "95% intervals in tables: (Monte Carlo), which shrinks with more runs; [posterior], what the glance data "
        f"leave unknown{cases}. Those in sentences combine them."
    )


def caveats(result: Result) -> list[str]:
    """What a reader of this result's tables needs to be told."""
    notes, reference = _sampling_notes(result), result.treatments[0]
    if cases := result.provenance.get("cases"):
        weighting = "in proportion to their weights" if cases["is_weighted"] else "equally: the table has no weights"
        notes.append(f"The {cases['count']:,} cases of {cases['file']} were drawn {weighting}.")
    if result.metric("crash_rate").posterior_low.isna().any():
        notes.append(
            "Where the posterior interval is unknown, no interval holds the uncertainty of the glance data. It needs "
            "some dozens of runs and, for glances from a file, a log of three or more drivers."
        )
    if "relative_risk" in result.metrics and result.driver(reference)["glances"] == "task":
        notes.append(f"Risks are relative to {reference}, whose drivers are on a task too, not to routine driving.")
    if has_any(result, "no_conflict_share"):
        notes.append(
            f"{cells(result, 'no_conflict_share')[reference].estimate} of runs are no conflict: even with no response "
            f"there is no contact within {result.settings['conflict']['duration_s']:g} s. They count in crash rates."
        )
    if uneventful(result).drives and result.metric("ttt_median_s").estimate.isna().any():
        notes.append(
            "Sequence metrics need complete time-sharing sequences. Attentive drivers have none, and a task that "
            "lasts the whole drive is censored."
        )
    for name, crashes in result.provenance["uneventful_crashes"].items():
        if crashes:
            notes.append(f"With {name}, {crashes} of {uneventful(result).drives} uneventful drives ended in a crash.")
    return notes


def uneventful(result: Result) -> Uneventful:
    return Uneventful.model_validate(result.settings["uneventful"])


def _stated(result: Result, metric: str, treatment: str, flipped: bool = False) -> Cell:
    """An estimate with its overall interval. A reduction is `flipped` to be stated as a rise."""
    estimate, low, high = overall(result, metric).to_dict("index")[treatment].values()
    return written(LABELS[metric], *((-estimate, -high, -low) if flipped else (estimate, low, high)))


def _effect(result: Result, name: str) -> str:
    is_rise = overall(result, "crash_reduction").estimate[name] < 0
    change, models = _stated(result, "crash_reduction", name, is_rise), ""
    if name in (ranges := model_ranges(result)).index:
        ends = sorted(ranges[end][name] * (-1 if is_rise else 1) for end in ranges)
        models = f"; {_span(*ends)} under other driver models"
    verb = "raises" if is_rise else "cuts"
    return f"{name} {verb} crashes by {change.estimate} (95% interval {change.monte_carlo}{models})"


def _task_risk(result: Result, name: str) -> str:
    if "relative_risk" not in result.metrics or name not in result.metric("relative_risk").index:
        return ""
    risk, extra = (_stated(result, metric, name) for metric in ("relative_risk", "extra_risk_s"))
    return f": a relative risk of {risk}, so one task adds as much risk as {extra} seconds of {result.treatments[0]}"


def _price(result: Result, name: str) -> str:
    if not has_any(result, "alerts_per_hour") or not result.metric("alerts_per_hour").estimate[name]:
        return ""
    return f", at {_stated(result, 'alerts_per_hour', name)} alerts per hour"


def _model_range(result: Result) -> str:
    spans = [f"{_change_span(*row)} with {name}" for name, row in model_ranges(result).iterrows()]
    return f"Across response models and FCW effects, crashes {'; '.join(spans)}." if spans else ""


def _change_span(least: float, most: float) -> str:
    if least < 0 < most:
        return f"change by {_span(-most, -least)}"
    return f"rise by {_span(-most, -least)}" if least < 0 else f"fall by {_span(least, most)}"


def _span(low: float, high: float) -> str:
    """In whole percent, unless that would read as all or nothing."""
    ends = (f"{end:.{1 if 0.99 < abs(end) < 1 or 0 < abs(end) < 0.02 else 0}%}" for end in (low + 0, high + 0))
    return " to ".join(ends).replace("-", "−")


def _sampling_notes(result: Result) -> list[str]:
    notes = [RARE_EVENTS_NOTE] if "rare_events" in result.settings else []
    if "precision" in result.settings:
        precision = Precision.model_validate(result.settings["precision"])
        aim = f"{precision.metric} was known to ±{precision.points:g} points"
        if precision.shortfall(result.metric(precision.metric)[["estimate", "mc_low", "mc_high"]].to_numpy()) <= 1:
            notes.append(f"Runs were added until {aim}.")
        else:
            notes.append(f"The limit of {precision.max_runs:,} runs came before {aim}; raise precision.max_runs.")
    return notes
