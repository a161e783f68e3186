"""Calibrating any response model, which need have no likelihood: the engine drives the recorded conflicts.

The estimates minimise the miss of the brake onset. Each candidate's miss is kept by driver, so that a resample or a
fold only has to weigh them anew.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import qmc

from glancesim.compiled.records import Array, Floats
from glancesim.engine.batches import Chunk, all_cores, in_order
from glancesim.engine.blueprint import Blueprint
from glancesim.engine.scene import column
from glancesim.errors import InputError, known
from glancesim.experiment.workers import Progress
from glancesim.inference.calibration.conflicts import Conflicts
from glancesim.inference.onsets import recorded_study
from glancesim.models.mind import TICK_S
from glancesim.models.responses.response import RAMP_KEYS, Response

WORST_MISS_S = 2.0  # a larger one counts as this much, as does never braking
MOST_PARAMETERS = 4
_REACH = 10.0  # the search goes this many times above and below a default
_RUNS_PER_CONFLICT = 16
_FIRST_CANDIDATES, _CANDIDATES_PER_ROUND = 256, 128
_SPREADS = (0.1, 0.05, 0.03, 0.02, 0.01, 0.005)  # of each later round, as shares of the range


class SimulatedFit:
    """`weightings` of the drivers say where to search closely. Candidates are points of the unit cube."""

    def __init__(
        self,
        model: type[Response],
        names: Sequence[str],
        conflicts: Conflicts,
        drivers: pd.Index,
        weightings: Floats,
        seed: int,
        progress: Progress | None,
    ) -> None:
        self.model, self._seed = model, seed
        self._ranges = _ranges(model, names)
        self._prepare(conflicts, drivers)
        self._keep_those_that_matter(are_named=bool(names))
        self._candidates = qmc.Sobol(len(self.names), seed=seed).random(_FIRST_CANDIDATES)
        self._misses = self._simulated(self._candidates)
        generator = np.random.default_rng(seed)
        for done, spread in enumerate(_SPREADS, 1):
            if progress:
                progress(f"Driving the conflicts under {model.key()}", done, len(_SPREADS) + 1)
            best = self._candidates[np.argmin(self._misses @ weightings.T, axis=0)]
            near = generator.normal(generator.choice(best, _CANDIDATES_PER_ROUND), spread).clip(0, 1)
            self._candidates = np.vstack([self._candidates, near])
            self._misses = np.vstack([self._misses, self._simulated(near)])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._ranges)

    def estimates(self, weights: Floats) -> dict[str, float]:
        """With each driver weighted."""
        return self._values(self._candidates[np.argmin(self._misses @ weights)])

    def at_an_end(self, estimates: dict[str, float]) -> list[str]:
        return [name for name, (low, high) in self._ranges.items() if not 1.05 * low < estimates[name] < high / 1.05]

    def _prepare(self, conflicts: Conflicts, drivers: pd.Index) -> None:
        with conflicts.as_file() as path:
            study = recorded_study(path, {"own": self.model}, None, ())
        treatment, cases = study.treatment(None), study.cases
        assert cases is not None
        usual, columns = treatment.driver.response, {name: f"response.{name}" for name in self._ranges}
        response = usual.model_copy(update={name: column(own) for name, own in columns.items()})
        driver = treatment.driver.model_copy(update={"response": response})
        scene = study.scene(treatment.model_copy(update={"driver": driver}))
        defaults = {own: getattr(usual, name) for name, own in columns.items()}
        self._blueprint = Blueprint(replace(scene, cases=scene.cases.assign(**defaults)))
        self._observed_s = cases.frame.response_s.to_numpy() - TICK_S / 2  # a press shows at the next tick
        self._driver = drivers.get_indexer(pd.Index(conflicts.presses.driver[cases.frame.index]))
        self._drivers = len(drivers)

    def _keep_those_that_matter(self, are_named: bool) -> None:
        for name, ends in list(self._ranges.items()):
            low, high = (self._misses_at({name: end}) for end in ends)
            if np.array_equal(low, high) and np.array_equal(low, self._misses_at({})):
                if are_named:
                    raise InputError(f"estimate: {name} moves no brake onset in these conflicts; leave it out")
                del self._ranges[name]
        if not 1 <= len(self._ranges) <= MOST_PARAMETERS:
            raise InputError(
                f"estimate: {len(self._ranges)} parameters of {self.model.key()} move the brake onset, and a "
                f"calibration takes 1 to {MOST_PARAMETERS}; name those to estimate"
            )

    def _values(self, candidate: Floats) -> dict[str, float]:
        ends = zip(self._ranges.items(), candidate.tolist(), strict=True)
        return {name: min(low * (high / low) ** share, high) for (name, (low, high)), share in ends}

    def _simulated(self, candidates: Floats) -> Floats:
        chunks = (self._chunk(self._values(candidate)) for candidate in candidates)
        return np.array([self._by_driver(batch.outcomes) for batch in in_order(chunks, all_cores())])

    def _misses_at(self, values: dict[str, float]) -> Floats:
        return self._by_driver(self._chunk(values)().outcomes)

    def _chunk(self, values: dict[str, float]) -> Chunk:
        blueprint = self._blueprint.with_columns({f"response.{name}": value for name, value in values.items()})
        return Chunk(blueprint, self._seed, range(_RUNS_PER_CONFLICT * len(self._observed_s)))

    def _by_driver(self, outcomes: Array) -> Floats:
        onsets_s = pd.Series(outcomes["brake_onset_s"]).fillna(1e9).groupby(outcomes["case"]).median()
        cases = onsets_s.index.to_numpy()
        misses_s = np.minimum(np.abs(onsets_s.to_numpy() - self._observed_s[cases]), WORST_MISS_S)
        return np.asarray(np.bincount(self._driver[cases], misses_s, self._drivers), np.float64)


def _ranges(model: type[Response], names: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Where to search, for each parameter that is named or else could be."""
    ranges = {}
    for name in model.key_names():
        default, spec = model.model_fields[name].default, model.spec(name)
        is_plain = isinstance(default, int | float) and model.model_fields[name].annotation is float
        if spec and is_plain and spec.low >= 0 and 0 < default < np.inf:
            ranges[name] = max(default / _REACH, spec.low), min(default * _REACH, spec.high)
    if not names:
        return {name: ends for name, ends in ranges.items() if not (name in RAMP_KEYS and model.has_own_ramp())}
    lack = f"estimate: {model.key()} has no positive parameter with a plain default called"
    return {known(name, ranges, lack): ranges[name] for name in names}
