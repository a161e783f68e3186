"""Every check, and their outcome together."""

from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from glancesim.validation.checks import Check, CheckFunction, Plan
from glancesim.validation.closed_loop import closed_loop
from glancesim.validation.driver import cabin_monitor, common_sense, ordinary_presses, real_conflicts, same_either_way
from glancesim.validation.driver_recovery import driver_recovery
from glancesim.validation.focal_points import motivated_attention, numerical_study, spare_attention
from glancesim.validation.known_answers import aeb_stops_short, scripted_glance, time_sharing_crash_rate
from glancesim.validation.published_responses import markkula_example, simulator_brake_times
from glancesim.validation.recovery import calibration, glmm_recovery

CHECKS: list[CheckFunction] = [
    scripted_glance,
    time_sharing_crash_rate,
    markkula_example,
    simulator_brake_times,
    aeb_stops_short,
    same_either_way,
    common_sense,
    real_conflicts,
    ordinary_presses,
    driver_recovery,
    cabin_monitor,
    closed_loop,
    glmm_recovery,
    calibration,
    numerical_study,
    spare_attention,
    motivated_attention,
]


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The checks that were run, by name. `folder` holds the report, if one was written."""

    checks: dict[str, Check]
    plan: Plan
    folder: Path | None = None

    def __repr__(self) -> str:
        return f"Validation({self.verdict!r})"

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks.values())

    @property
    def verdict(self) -> str:
        passed, left_out = sum(check.passed for check in self.checks.values()), len(CHECKS) - len(self.checks)
        counted = f"{passed} of {len(self.checks)} checks passed"
        if left_out:
            counted += f"; {left_out} were not run"
        return f"{'Passed' if self.passed else 'FAILED'}: {counted}."

    @property
    def findings(self) -> pd.DataFrame:
        """A row per number: `check, quantity, found, expected, low, high, role, verdict`."""
        rows = [
            {"check": name, **asdict(finding), "verdict": finding.verdict}
            for name, check in self.checks.items()
            for finding in check.findings
        ]
        return pd.DataFrame(rows).drop(columns="excuse")
