"""Predicted beside observed, for drivers who were left out of the fit."""

import numpy as np
from matplotlib.axes import Axes

from glancesim.inference.calibration.results import Calibration
from glancesim.inference.onsets import Onsets
from glancesim.report.style import BLUE, FAINT, GREY, VERMILION, axes, legend, line_styles

_WIDEST_ERROR_S = 3.0


def plot_onset_errors(onsets: Onsets) -> Axes:
    ax = axes(None)
    ax.axvspan(-0.5, 0.5, color=FAINT, linewidth=0)
    for model, style in line_styles(list(onsets.summary.index)).items():
        error_s = onsets.events.error_s[onsets.events.model == model].clip(-2 * _WIDEST_ERROR_S, 2 * _WIDEST_ERROR_S)
        if model == onsets.summary.index[0]:
            style |= {"color": "black", "linewidth": 2.5}
        ax.ecdf(error_s, **style)
    ax.set(xlabel="Predicted less observed brake onset (s)", ylabel="Share of conflicts")
    ax.set_xlim(-_WIDEST_ERROR_S, _WIDEST_ERROR_S)
    legend(ax, loc="upper left")
    return ax


def plot_press_looming(found: Calibration) -> Axes:
    ax, chances = axes(None), found.held_out.chances
    edges = np.linspace(-0.2, 0.6, 17)
    inverse_tau = chances.inverse_tau.clip(edges[0], edges[-1])
    ax.hist(inverse_tau, edges.tolist(), weights=chances.is_press.astype(float), color="#bbbbbb", label="observed")
    ax.hist(inverse_tau, edges.tolist(), weights=chances.chance, histtype="step", color=BLUE, lw=2, label="predicted")
    ax.set(xlabel="τ⁻¹ at the press (1/s); the end bars hold all beyond", ylabel="Presses")
    legend(ax)
    return ax


def plot_peaks(found: Calibration) -> Axes:
    ax, presses = axes(None), found.held_out.presses
    ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
    for is_conflict, label, colour, marker in ((False, "ordinary", BLUE, "."), (True, "conflict", VERMILION, "x")):
        own = presses[presses.is_conflict == is_conflict].head(2000)
        ax.plot(own.peak_decel_mps2, own.predicted_peak_mps2, marker, color=colour, markersize=5, label=label)
    ax.set(xlabel="Observed peak deceleration (m/s²)", ylabel="Predicted (m/s²)", xlim=(0, None), ylim=(0, None))
    legend(ax, loc="upper left")
    return ax
