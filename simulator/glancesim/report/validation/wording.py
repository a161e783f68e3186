"""A validation in brief, and each check's findings as a table."""

import math

from glancesim.report.digest import Digest, Grid
from glancesim.report.labels import NOTHING
from glancesim.validation.checks import Check, Finding
from glancesim.validation.suite import Validation


def digest(validation: Validation) -> Digest:
    checks = validation.checks
    rows = [["pass" if check.passed else "FAIL", check.title, name] for name, check in checks.items()]
    notes = [
        f"{name}: {row.quantity} is {row.found:.4g}, not {row.low:.4g} to {row.high:.4g}: {row.verdict}"
        for name, row in outliers(validation)
    ]
    grid = Grid(["", "Check", "Name"], rows, is_prose=True)
    return Digest("Validation", "", [validation.verdict, *excused(validation)], [grid], notes)


def outliers(validation: Validation) -> list[tuple[str, Finding]]:
    """The findings outside their limits, by check, whether they fail it or are excused."""
    findings = [(name, row) for name, check in validation.checks.items() for row in check.findings]
    return [(name, row) for name, row in findings if not row.low <= row.found <= row.high]


def excused(validation: Validation) -> list[str]:
    count = sum(not row.failed for _, row in outliers(validation))
    return [f"Findings that miss their limits for a known reason, and are not judged: {count}."] if count else []


def finding_grid(check: Check) -> Grid:
    has_roles = any(row.role for row in check.findings)
    rows = [
        [
            row.quantity,
            *([row.role] if has_roles else []),
            _number(row.found),
            _number(row.expected),
            " to ".join(map(_number, dict.fromkeys((row.low, row.high)))),
            row.verdict,
        ]
        for row in check.findings
    ]
    return Grid(["", *(["Role"] if has_roles else []), "Found", "Expected", "Allowed", "Verdict"], rows)


def _number(value: float) -> str:
    return NOTHING if math.isnan(value) else f"{value:.4g}".replace("-", "−")
