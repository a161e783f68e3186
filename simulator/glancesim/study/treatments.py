"""Tables with a key for each system, built for the systems that a study may use."""

from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter, ValidationInfo, create_model, model_validator

from glancesim.compiled.records import Floats
from glancesim.errors import InputError
from glancesim.models.driver import Driver
from glancesim.models.glances.glance_file import GlanceFile
from glancesim.models.glances.posterior import Condition, Posterior, load_posterior
from glancesim.models.responses.naturalistic import Naturalistic
from glancesim.models.systems.system import System
from glancesim.parameters import Parameters, key_error, number
from glancesim.study.overrides import merge

MAX_TREATMENTS = 50


class Fitted(Parameters):
    """The systems in a vehicle."""

    unknown_key_hint = " (a system of your own needs --plugin FILE, or systems=[…] in Python)"

    @property
    def systems(self) -> tuple[System, ...]:
        return tuple(value for _, value in self.settings() if isinstance(value, System))


class Treatment(Fitted):
    """The study's driver with any changes, and the systems that are fitted."""

    driver: Driver
    task_length_s: float = number(None, "s", within=(0.1, 86_400), may_vary=False)

    @property
    def posteriors(self) -> list[Posterior]:
        """Those that its drivers may come from."""
        automated = [Condition.ACC_LKA] if any(system.automates for system in self.systems) else []
        return [load_posterior(self.driver.posterior, condition) for condition in (self.driver.condition, *automated)]

    @property
    def draw_features(self) -> list[Floats]:
        """For each source of its glances, and for its calibration, a row per posterior draw or resample."""
        glances = self.driver.glances
        observed = [glances.durations.features] if isinstance(glances, GlanceFile) else []
        response = self.driver.response
        calibrated = [np.log(response.factors().tolist())] if isinstance(response, Naturalistic) else []
        return [*(posterior.features for posterior in self.posteriors), *observed, *calibrated]

    @model_validator(mode="after")
    def _has_a_task_if_timed(self) -> Self:
        if self.task_length_s is not None and self.driver.glances in ("routine", "attentive", "logit"):
            raise key_error(
                "task_length_s", f'{self.driver.glances} drivers are not on a task; set driver.glances = "task" here'
            )
        return self

    @model_validator(mode="after")
    def _has_glances_for_automation(self) -> Self:
        try:
            if any(system.automates for system in self.systems):
                load_posterior(self.driver.posterior, Condition.ACC_LKA)
        except InputError as error:
            raise key_error("acc_lka", f"{error}; or keep the driver's glances with switches_glances = false") from None
        return self


def read_fitted(table: Any, info: ValidationInfo) -> Any:
    return fitted_with(_known_systems(info)).model_validate(table)


def fitted_with(systems: tuple[type[System], ...]) -> Any:
    """The class of a table with a key for each of these systems."""
    return _with_systems(Fitted, systems)


def read_treatments(tables: Any, driver: Driver, info: ValidationInfo) -> Any:
    if not (isinstance(tables, dict) and 1 <= len(tables) <= MAX_TREATMENTS):
        raise ValueError(f"expected 1 to {MAX_TREATMENTS} tables such as [treatments.baseline]")
    for name, table in tables.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= 100):
            raise key_error(repr(name), "a treatment needs a name of 1 to 100 printable characters")
        if not isinstance(table, dict):
            raise key_error(name, f"expected a table; write [treatments.{name}]")
    base = {"driver": driver.as_table()}
    return _treatments(_known_systems(info)).validate_python(
        {name: merge(base, table) for name, table in tables.items()}
    )


def _known_systems(info: ValidationInfo) -> tuple[type[System], ...]:
    assert info.context is not None
    return tuple(info.context["systems"])


@cache
def _with_systems(base: Any, systems: tuple[type[System], ...]) -> Any:
    keys: dict[str, Any] = {system.key(): (system, None) for system in systems}
    return create_model(base.__name__, __base__=base, **keys)


@cache
def _treatments(systems: tuple[type[System], ...]) -> TypeAdapter[Any]:
    return TypeAdapter(dict[str, _with_systems(Treatment, systems)])  # type: ignore[arg-type,misc]
