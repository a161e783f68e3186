"""`posterior.json`: the part of a fit that a study needs, readable without PyMC or ArviZ."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from glancesim.errors import InputError, suggestion
from glancesim.files.tables import MAX_TABLE_BYTES, read_text

FITTED_FILE = "posterior.json"


class ConditionError(InputError):
    """A posterior has no such condition."""


class FittedCondition(BaseModel):
    """`problems` are the reasons that the draws cannot be trusted, and `overall_prc` is that of the whole log."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    drivers: int
    sequences: int
    overall_prc: Annotated[float, Field(gt=0, lt=1)]
    problems: list[str]
    draws: dict[str, list[float]]


class FittedFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: Literal[1]
    conditions: Annotated[dict[str, FittedCondition], Field(min_length=1)]


def read_fitted(file: Path, condition: str | None) -> tuple[str, FittedCondition]:
    """A condition by its name in any letter case, or else the only one. It must have converged."""
    try:
        conditions = FittedFile.model_validate_json(read_text(file, MAX_TABLE_BYTES)).conditions
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise InputError(f"{file}: damaged, or from another version ({cause:.120}); fit the log again") from None
    name = _named(list(conditions), condition, file.parent)
    if problems := conditions[name].problems:
        raise InputError(f"{file.parent}: the fit of '{name}' cannot be used: {'; '.join(problems)}")
    return name, conditions[name]


def _named(names: list[str], wanted: str | None, folder: Path) -> str:
    if wanted in names:
        return str(wanted)
    matches = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches[0]
    if wanted is None:
        raise ConditionError(f"{folder}: this fit has several conditions; set condition to one of: {', '.join(names)}")
    raise ConditionError(f"{folder}: this fit has no condition '{wanted}'; {suggestion(wanted, names)}")
