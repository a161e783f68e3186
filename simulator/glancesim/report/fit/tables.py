"""A fit as tables."""

from typing import Any

import pandas as pd

from glancesim.inference.mixed_models.results import PAPER, Fit
from glancesim.models.glances.measures import summarise
from glancesim.models.glances.posterior import load_posterior
from glancesim.report.digest import Grid
from glancesim.report.labels import LABELS, Label

_ZONES = {"off": "Off-path", "on": "On-path"}
MEASURES = {
    **{
        f"{key}_p{q}_s": Label(f"{zone} {q}th percentile (s)") for key, zone in _ZONES.items() for q in (50, 85, 95, 99)
    },
    "pgd_off_2": Label("Off-path ≥ 2 s (PGDoff, %)", 100),
    "pgd_on_1": Label("On-path ≤ 1 s (PGDon, %)", 100),
    "vts_prc": Label("On-path in sequences (PRC, %)", 100),
    "ttt_median_s": LABELS["ttt_median_s"],
}
_MODELS = {"off_path": "Off-path", "on_path": "On-path", "prc": "PRC", "ttt": "TTT"}
_SYMBOLS = {"beta": "β", "sigma_z": "σz", "sigma": "σ", "lambda": "λ", "phi": "φ"}
_PARAMETERS = {f"{m}_{key}": Label(f"{model} {sign}") for m, model in _MODELS.items() for key, sign in _SYMBOLS.items()}


def label(quantity: str) -> Label:
    return MEASURES.get(quantity) or _PARAMETERS.get(quantity) or Label(quantity)


def title(condition: str) -> str:
    return "Morando et al., manual" if condition == PAPER else condition


def digits(quantity: str, value: float) -> str:
    scale = label(quantity).scale
    return f"{value * scale:.{2 if scale == 1 else 1}f}".replace("-", "−")


def interval(quantity: str, row: Any) -> str:
    mean, low, high = (digits(quantity, row[name]) for name in ("mean", "hpd_low", "hpd_high"))
    return f"{mean} ({low}{' to ' if low.startswith('−') else '–'}{high})"


def posterior_grid(fit: Fit, parameters: bool = False) -> Grid:
    """The measures or else the parameters, for each condition and for the paper."""
    paper = summarise(load_posterior().draws if parameters else fit.measures(PAPER))
    tables = {str(name): own.set_index("quantity") for name, own in fit.summary.groupby("condition", sort=False)}
    tables |= {title(PAPER): paper}
    rows = [[label(name).text, *(interval(name, own.loc[name]) for own in tables.values())] for name in paper.index]
    return Grid(["", *tables], rows)


def difference_grid(fit: Fit, condition: str, reference: str) -> Grid:
    table = fit.differences[(fit.differences.condition == condition) & (fit.differences.reference == reference)]
    rows = [
        [label(name).text, interval(name, row), f"{row.above_zero:.0%}", f"±{digits(name, row.rope)}", row.decision]
        for name, row in _by(table, "measure")
    ]
    return Grid([f"{condition} less {title(reference)}", "Difference", "Above 0", "ROPE", "Decision"], rows)


def predictive_grid(fit: Fit, condition: str) -> Grid:
    rows = [
        [
            label(name).text,
            digits(name, row.observed),
            f"{digits(name, row.low)}–{digits(name, row.high)}",
            "yes" if row.fits else "no",
        ]
        for name, row in _by(fit.predictive[fit.predictive.condition == condition], "measure")
    ]
    return Grid(["All drivers pooled", "Data", "99% of replicates", "Reproduced"], rows)


def diagnostic_grid(fit: Fit) -> Grid:
    rows = [
        [
            f"{row.condition}: {_MODELS[model]}",
            f"{row.r_hat:.3f}",
            *(f"{count:,.0f}" for count in (row.ess_bulk, row.ess_tail)),
            f"{row.divergences} of {row.transitions:,}",
            "yes" if row.converged else "NO",
        ]
        for model, row in _by(fit.diagnostics, "model")
    ]
    return Grid(["Model", "R-hat", "Bulk ESS", "Tail ESS", "Divergences", "Converged"], rows)


def _by(table: pd.DataFrame, column: str) -> list[tuple[str, Any]]:
    return [(str(row[column]), row) for _, row in table.iterrows()]
