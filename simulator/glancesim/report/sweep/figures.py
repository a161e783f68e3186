"""Figures of a sweep."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from glancesim.errors import InputError, known, suggestion
from glancesim.experiment.sweeps.designs import GRID
from glancesim.experiment.sweeps.results import BENEFIT, COST, SweepResult
from glancesim.parameters import ASSUMED
from glancesim.report.style import BLUE, ORANGE, axes, legend, line_styles, literal, named_rows, shortened
from glancesim.report.sweep.wording import axis_title, label_of

_MOST_KEYS_RANKED, _MOST_TICKS = 15, 11


def plot_response(
    result: SweepResult,
    metric: str = BENEFIT,
    key: str | None = None,
    where: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A metric against one key, the first by default.

    On a grid: a curve per treatment with its Monte Carlo interval, the other keys `where` you hold them or else at
    their middle values. In a sampled design: a dot per cell, with the other keys at any value.
    """
    key = _known(key or result.keys[0], result.keys)
    rows, held = _slice(result, metric, [key], where)
    ax, styles, is_numeric = axes(ax), line_styles(result.treatments), pd.api.types.is_numeric_dtype(rows[key])
    levels = list(rows[key].unique())
    for number, (name, own) in enumerate(groups := rows.groupby("treatment", sort=False)):
        own, style = own.sort_values(key), styles[str(name)]
        dots: dict[str, Any] = style | {"linestyle": ""}
        x = own[key] if is_numeric else own[key].map(levels.index) + 0.4 * ((number + 0.5) / groups.ngroups - 0.5)
        if result.design != GRID:
            ax.plot(x, own.estimate, ".", markersize=4, alpha=0.6, rasterized=True, **dots)
        elif is_numeric and len(own) > 1:
            ax.plot(x, own.estimate, marker="o" if len(own) <= 25 else "", markersize=3.5, **style)
            ax.fill_between(x, own.mc_low, own.mc_high, color=style["color"], alpha=0.2, linewidth=0)
        else:
            ax.plot(x, own.estimate, "o", markersize=5, **dots)
            ax.vlines(x, own.mc_low, own.mc_high, color=style["color"])
    if not is_numeric:
        ax.set_xticks(range(len(levels)), [literal(shortened(level)) for level in levels])
    elif _axis(result, key)["log"]:
        ax.set_xscale("log")
    ax.set(xlabel=_key_title(result, key), ylabel=axis_title(metric))
    return _finished(ax, held)


def plot_heat_map(
    result: SweepResult,
    metric: str = BENEFIT,
    x: str | None = None,
    y: str | None = None,
    treatment: str | None = None,
    where: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A metric over two keys, the first two by default, for the treatment in which it differs most by default."""
    x = _known(x or next((key for key in result.keys if key != y), ""), result.keys)
    if len(result.keys) < 2 or x == y:
        raise InputError("a heat map needs two different varied keys")
    y = _known(y or next(key for key in result.keys if key != x), result.keys)
    rows, held = _slice(result, metric, [x, y], where)
    treatment = _known(treatment or most_affected(rows), list(rows.treatment.unique()))
    rows, ax = rows[rows.treatment == treatment], axes(ax, height=4.0)
    ax.grid(False)
    picture = _tiles(ax, rows, x, y) if result.design == GRID else _dots(ax, result, rows, x, y)
    ax.figure.colorbar(picture, ax=ax, label=axis_title(metric))
    ax.set(xlabel=_key_title(result, x), ylabel=_key_title(result, y))
    return _finished(ax, [shortened(treatment), *held])


def plot_front(result: SweepResult, benefit: str = BENEFIT, cost: str = COST, ax: Axes | None = None) -> Axes:
    """Benefit against cost: a dot per cell, and a line through each front with its intervals."""
    table = result.trade_off(benefit, cost)
    for metric in (benefit, cost):
        table[[metric, f"{metric}_low", f"{metric}_high"]] *= label_of(metric).scale
    groups = table.groupby(["treatment", *result.circumstances], sort=False)
    fronts = {", ".join(map(str, key)): own for key, own in groups}
    ax, styles = axes(ax, height=4.0), line_styles(list(fronts), with_grey=False)
    for name, own in fronts.items():
        front, colour = own[own.on_front], styles[name]["color"]
        ax.plot(own[cost], own[benefit], ".", color=colour, alpha=0.35, markersize=4, rasterized=True)
        ax.plot(front[cost], front[benefit], marker="o", markersize=4, drawstyle="steps-post", **styles[name])
        ax.vlines(front[cost], front[f"{benefit}_low"], front[f"{benefit}_high"], color=colour, alpha=0.4)
        ax.hlines(front[benefit], front[f"{cost}_low"], front[f"{cost}_high"], color=colour, alpha=0.4)
    ax.set(xlabel=axis_title(cost), ylabel=axis_title(benefit))
    return _finished(ax, [])


def plot_sensitivity(
    result: SweepResult, metric: str = BENEFIT, treatment: str | None = None, ax: Axes | None = None
) -> Axes:
    """The most influential keys by total Sobol' index, with 95% intervals. Assumed parameters stand out."""
    table = result.sensitivity(metric)
    if table.empty:
        raise InputError(f"{metric} has no indices: it is the same in every cell, or undefined in some")
    treatment = _known(treatment or table.treatment.iloc[0], list(table.treatment.unique()))
    table = table[(table.treatment == treatment) & (table.total > 0)].head(_MOST_KEYS_RANKED)
    ax, places = axes(ax, height=1.5 + 0.28 * len(table)), range(len(table))
    ax.barh(places, table.total, 0.65, color=np.where(table.source.str.contains(ASSUMED), ORANGE, BLUE).tolist())
    ax.hlines(places, table.total_low, table.total_high, color="black", linewidth=1)
    named_rows(ax, list(table.key.str.removeprefix("treatments.")))
    ax.set(xlabel="Total index (share of the variance)", xlim=(0, None))
    kinds = [Patch(color=ORANGE, label="assumed"), Patch(color=BLUE, label="from a source, or a choice")]
    ax.legend(handles=kinds, frameon=False, loc="lower right", fontsize="small")
    return _finished(ax, [shortened(treatment), label_of(metric).text.lower()])


def most_affected(rows: pd.DataFrame) -> str:
    """The treatment whose estimates lie furthest apart."""
    by_treatment = rows.groupby("treatment", sort=False).estimate
    return str((by_treatment.max() - by_treatment.min()).fillna(0).idxmax())


def _slice(
    result: SweepResult, metric: str, shown: list[str], where: Mapping[str, Any] | None
) -> tuple[pd.DataFrame, list[str]]:
    """The metric's rows in display units, with a grid's other keys held, and words for how they are held."""
    rows = result.metric(metric)
    rows[["estimate", "mc_low", "mc_high"]] *= label_of(metric).scale
    if metric.endswith(("_reduction", "_avoided")) and len(result.treatments) > 1:
        rows = rows[rows.treatment != result.treatments[0]]
    others = [key for key in result.keys if key not in shown and result.design == GRID]
    held = {key: (levels := rows[key].unique())[(len(levels) - 1) // 2] for key in others} | dict(where or {})
    for key, value in held.items():
        if not (rows[_known(key, result.keys)] == value).any():
            raise InputError(f"no cell has {key} = {value}; {suggestion('', map(str, rows[key].unique()[:20]))}")
        rows = rows[rows[key] == value]
    return rows, [f"{key.rpartition('.')[2]} = {_written(value)}" for key, value in held.items()]


def _tiles(ax: Axes, rows: pd.DataFrame, x: str, y: str) -> Any:
    table = rows.pivot(index=y, columns=x, values="estimate")
    for set_ticks, levels in ((ax.set_xticks, table.columns), (ax.set_yticks, table.index)):
        places = range(0, len(levels), -(-len(levels) // _MOST_TICKS))
        set_ticks(places, [literal(_written(levels[place])) for place in places])
    return ax.imshow(table, origin="lower", aspect="auto", interpolation="nearest")


def _dots(ax: Axes, result: SweepResult, rows: pd.DataFrame, x: str, y: str) -> Any:
    for key, set_scale in ((x, ax.set_xscale), (y, ax.set_yscale)):
        if _axis(result, key)["log"]:
            set_scale("log")
    across, up = (rows[key].map(lambda value: literal(value) if isinstance(value, str) else value) for key in (x, y))
    return ax.scatter(across, up, c=rows.estimate, s=float(np.clip(12_000 / len(rows), 4, 60)), rasterized=True)


def _finished(ax: Axes, notes: list[str]) -> Axes:
    ax.set_title(literal(shortened(", ".join(notes), 80)), loc="left", fontsize="medium")
    legend(ax, outside=True)
    return ax


def _axis(result: SweepResult, key: str) -> dict[str, Any]:
    return dict(result.provenance["axes"][result.keys.index(key)])


def _key_title(result: SweepResult, key: str) -> str:
    unit = _axis(result, key)["unit"]
    return literal(shortened(key.removeprefix("treatments."), 45) + (f" ({unit})" if unit else ""))


def _known(name: str, names: list[str]) -> str:
    return known(name, names, "this sweep has no")


def _written(value: Any) -> str:
    return shortened(value, 20) if isinstance(value, str) else f"{value:.4g}"
