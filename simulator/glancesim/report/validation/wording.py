"""A validation in brief, and each check's findings as a table."""

from glancesim.report.digest import Digest, Grid
from glancesim.validation.checks import Check
from glancesim.validation.suite import Validation


def digest(validation: Validation) -> Digest:
    checks = validation.checks
    rows = [["pass" if check.passed else "FAIL", check.title, name] for name, check in checks.items()]
    notes = [
        f"{name}: {row.quantity} is {row.found:.4g}, not {row.low:.4g} to {row.high:.4g}: {row.verdict}"
        for name, check in checks.items()
        for row in check.findings
        if row.failed or (row.excuse and not row.low <= row.found <= row.high)
    ]
    return Digest("Validation", "", [validation.verdict], [Grid(["", "Check", "Name"], rows, is_prose=True)], notes)


def finding_grid(check: Check) -> Grid:
    has_roles = any(row.role for row in check.findings)
    rows = [
        [
            row.quantity,
            *[row.role] * has_roles,
            _number(row.found),
            _number(row.expected),
            " to ".join(map(_number, dict.fromkeys((row.low, row.high)))),
            row.verdict,
        ]
        for row in check.findings
    ]
    return Grid(["", *["Role"] * has_roles, "Found", "Expected", "Allowed", "Verdict"], rows)


def _number(value: float) -> str:
    return f"{value:.4g}".replace("-", "−")
