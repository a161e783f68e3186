"""Glances, real or simulated, beside those of Morando et al.'s drivers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from glancesim.errors import known
from glancesim.glance_data.extractor import Extraction
from glancesim.inference.reference import is_comparable, pooled_cdf
from glancesim.models.glances.posterior import Posterior
from glancesim.report.style import GREY, axes, legend

# Each quantity's axis, and how far it reaches at least.
QUANTITIES = {
    "off_path": ("Off-path glance in a sequence (s)", 3.0),
    "on_path": ("On-path glance in a sequence (s)", 3.0),
    "ttt": ("Total task time (s)", 20.0),
    "prc": ("Share of a sequence on-path (PRC)", 1.0),
}


def plot_cumulative(
    extraction: Extraction, reference: Posterior, quantity: str, styles: Mapping[str, Any], ax: Axes | None
) -> Axes:
    """A curve for each condition in `styles`, over the band that holds 95% of the reference's posterior."""
    name, reach = QUANTITIES[known(quantity, QUANTITIES, "no quantity")]
    ax, (values, conditions) = axes(ax), _observed(extraction, quantity)
    reach = max(reach, float(np.quantile(values, 0.99))) if len(values) else reach
    grid = np.linspace(0, reach, 301)
    if is_comparable("vts_prc", extraction.rules):
        coarse = grid[::5]
        low, high = np.quantile(pooled_cdf(reference, quantity, coarse), [0.025, 0.975], axis=0)
        ax.fill_between(coarse, low, high, color=GREY, alpha=0.3, linewidth=0, label="reference, pooled")
    for condition, style in styles.items():
        if len(own := np.sort(values[conditions == condition])):
            ax.step(grid, np.searchsorted(own, grid + 1e-9) / len(own), where="post", linewidth=1.2, **style)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel=name, ylabel="Share up to here", xlim=(0, reach), ylim=(0, 1.02))
    legend(ax, loc="lower right")
    return ax


def _observed(extraction: Extraction, quantity: str) -> tuple["pd.Series[float]", "pd.Series[str]"]:
    if quantity in ("ttt", "prc"):
        return extraction.sequences["prc" if quantity == "prc" else "ttt_s"], extraction.sequences.condition
    glances = extraction.glances
    glances = glances[(glances.sequence >= 0) & (glances.off_path == (quantity == "off_path"))]
    return glances.duration_s, glances.condition
