"""The base of every response model: the part of a driver that decides when to brake."""

from itertools import filterfalse
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import model_validator

from glancesim.compiled.records import Floats
from glancesim.models.mind import Mind
from glancesim.models.plugins import DriverModel, Interface
from glancesim.models.responses.calibrations import read_calibration
from glancesim.parameters import key_error

RAMP_KEYS = ("decel_mps2", "jerk_mps3")


class Response(DriverModel):
    """Base of every response model.

    Declare parameters with `number` and state with `memory`, and write `step(self, mind)`, which calls `press` to
    brake. A study names the model as `driver.response`, by its class name in snake case. One with the parameters
    `decel_mps2` and `jerk_mps3` brakes on that ramp, in place of `driver.braking`.
    """

    interface = Interface(Mind, ("decel_mps2", "evidence"))
    sees_off_path: ClassVar[bool] = False  # `step` is called with the eyes away too
    only_in_threats: ClassVar[bool] = False  # it is not called in quiet driving, nor once braking has begun
    follows: ClassVar[bool] = False  # it is called in ticks, and does the routine following too, through `mind.pedals`

    calibration: str | Path | None = None

    def traits(self) -> object:
        return self.sees_off_path, self.only_in_threats, self.follows

    def factors(self) -> dict[str, Floats]:
        """Each draw of its calibration over their median. A study that sets every value takes nothing from it."""
        if self.calibration is None:
            return {}
        found = read_calibration(self.calibration)
        is_own = all(getattr(self, name) != estimate for name, estimate in found.response.items())
        return {name: np.ones_like(own) for name, own in found.factors.items()} if is_own else found.factors

    @classmethod
    def has_own_ramp(cls) -> bool:
        return all(map(cls.spec, RAMP_KEYS))

    @model_validator(mode="before")
    @classmethod
    def _start_from_calibration(cls, table: Any) -> Any:
        if not isinstance(table, dict) or "calibration" not in table:
            return table
        try:
            found = read_calibration(table["calibration"])
        except ValueError as error:
            raise key_error("calibration", str(error)) from None
        if found.model != cls.key():
            raise key_error("calibration", f"is of the model {found.model}, and not of {cls.key()}; name that model")
        for name in filterfalse(cls.spec, found.response):
            raise key_error(
                "calibration", f"damaged, or from a later version ({cls.key()} has no {name}); calibrate again"
            )
        return found.response | table | {"calibration": found.file or table["calibration"]}
