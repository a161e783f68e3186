"""What every check takes and returns."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from glancesim.compiled.records import Floats
from glancesim.experiment.workers import Progress
from glancesim.inference.mixed_models.models import GLMMS, Glmm

# A correct product misses one statistical limit in 16,000.
STANDARD_ERRORS = 4.0
FALSE_ALARM = math.erfc(STANDARD_ERRORS / math.sqrt(2))
# The roles of a figure: estimated from, common sense or a known answer, and never tuned to.
FITTED, REQUIRED, COMPARED = "fitted", "required", "compared"


@dataclass(frozen=True)
class Plan:
    """How hard to look, and at which models."""

    thorough: bool = False
    seed: int = 1
    workers: int = 1
    models: tuple[Glmm, ...] = GLMMS
    progress: Progress | None = None
    near_crashes: Path | None = None

    @property
    def is_sabotaged(self) -> bool:
        """Whether the models are wrong on purpose."""
        return self.models != GLMMS

    def size(self, quick: int, thorough: int) -> int:
        return thorough if self.thorough else quick

    def repeats(self, stage: str, count: int) -> Iterator[np.random.Generator]:
        """An independent generator for each repeat of a stage, with the progress shown."""
        for index in range(count):
            if self.progress:
                self.progress(stage, index, count)
            yield np.random.default_rng([self.seed, index, *stage.encode()])


@dataclass(frozen=True)
class Finding:
    """One number beside its known answer. It passes between `low` and `high`; one with an `excuse` is only shown."""

    quantity: str
    found: float
    expected: float
    low: float
    high: float
    role: str = ""
    excuse: str = ""

    @classmethod
    def near(cls, quantity: str, found: float, expected: float, tolerance: float, role: str = "") -> "Finding":
        return cls(quantity, found, expected, expected - tolerance, expected + tolerance, role)

    @property
    def failed(self) -> bool:
        return not (self.excuse or self.low <= self.found <= self.high)

    @property
    def verdict(self) -> str:
        return self.excuse or ("FAIL" if self.failed else "pass")


@dataclass(frozen=True, eq=False)
class Check:
    """`method` says what was done, for the report. `ranks`, between 0 and 1, are drawn there as histograms."""

    title: str
    method: str
    findings: list[Finding]
    ranks: dict[str, Floats] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return not any(finding.failed for finding in self.findings)


CheckFunction = Callable[[Plan], Check]
