"""A driver, as a study describes one."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from glancesim.errors import InputError, suggestion
from glancesim.models.driving.following import Following
from glancesim.models.driving.mobil import LaneChanging
from glancesim.models.glances.context import GlanceContext
from glancesim.models.glances.fitted import ConditionError
from glancesim.models.glances.logit import Domains, Logit
from glancesim.models.glances.posterior import BUNDLED, load_posterior
from glancesim.models.glances.regimes import Regime, TimedTask, read_regime
from glancesim.models.responses.braking import Braking, BrakingLimits, chosen_braking
from glancesim.models.responses.naturalistic import Naturalistic
from glancesim.models.responses.r157 import R157
from glancesim.models.responses.response import DEFAULT_RESPONSE, RESPONSE_MODELS, AnyResponse
from glancesim.models.responses.warnings import WarningResponse
from glancesim.parameters import Parameters, input_path, key_error, number


class Driver(Parameters):
    """How a driver looks, responds, brakes, follows and changes lanes."""

    posterior: str | Path = BUNDLED
    condition: str | None = None  # manual, or a fit's only condition
    glances: Regime = "routine"
    glance_context: GlanceContext | Literal[False] = GlanceContext()
    logit: Logit = Logit()
    domains: Domains = Domains()
    response: AnyResponse = Naturalistic()
    non_response: float = number(0.0, "share", within=(0, 1), may_vary=False)
    braking: Braking | BrakingLimits = Field(default=BrakingLimits(), validate_default=True)
    warning: WarningResponse = WarningResponse()
    following: Following = Following()
    lane_changing: LaneChanging = LaneChanging()

    def unused(self) -> dict[str, str]:
        return {"braking": "under r157, which has its own ramp"} if isinstance(self.response, R157) else {}

    @property
    def is_naturalistic(self) -> bool:
        return isinstance(self.response, Naturalistic)

    @property
    def ramp(self) -> Braking | BrakingLimits:
        """The braking that applies."""
        own = self.response
        return Braking(decel_mps2=own.decel_mps2, jerk_mps3=own.jerk_mps3) if isinstance(own, R157) else self.braking

    def responding_as(self, model: str) -> Self:
        """With another response model at its defaults. Under its own model, its settings stay in force."""
        if model == self.response.model:
            return self
        response = RESPONSE_MODELS[model]()
        braking, chosen = _braking_for(response), chosen_braking(self.braking.as_table())
        kept = {key: value for key, value in chosen.items() if key in braking.key_names()}
        return self.model_copy(update={"response": response, "braking": braking.model_validate(kept)})

    @field_validator("glance_context", mode="plain")
    @classmethod
    def _read_context(cls, context: Any) -> Any:
        if not isinstance(context, bool | dict):
            raise ValueError("expected true, false or a table such as { speed_exponent = -0.2 }")
        return context is not False and GlanceContext.model_validate({} if context is True else context)

    @field_validator("braking", mode="plain")
    @classmethod
    def _read_braking(cls, braking: Any, info: ValidationInfo) -> Any:
        table = {} if isinstance(braking, BrakingLimits) else braking
        return _braking_for(info.data.get("response")).model_validate(table)

    @field_validator("posterior", mode="plain")
    @classmethod
    def _read_posterior(cls, source: Any) -> str | Path:
        return BUNDLED if source == BUNDLED else input_path(source)

    @field_validator("glances", mode="plain")
    @classmethod
    def _read_glances(cls, glances: Any) -> Any:
        return read_regime(glances)

    @field_validator("response", mode="plain")
    @classmethod
    def _read_response(cls, response: Any) -> Any:
        table = {"model": str(response)} if isinstance(response, str | Path) else response
        if not isinstance(table, dict):
            raise ValueError('expected a table such as { model = "threshold" }')
        name = str(table.get("model", DEFAULT_RESPONSE))
        if name in RESPONSE_MODELS:
            return RESPONSE_MODELS[name].model_validate(table)
        if not input_path(name).exists():
            raise key_error(
                "model", f"'{name}' is no model, nor a calibration's folder; {suggestion(name, RESPONSE_MODELS)}"
            )
        return Naturalistic.model_validate(table | {"model": DEFAULT_RESPONSE, "calibration": name})

    @model_validator(mode="after")
    def _posterior_loads(self) -> Self:
        try:
            posterior = load_posterior(self.posterior, self.condition)
            if self.posterior != BUNDLED and (self.glances == "routine" or isinstance(self.glances, TimedTask)):
                posterior.check_routine()
        except InputError as error:
            raise key_error("condition" if isinstance(error, ConditionError) else "posterior", str(error)) from None
        return self


def _braking_for(response: Any) -> type[Braking | BrakingLimits]:
    return BrakingLimits if isinstance(response, Naturalistic) else Braking
