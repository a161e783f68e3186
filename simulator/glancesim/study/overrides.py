"""Changing part of a study: by `--set`, and by a treatment that alters the driver."""

import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from glancesim.compiled.distributions import is_distribution
from glancesim.errors import InputError
from glancesim.models.responses.braking import chosen_braking
from glancesim.models.responses.calibrations import BUNDLED
from glancesim.models.responses.response import DEFAULT_RESPONSE

Table = dict[str, Any]

# Two ways to say one thing. A change that uses one side drops the other from what it changes.
_RIVALS = [
    ({"runs"}, {"precision"}),
    ({"gap_m"}, {"headway_s"}),
    ({"usual_headway_s"}, {"headway_s"}),
    ({"ttc_s"}, {"required_decel_mps2"}),
    ({"jerk_mps3"}, {"jerk_gain"}),
    ({"theta_dot_radps"}, {"inverse_tau"}),
]
# Keys that say what kind of table they are in.
_KINDS = {"task_s", "off_path_s", "file"}


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Table:
    """Tables merge key by key. A distribution, or a table of another kind or `model`, replaces the old one."""
    if _is_another_model(base, changes) or _KINDS & (changes.keys() - base.keys()):
        return dict(changes)
    merged = dict(base)
    for one, other in (*_RIVALS, *(pair[::-1] for pair in _RIVALS)):
        if one & changes.keys():
            merged = {key: value for key, value in merged.items() if key not in other}
    if _model(changes.get("response")) == "r157":
        merged.pop("braking", None)  # it brings its own
    elif _is_another_model(base.get("response"), changes.get("response")) and isinstance(base.get("braking"), dict):
        merged["braking"] = chosen_braking(base["braking"])
    for key, value in changes.items():
        old = merged.get(key)
        if key == "response":
            old, value = ({"model": name} if isinstance(name, str | Path) else name for name in (old, value))
        merged[key] = (
            merge(old, value)
            if isinstance(old, dict) and isinstance(value, dict) and not is_distribution(value)
            else value
        )
    return merged


def refuse_rivals(keys: Collection[str], where: str) -> None:
    """Of two dotted keys that say the same thing, the later would drop the earlier without a word."""
    for key in keys:
        table, dot, name = key.rpartition(".")
        for one, other in _RIVALS:
            if name in one and (rival := next((table + dot + n for n in other if table + dot + n in keys), None)):
                raise InputError(f"{where}: {key} and {rival} say the same thing; keep one of them")


def _is_another_model(base: Any, changes: Any) -> bool:
    if isinstance(changes, Mapping) and "calibration" in changes:
        return True
    is_calibrated = isinstance(base, Mapping) and base.get("calibration", BUNDLED) != BUNDLED
    return _model(changes) is not None and (is_calibrated or _model(changes) != (_model(base) or DEFAULT_RESPONSE))


def _model(response: Any) -> Any:
    return response.get("model") if isinstance(response, Mapping) else response


def nest(key: str, value: Any) -> Table:
    """`nest("a.b", 1)` is `{"a": {"b": 1}}`. Parts of the key may be quoted, as in TOML."""
    try:
        nested = inner = tomllib.loads(f"{key} = 0")
    except (tomllib.TOMLDecodeError, RecursionError):
        raise InputError(f"{key!r:.60} is not a key; write it like conflict.speed_kmh") from None
    while isinstance(inner[last := next(iter(inner))], dict):
        inner = inner[last]
    inner[last] = value
    return nested


def sampling_overrides(runs: int | None, seed: int | None, precision: float | None, rare_events: bool) -> Table:
    """The keys that the options of `run` and `sweep` stand for. Beside a precision, `runs` is its limit."""
    limit = "runs" if precision is None else "precision.max_runs"
    keys: Table = {"precision.points": precision, limit: runs, "seed": seed, "rare_events": {} if rare_events else None}
    return {key: value for key, value in keys.items() if value is not None}


def parse_setting(written: str) -> tuple[str, Any]:
    """Split KEY=VALUE."""
    key, equals, value = written.partition("=")
    if not equals or not value.strip():
        raise InputError(f"--set {written}: write KEY=VALUE, such as conflict.speed_kmh=80")
    return key.strip(), parse_value(value)


def parse_value(written: str) -> Any:
    """A TOML value, or else plain text."""
    try:
        return tomllib.loads(f"value = {written}")["value"]
    except (ValueError, RecursionError):
        return written.strip()
