"""Figures of an analysed glance log."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from glancesim.glance_data import nhtsa
from glancesim.inference.analysis import Analysis
from glancesim.report.reference import plot_cumulative
from glancesim.report.style import GREY, axes, legend, line_styles, named_rows

MAX_CONDITIONS = 12
_MAX_AREAS = 12


def plot_against_reference(analysis: Analysis, quantity: str = "off_path", ax: Axes | None = None) -> Axes:
    """The cumulative distribution of `off_path`, `on_path`, `ttt` or `prc`, beside the reference drivers'."""
    return plot_cumulative(analysis.extraction, analysis.reference, quantity, _styles(analysis), ax)


def plot_glance_durations(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """All whole off-path glances, in and out of sequences. The last bin holds every longer one too."""
    ax, glances = axes(ax), analysis.extraction.glances
    off, edges_s = glances[glances.off_path & glances.whole], np.linspace(0, 5, 26)
    for condition, style in _styles(analysis).items():
        own = off.duration_s[off.condition == condition].clip(upper=4.9) + 1e-6
        ax.stairs(np.histogram(own, edges_s)[0] / max(len(own), 1), edges_s, linewidth=1.5, **style)
    ax.axvline(analysis.extraction.rules.long_off_path_s, color=GREY, linestyle="dotted")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(
        xlabel="Off-path glance (s); the last bin holds all longer", ylabel="Share of glances, per 0.2 s", xlim=(0, 5)
    )
    legend(ax)
    return ax


def plot_areas(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """The share of time in the off-path areas that draw most."""
    styles, areas = _styles(analysis), analysis.areas
    areas = areas[areas.off_path & areas.area.isin(analysis.log.area.cat.categories)]
    names = areas.groupby("area").total_s.sum().nlargest(_MAX_AREAS).index
    ax, height = axes(ax), 0.8 / len(styles)
    for place, (condition, style) in enumerate(styles.items()):
        shares = areas[areas.condition == condition].set_index("area").time_share.reindex(names)
        middles = np.arange(len(names)) - 0.4 + (place + 0.5) * height
        ax.barh(middles, shares, height, color=style["color"], label=style["label"])
    named_rows(ax, [*names, *[""] * (4 - len(names))])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Share of known time")
    if len(styles) > 1 and len(names):
        legend(ax, outside=True)
    return ax


def plot_nhtsa(analysis: Analysis, ax: Axes | None = None) -> Axes:
    """Each driver's mean and total off-path time in a task, against the limits. A cross has too many long glances."""
    ax, drivers = axes(ax), analysis.nhtsa_by_driver
    for condition, style in _styles(analysis).items():
        own = drivers[drivers.condition == condition]
        many = {"color": style["color"], "s": 18, "alpha": 0.8, "rasterized": len(drivers) > 2000}
        ax.scatter(
            own.total_off_s[own.long_glances_ok], own.mean_off_s[own.long_glances_ok], label=style["label"], **many
        )
        ax.scatter(own.total_off_s[~own.long_glances_ok], own.mean_off_s[~own.long_glances_ok], marker="x", **many)
    ax.plot(
        [0, nhtsa.MAX_TOTAL_S, nhtsa.MAX_TOTAL_S],
        [nhtsa.MAX_MEAN_S, nhtsa.MAX_MEAN_S, 0],
        "k--",
        linewidth=1,
        label="limits",
    )
    ax.set(
        xlabel="Total off-path time in a trial (s)", ylabel="Mean off-path glance (s)", xlim=(0, None), ylim=(0, None)
    )
    legend(ax, outside=True)
    return ax


def _styles(analysis: Analysis) -> dict[str, dict[str, Any]]:
    styles = line_styles(analysis.conditions[:MAX_CONDITIONS], with_grey=False)
    return styles if "condition" in analysis.log else {name: s | {"label": "this log"} for name, s in styles.items()}
