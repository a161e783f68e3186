"""The papers' tables and the bundled calibration, from `fitted_params/`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

CALIBRATED = "fitted to the 100-Car recordings"


@cache
def published(paper: str) -> dict[str, Any]:
    """The tables of `morando2020`, `wong2011` or `naturalistic`."""
    return tomllib.loads(files("glancesim.fitted_params").joinpath(f"{paper}.toml").read_text("utf-8"))


def calibrated(table: str, key: str) -> float:
    """An estimate of the bundled calibration."""
    return float(published("naturalistic")[table][key])
