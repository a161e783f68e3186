"""The posterior over glance behaviour: rebuilt from Morando et al.'s tables, read from their traces, or fitted."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from glancesim.compiled.records import Array, Floats, blank, stored_fields
from glancesim.compiled.streams import Stream
from glancesim.errors import InputError
from glancesim.files.published import published
from glancesim.files.tables import read_table
from glancesim.models.glances.durations import SEQUENCE_BREAK_S, conditional_means
from glancesim.models.glances.fitted import FITTED_FILE, ConditionError, read_fitted
from glancesim.models.glances.habits import Habits, Population, draw_panel
from glancesim.models.glances.marginals import normal_marginal, skewed_marginal
from glancesim.models.glances.measures import glance_measures, summarise
from glancesim.parameters import member

BUNDLED = "morando2020"

_REBUILT_DRAWS = 4000
_PANEL_DRIVERS = 24_000
_MAX_STRETCH = 1000.0


class Condition(IntEnum):
    """The two kinds of driving in the paper."""

    MANUAL = 0
    ACC_LKA = 1


@dataclass(frozen=True)
class _Model:
    trace_file: str
    ranges: dict[str, tuple[float, float]]


# The ranges are far wider than any driver's, and keep the samplers finite.
_MODELS = {
    "off_path": _Model("trace_off_path_glances.csv", {"beta": (-4, 4), "sigma_z": (0, 5), "sigma": (0, 3)}),
    "on_path": _Model("trace_on_path_glances.csv", {"beta": (-5, 50), "sigma_z": (0, 10), "lambda": (0.01, 100)}),
    "prc": _Model("trace_percent_road_center_PRC.csv", {"beta": (-9, 9), "sigma_z": (0, 9), "phi": (0, 1e6)}),
    "ttt": _Model("trace_total_task_time_TTT.csv", {"beta": (-2, 8), "sigma_z": (0, 5), "sigma": (0, 3)}),
}


@dataclass(frozen=True, eq=False)
class Posterior:
    """Draws of (β, σz, σ or λ or φ) for the off-path, on-path, PRC and TTT models, a row per draw.

    `overall_prc` is the share of all time on-path that routine driving must give: the paper's, or a fitted log's own.
    """

    draws: pd.DataFrame
    condition: str
    description: str
    overall_prc: float
    is_of_open_road: bool = False  # as Morando et al.'s drivers are; a fit's context is unknown

    @property
    def paper_condition(self) -> str:
        """The paper's condition that lends its long on-path glances their shape, and that reports compare with."""
        return "acc_lka" if self.condition.lower() == "acc_lka" else "manual"

    @cached_property
    def populations(self) -> Array:
        """The draws as the engine reads them, with long glances stretched to give the overall PRC."""
        populations = self._unstretched()
        populations["stretch"] = self._stretch or 1.0
        return populations

    def check_routine(self) -> None:
        """Raise unless long glances between these sequences can give the overall PRC. A task needs none."""
        if self._stretch is None:
            raise InputError(
                f"{self.description}: no routine driving between these sequences spends {self.overall_prc:.0%} of "
                'the time on-path; for unbroken time-sharing set glances = "task"'
            )

    @cached_property
    def features(self) -> Floats:
        """Each draw in terms that outcomes follow almost linearly. The on-path β saturates, so μ stands in."""
        d = self.draws
        linear = [d.off_path_beta, d.off_path_sigma, d.on_path_lambda, d.on_path_sigma_z, d.ttt_beta, d.ttt_sigma]
        return np.column_stack([*linear, expit(d.on_path_beta), d.off_path_sigma_z**2])

    def summary(self) -> pd.DataFrame:
        """The paper's group-level glance measures: posterior mean and 95% HPD interval."""
        return summarise(glance_measures(self.draws))

    def _unstretched(self) -> Array:
        routine = published(BUNDLED)["routine"][self.paper_condition]
        populations = blank(Population, len(self.draws))
        for column in stored_fields(Population).keys() & set(self.draws.columns):
            populations[column] = self.draws[column]
        populations["long_mu_s"], populations["long_lambda_s"] = routine["on_mean_s"], routine["on_shape_s"]
        populations["long_mean_s"] = conditional_means(routine["on_mean_s"], routine["on_shape_s"])[1]
        populations["stretch"] = 1.0
        return populations

    @cached_property
    def _stretch(self) -> float | None:
        panel = blank(Habits, _PANEL_DRIVERS)
        draw_panel(panel, self._unstretched(), blank(Stream))
        p, excess_s = panel["p_continue"], panel["long_mean_s"] - SEQUENCE_BREAK_S

        def surplus(stretch: float) -> float:
            on_s = p * panel["short_mean_s"] + (1 - p) * (SEQUENCE_BREAK_S + stretch * excess_s)
            return float(np.mean(on_s / (on_s + panel["off_mean_s"]))) - self.overall_prc

        return float(brentq(surplus, 0.0, _MAX_STRETCH)) if surplus(0.0) < 0 < surplus(_MAX_STRETCH) else None


def load_posterior(source: str | Path = BUNDLED, condition: Condition | str | None = None) -> Posterior:
    """The bundled posterior, or a folder with a fit or with the authors' traces.

    `condition` is `manual` (the default) or `acc_lka`; for a fit it is one of the log's, and needed if it has several.

    Raises:
        InputError: if there is no such posterior or condition, or the fit has not converged.
    """
    name = condition.name.lower() if isinstance(condition, Condition) else condition
    if source == BUNDLED:
        return _rebuild(_paper_condition(name))
    files = posterior_files(Path(source).absolute())
    for file in files:
        if not file.is_file():
            raise InputError(
                f"{source}: no {FITTED_FILE} and no {file.name} here; a posterior is '{BUNDLED}', "
                "a folder that `glancesim fit` wrote, or one with the authors' traces"
            )
    modified = tuple(file.stat().st_mtime_ns for file in files)
    if files[0].name == FITTED_FILE:
        return _read_fit(files[0], name, modified)
    return _read_traces(files, _paper_condition(name), modified)


def posterior_files(folder: Path) -> tuple[Path, ...]:
    """The files that make up a posterior in this folder."""
    if (folder / FITTED_FILE).is_file():
        return (folder / FITTED_FILE,)
    return tuple(folder / model.trace_file for model in _MODELS.values())


def implausible(draws: pd.DataFrame) -> list[str]:
    """The parameters that lack draws, or have one outside the range that can be simulated."""
    ranges = {f"{name}_{key}": within for name, model in _MODELS.items() for key, within in model.ranges.items()}
    draws = draws.reindex(columns=list(ranges))
    return [column for column, within in ranges.items() if draws.empty or not draws[column].between(*within).all()]


def _paper_condition(name: str | None) -> Condition:
    try:
        return Condition(member(Condition, Condition.MANUAL if name is None else name))
    except ValueError as error:
        raise ConditionError(str(error)) from None


def _from_paper(columns: dict[str, Floats], condition: Condition, description: str) -> Posterior:
    name = condition.name.lower()
    return Posterior(pd.DataFrame(columns), name, description, published(BUNDLED)["routine"][name]["prc"], True)


@cache
def _rebuild(condition: Condition) -> Posterior:
    tables, columns = published(BUNDLED), {}
    shuffler = np.random.RandomState(condition)  # its stream is frozen across NumPy versions
    for name, model in _MODELS.items():
        for parameter in model.ranges:
            printed = tables[name][parameter][condition.name.lower()]
            if parameter == "sigma_z" or (name, parameter) == ("on_path", "beta"):
                quantiles = skewed_marginal(printed, _REBUILT_DRAWS, positive=parameter == "sigma_z")
            else:
                quantiles = normal_marginal(printed, _REBUILT_DRAWS)
            columns[f"{name}_{parameter}"] = shuffler.permutation(quantiles)
    description = "rebuilt from Tables I–IV of Morando et al. (2020), with independent parameters"
    return _from_paper(columns, condition, description)


@lru_cache(maxsize=8)
def _read_traces(files: tuple[Path, ...], condition: Condition, _modified: tuple[int, ...]) -> Posterior:
    suffix, columns = condition.name.lower().replace("_", ""), {}
    for (name, model), file in zip(_MODELS.items(), files, strict=True):
        table = read_table(file, [f"{parameter}_{suffix}" for parameter in model.ranges])
        for parameter, within in model.ranges.items():
            columns[f"{name}_{parameter}"] = table.numbers(f"{parameter}_{suffix}", within)
    folder = files[0].parent
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError(f"{folder}: the trace files differ in length; each needs the same number of draws")
    return _from_paper(columns, condition, f"MCMC traces in {folder.name}")


@lru_cache(maxsize=8)
def _read_fit(file: Path, condition: str | None, _modified: tuple[int, ...]) -> Posterior:
    name, fitted = read_fitted(file, condition)
    draws = pd.DataFrame({column: pd.Series(values, dtype=float) for column, values in fitted.draws.items()})
    if columns := implausible(draws):
        raise InputError(f"{file}: the draws of {columns[0]} are missing or out of range; fit the log again")
    description = (
        f"'{name}' in {file.parent.name}, fitted to {fitted.sequences:,} sequences of {fitted.drivers} drivers"
    )
    return Posterior(draws, name, description, fitted.overall_prc)
