"""Designs: which combinations of values become the cells of a sweep."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from glancesim.compiled.distributions import is_number
from glancesim.compiled.records import Floats
from glancesim.errors import InputError, suggestion
from glancesim.experiment.sweeps.axes import MAX_CELLS, Axis, Between, label
from glancesim.experiment.sweeps.sensitivity import saltelli_points

GRID, SENSITIVITY = "grid", "sensitivity"
DEFAULT_SAMPLES = {GRID: None, "lhs": 256, "sobol": 256, SENSITIVITY: 128}
MAX_KEYS = 200


@dataclass(frozen=True)
class Design:
    """`columns` has, for each axis, its value in every cell."""

    kind: str
    axes: list[Axis]
    columns: list[list[Any]]

    def __len__(self) -> int:
        return len(self.columns[0])

    def overrides(self, cell: int) -> dict[str, Any]:
        return {axis.key: axis.setting(column[cell]) for axis, column in zip(self.axes, self.columns, strict=True)}

    def table(self) -> pd.DataFrame:
        """A row per cell. A key's column holds numbers if it can, and otherwise text."""
        columns = (column if all(map(is_number, column)) else list(map(label, column)) for column in self.columns)
        return pd.DataFrame({"cell": range(len(self))} | dict(zip((a.key for a in self.axes), columns, strict=True)))


def lay_out(kind: str, axes: list[Axis], samples: int | None, seed: int) -> Design:
    if kind not in DEFAULT_SAMPLES:
        raise InputError(f"design: unknown value {kind!r:.40}; {suggestion(str(kind), DEFAULT_SAMPLES)}")
    if len(axes) > MAX_KEYS:
        raise InputError(f"vary: {len(axes):,} keys are too many; the limit is {MAX_KEYS}")
    if kind == GRID:
        if samples is not None:
            raise InputError("samples: has no effect on a grid; remove it, or choose the design lhs or sobol")
        return Design(kind, axes, _grid(axes))
    points = _points(kind, len(axes), DEFAULT_SAMPLES[kind] if samples is None else samples, seed)
    return Design(kind, axes, [_sampled(axis, shares) for axis, shares in zip(axes, points.T, strict=True)])


def _grid(axes: list[Axis]) -> list[list[Any]]:
    counts = [_steps(axis) for axis in axes]
    _refuse_too_many(math.prod(counts), "use fewer values, or the design sobol")
    levels = (
        axis.values.at(np.linspace(0, 1, count)) if isinstance(axis.values, Between) else axis.values
        for axis, count in zip(axes, counts, strict=True)
    )
    return [list(column) for column in zip(*product(*levels), strict=True)]


def _steps(axis: Axis) -> int:
    if not isinstance(axis.values, Between):
        return len(axis.values)
    if axis.values.steps is None:
        raise InputError(f"{axis.key}: a grid needs LOW:HIGH:STEPS; add the steps, or choose the design lhs or sobol")
    return int(axis.values.steps)


def _points(kind: str, keys: int, samples: Any, seed: int) -> Floats:
    """Points in the unit cube, a row per cell."""
    from scipy.stats import qmc  # slow to import, and a grid does not need it

    least = 8 if kind == SENSITIVITY else 2
    if not (isinstance(samples, int | np.integer) and samples >= least):
        raise InputError(f"samples: expected a whole number of {least} or more")
    samples, rng = int(samples), np.random.default_rng(seed)
    _refuse_too_many(samples * (keys + 2 if kind == SENSITIVITY else 1), "use fewer samples")
    if kind == "lhs":
        return qmc.LatinHypercube(keys, seed=rng).random(samples)
    if samples.bit_count() > 1:
        lower = 1 << (samples.bit_length() - 1)
        raise InputError(f"samples: Sobol points are balanced only in powers of 2; use {lower} or {2 * lower}")
    if kind == SENSITIVITY:
        return saltelli_points(qmc.Sobol(2 * keys, seed=rng).random(samples))
    return qmc.Sobol(keys, seed=rng).random(samples)


def _sampled(axis: Axis, shares: Floats) -> list[Any]:
    if not isinstance(axis.values, Between):
        return [axis.values[int(share * len(axis.values))] for share in shares]
    if axis.values.steps is not None:
        raise InputError(f"{axis.key}: steps have no effect outside a grid; write LOW:HIGH")
    return axis.values.at(shares)


def _refuse_too_many(cells: int, fix: str) -> None:
    if cells > MAX_CELLS:
        count = f"{cells:,}" if cells < 10**15 else f"about 10^{math.log10(cells):.0f}"
        raise InputError(f"the design has {count} cells, and the limit is {MAX_CELLS:,}; {fix}")
