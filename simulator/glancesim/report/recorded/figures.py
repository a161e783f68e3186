"""Predicted against observed brake onset."""

import numpy as np
from matplotlib.axes import Axes

from glancesim.inference.onsets import Onsets
from glancesim.report.style import FAINT, MARKERS, axes, line_styles, literal

_MOST_LABELLED = 40


def plot_onsets(onsets: Onsets, ax: Axes | None = None) -> Axes:
    """Each model's median onset, with its 5th to 95th percentile, from the moment that the real driver braked.

    Plotted on the file's clock, any model would seem to agree, because both times grow with the length of the clip.
    """
    events, models = onsets.events, list(onsets.summary.index)
    rows = {name: row for row, name in enumerate(events.event.unique())}
    ax = axes(ax, height=2.2 + 0.3 * min(len(rows), _MOST_LABELLED))
    ax.axvspan(-0.5, 0.5, color=FAINT, linewidth=0)
    ax.axvline(0, color="black", linewidth=1)
    for number, (model, style) in enumerate(line_styles(models).items()):
        own = events[(events.model == model) & np.isfinite(events.predicted_s)]
        y = np.array([rows[name] for name in own.event]) + 0.7 * ((number + 0.5) / len(models) - 0.5)
        high_s = own.high_s.where(np.isfinite(own.high_s), own.predicted_s)
        ax.hlines(y, own.low_s - own.observed_s, high_s - own.observed_s, style["color"], linewidth=0.8)
        label = f"{literal(model)}, braking in {len(own)} of {onsets.summary.events[model]}"
        ax.plot(own.error_s, y, MARKERS[number % len(MARKERS)], color=style["color"], markersize=4, label=label)
    if len(rows) <= _MOST_LABELLED:
        ax.set_yticks(range(len(rows)), [literal(str(name)) for name in rows], fontsize="small")
    ax.set(xlabel="Predicted less observed brake onset (s)", ylabel="Event", ylim=(len(rows) - 0.5, -0.5))
    ax.legend(frameon=False, fontsize="small", ncols=2, loc="lower center", bbox_to_anchor=(0.45, 1))
    return ax
