"""`driver.toml`: the part of a calibration that a study needs."""

import tomllib
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from glancesim.compiled.records import Floats
from glancesim.errors import InputError
from glancesim.files.published import published
from glancesim.files.tables import read_text
from glancesim.parameters import input_path

BUNDLED, CALIBRATION_FILE, CALIBRATION_FORMAT = "100-car", "driver.toml", 1

_MAX_FILE_BYTES = 5_000_000
_Positive = Annotated[float, Field(gt=0, lt=1e9)]


class StoredCalibration(BaseModel):
    """The estimates, and draws of them that show their uncertainty. The file's other tables are for people."""

    model_config = ConfigDict(defer_build=True)

    format: Literal[1]
    file: Path | None = None
    model: str = "naturalistic"
    response: dict[str, _Positive]
    draws: dict[str, Annotated[list[_Positive], Field(min_length=1)]]

    @cached_property
    def factors(self) -> dict[str, Floats]:
        """Each draw over their median."""
        return {name: np.divide(draws, np.median(draws)) for name, draws in self.draws.items()}

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.response.keys() != self.draws.keys() or len({len(values) for values in self.draws.values()}) != 1:
            raise ValueError("needs an estimate and equally many draws of each parameter")
        return self


def read_calibration(source: Any) -> StoredCalibration:
    """The bundled one, or that of a folder which `calibrate` wrote."""
    if source == BUNDLED:
        return _bundled()
    path = input_path(source)
    file = path / CALIBRATION_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{source}: no {CALIBRATION_FILE} here; name a folder that `glancesim calibrate` wrote")
    return _parsed(file, read_text(file, _MAX_FILE_BYTES))


@cache
def _bundled() -> StoredCalibration:
    return StoredCalibration.model_validate(published("naturalistic"))


@lru_cache(maxsize=8)
def _parsed(file: Path, text: str) -> StoredCalibration:
    try:
        return StoredCalibration.model_validate(tomllib.loads(text) | {"file": file})
    except ValidationError as error:
        cause = ": ".join([*map(str, error.errors()[0]["loc"]), error.errors()[0]["msg"]])
    except (tomllib.TOMLDecodeError, RecursionError):
        cause = "not TOML"
    raise InputError(f"{file}: damaged, or from a later version ({cause:.120}); calibrate again")
