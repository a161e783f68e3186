"""The figure of a calibration."""

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from glancesim.compiled.records import Array
from glancesim.errors import InputError
from glancesim.report.fit.tables import label
from glancesim.report.style import FAINT, GREY, SKY, small_multiples
from glancesim.validation.suite import Validation


def plot_ranks(validation: Validation, ax: Axes | None = None) -> Array:
    """The true values' ranks among the posterior draws, in the band that holds 99% of the bars of uniform ones."""
    ranks = {name: values for check in validation.checks.values() for name, values in (check.ranks or {}).items()}
    if not ranks:
        raise InputError("this validation has no ranks; run the check 'calibration'")
    drawn = small_multiples(ax, len(ranks), "Rank", "Data sets")
    for panel, (name, values) in zip(drawn, ranks.items(), strict=True):
        bins = int(np.clip(len(values) // 10, 4, 20))
        panel.axhspan(*stats.binom.interval(0.99, len(values), 1 / bins), color=FAINT, linewidth=0)
        panel.hist(values, bins, range=(0, 1), color=SKY, edgecolor="white")
        panel.axhline(len(values) / bins, color=GREY, linewidth=1)
        panel.set_title(label(name).text, fontsize=9)
    return drawn
