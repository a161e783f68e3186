"""The options that say how to read a glance log."""

import csv
from typing import Any, Self

from pydantic import field_validator, model_validator

from glancesim.errors import suggestion
from glancesim.glance_data.extractor import ON_PATH_AREA
from glancesim.glance_data.logs import folded
from glancesim.parameters import Parameters, key_error, number

FRAMES = "frames"
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6}


class LogFormat(Parameters):
    """How to read a glance log. A standard one needs none of this, and keys are named as the commands' options are.

    Attributes:
        on_path: the areas that count as the road ahead. All others are off-path, unless missing.
        missing: the areas that stand for missing data, besides empty cells and the likes of `NA` and `No Video`.
        driver_column: like the other `…_column` keys, the heading in your file; "" to ignore such a column.
        segment_column: one unbroken recording.
        trial_column: the task trial that a row belongs to, empty outside trials.
        time_column: the time of each sample, in a log with a row per sample.
        time_unit: `s`, `ms`, `us` or `frames`. By default, what the heading ends in (`start_ms`), or else seconds.
        rate_hz: frames or samples a second.
        inclusive_end: the end column holds a glance's last frame, not the first one after it.
        bridge_s: a dropout up to this long goes to the glance after it.
        gaps_on_path: the log lists off-path glances, and the time between them is on-path.
        sheet: the sheet of a workbook.
    """

    on_path: tuple[str, ...] = (ON_PATH_AREA,)
    missing: tuple[str, ...] = ()
    driver_column: str | None = None
    segment_column: str | None = None
    condition_column: str | None = None
    trial_column: str | None = None
    area_column: str | None = None
    start_column: str | None = None
    duration_column: str | None = None
    end_column: str | None = None
    time_column: str | None = None
    time_unit: str | None = None
    rate_hz: float | None = number(None, "Hz", within=(1, 10_000), may_vary=False)
    inclusive_end: bool = False
    bridge_s: float | None = number(None, "s", within=(0, 3), may_vary=False)
    gaps_on_path: bool = False
    sheet: str | None = None

    @field_validator("on_path", "missing", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        if isinstance(names, str | int):
            names = next(csv.reader([" ".join(str(names).split())], skipinitialspace=True), [])
        is_list = isinstance(names, list | tuple | set)
        return tuple(str(name).strip() for name in names if str(name).strip()) if is_list else names

    @field_validator("time_unit")
    @classmethod
    def _known_unit(cls, unit: str | None) -> str | None:
        if unit is not None and unit_named(unit) is None:
            raise ValueError(f"unknown unit {unit!r:.40}; {suggestion(unit, [*PER_SECOND, FRAMES])}")
        return unit and unit_named(unit)

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if not self.on_path:
            raise key_error("on_path", "names no area; give at least one")
        for area in set(map(folded, self.on_path)) & set(map(folded, self.missing)):
            raise key_error("missing", f"'{area}' is on-path too; remove it from one of them")
        if self.rate_hz is None and (self.time_unit == FRAMES or self.inclusive_end):
            raise key_error("rate_hz", "is missing; give the frames a second, to know how long a frame is")
        if self.time_column and (self.start_column or self.duration_column or self.end_column):
            raise key_error("time_column", "is for samples, which have no start, duration or end; remove one of them")
        if self.gaps_on_path and self.time_column:
            raise key_error("gaps_on_path", "is for a row per glance, not per sample; remove it")
        return self


def unit_named(word: str) -> str | None:
    """The unit of time that a word stands for."""
    spellings = {
        "s": ("s", "sec", "secs", "second", "seconds"),
        "ms": ("ms", "msec", "millisecond", "milliseconds"),
        "us": ("us", "µs", "μs", "microsecond", "microseconds"),
        FRAMES: ("frame", "frames"),
    }
    return next((unit for unit, words in spellings.items() if word.lower() in words), None)


def option(key: str) -> str:
    """A key of `LogFormat` in a message, for those who use the command line and those who do not."""
    return f"{key} (--{key.replace('_', '-')})"
