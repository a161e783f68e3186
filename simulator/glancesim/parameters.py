"""Parameters, declared once beside their rule: default, unit, source and range.

The same class validates a table of a study file and describes the record that compiled code reads.
"""

import numbers
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator
from pydantic_core import PydanticCustomError

from glancesim.compiled.distributions import Distribution, is_number, parse_distribution
from glancesim.compiled.records import Record, stored_fields
from glancesim.errors import InputError, suggestion

ASSUMED = "assumed"
STUDY_FOLDER = ContextVar("study_folder", default=Path())
"""Where the relative paths in the study being read start from."""

# A distribution may leave its parameter's range this rarely; such draws are clipped to the range.
STRAY_SHARE = 1e-4


@dataclass(frozen=True)
class Spec:
    """What is known about one number."""

    unit: str
    source: str
    low: float
    high: float
    may_vary: bool

    def check(self, value: Any, whole: bool = False) -> float | Distribution:
        span = f"{self.low:g} to {self.high:g} {self.unit}".strip()
        if isinstance(value, dict | Distribution):
            if whole or not self.may_vary:
                raise ValueError("this key takes a plain number, not a distribution")
            drawn = parse_distribution(value) if isinstance(value, dict) else value
            if drawn.share_outside(self.low, self.high) > STRAY_SHARE:
                raise ValueError(f"{drawn} leaves the range {span}; narrow it or add clip = [low, high]")
            return drawn
        if isinstance(value, numbers.Real) and not isinstance(value, int):
            value = float(value)
        if not is_number(value):
            raise ValueError(f"expected a number ({span}), not {value!r:.40}")
        if not self.low <= value <= self.high:
            raise ValueError(f"{value:g} is out of range; use {span}")
        if whole and value != int(value):
            raise ValueError(f"expected a whole number, not {value:g}")
        return int(value) if whole else float(value)


def number(
    default: Any, unit: str, source: str = ASSUMED, *, within: tuple[float, float], may_vary: bool = True
) -> Any:
    """Declare a numeric parameter. Its default may be a distribution, written as in a study file.

    With a default of None the key is optional, and compiled code sees NaN while it is left out.
    """
    field: Any = Field(default=parse_distribution(default) if isinstance(default, dict) else default)
    field.metadata.append(Spec(unit, source, *within, may_vary))
    return field


def memory(initial: float) -> Any:
    """Declare a field that compiled code keeps between steps. A study cannot set it."""
    return Field(default=initial, exclude=True)


def chance() -> Any:
    """Declare a field that holds a uniform draw from (0, 1): one per run and vehicle, the same in each treatment."""
    return Field(default=parse_distribution({"uniform": [0, 1]}), exclude=True)


def key_error(key: str, problem: str) -> PydanticCustomError:
    """An error that a whole table's validator pins on one of its keys."""
    return PydanticCustomError("key", "{problem}", {"key": key, "problem": problem})


class Parameters(BaseModel, Record):
    """Base of every table in a study. Unknown keys and keys without effect are errors."""

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True)

    unknown_key_hint: ClassVar[str] = ""
    rivals: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Pairs of keys that say one thing in two ways. A change that sets one drops the other."""

    def unused(self) -> dict[str, str]:
        """The keys that the other settings leave without effect, each with the reason."""
        return {}

    def settings(self) -> Iterator[tuple[str, Any]]:
        """Every key that is in effect, with its value."""
        unused = self.unused()
        for name in self.key_names():
            if name not in unused and getattr(self, name) is not None:
                yield name, getattr(self, name)

    def as_table(self) -> dict[str, Any]:
        """The settings in the form that a study file uses, defaults included."""
        return {name: plain(value) for name, value in self.settings()}

    def as_written(self) -> Any:
        """As a study file gives it, which for some is a name in place of a table."""
        return self.as_table()

    def clipped(self) -> Self:
        """With each distribution clipped to its parameter's range, for the rare draw that strays from it."""
        drawn = {name: value for name, value in vars(self).items() if isinstance(value, Distribution)}
        clipped = {name: value.clipped(own.low, own.high) for name, value in drawn.items() if (own := self.spec(name))}
        return self.model_copy(update=clipped) if clipped else self

    def stored_values(self) -> dict[str, Any]:
        """What compiled code reads."""
        clipped = self.clipped()
        return {name: getattr(clipped, name) for name in stored_fields(type(self))}

    @classmethod
    def read(cls, given: "Self | Mapping[str, Any] | None", where: str) -> Self:
        """From an argument of a public call, which may be a dict of keys, or None for the defaults."""
        with explained(where):
            return given if isinstance(given, cls) else cls.model_validate(given or {})

    @classmethod
    def key_names(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if not field.exclude]

    @classmethod
    def spec(cls, name: str) -> Spec | None:
        field = cls.model_fields.get(name)
        return next((item for item in field.metadata if isinstance(item, Spec)), None) if field else None

    @classmethod
    def initial_values(cls) -> dict[str, Any]:
        return {}

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        known = cls.key_names()
        for key in table if isinstance(table, dict) else ():
            if key not in known:
                raise key_error(str(key), f"unknown key; {suggestion(str(key), known)}{cls.unknown_key_hint}")
        return table

    @field_validator("*", mode="wrap")
    @classmethod
    def _read_value(cls, value: Any, handler: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        kind, spec = cls.model_fields[name].annotation, cls.spec(name)
        if spec and not (value is None and cls.model_fields[name].default is None):
            return spec.check(value, whole=kind is int)
        if isinstance(kind, type) and issubclass(kind, IntEnum):
            return member(kind, value)
        return handler(value)

    @model_validator(mode="after")
    def _refuse_inert_keys(self) -> Self:
        for key, reason in self.unused().items():
            if key in self.model_fields_set:
                raise key_error(key, f"has no effect {reason}; remove it")
        return self


@contextmanager
def explained(where: str) -> Iterator[None]:
    """Turn a failed validation into one message: "where: key: what is wrong and the fix"."""
    try:
        yield
    except PydanticCustomError as error:
        raise InputError(f"{where}: {(error.context or {}).get('key')}: {error.message()}") from None
    except ValidationError as error:
        first = error.errors()[0]
        context = first.get("ctx", {})
        key = ".".join(map(str, [*first["loc"], *([context["key"]] if "key" in context else [])]))
        problems = {
            "missing": "is missing; add it",
            "model_type": f"expected a table, not {first['input']!r:.40}; write {{}} for the defaults",
            "value_error": str(context.get("error")),
        }
        raise InputError(": ".join(filter(None, [where, key, problems.get(first["type"], first["msg"])]))) from None


def member(choices: type[IntEnum], value: Any) -> Any:
    """The member that a study names in lower case."""
    by_name = {choice.name.lower(): choice for choice in choices}
    if isinstance(value, choices):
        return value
    if str(value).lower() not in by_name:
        raise InputError(f"unknown value {value!r:.40}; {suggestion(str(value), by_name)}")
    return by_name[str(value).lower()]


def input_path(written: Any) -> Path:
    """The absolute path of a file that a study names."""
    if not isinstance(written, str | Path) or not str(written) or "\0" in str(written):
        raise ValueError(f"expected a path in quotes, not {written!r:.40}")
    return (STUDY_FOLDER.get() / Path(written).expanduser()).absolute()


def plain(value: Any) -> Any:
    """A setting as TOML holds it, except that files stay paths."""
    if isinstance(value, Parameters):
        return value.as_written()
    if isinstance(value, Distribution):
        return value.as_table()
    if isinstance(value, IntEnum):
        return value.name.lower()
    if isinstance(value, os.PathLike):
        return Path(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value
