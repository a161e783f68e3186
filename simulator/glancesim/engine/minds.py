"""From a driver's settings to the values of its record, and to the tables that drivers share."""

import math
from typing import Any

from glancesim.compiled.records import Array
from glancesim.engine.scene import Actor
from glancesim.engine.state import Control
from glancesim.models.driver import Driver
from glancesim.models.glances.glance_file import GlanceFile
from glancesim.models.glances.logit import Intention, Logit
from glancesim.models.glances.posterior import Condition, Posterior, load_posterior
from glancesim.models.glances.regimes import ScriptedGlances, TimedTask
from glancesim.models.responses.naturalistic import Naturalistic
from glancesim.models.responses.response import Family
from glancesim.models.systems.monitor import Monitor


class Minds:
    def __init__(self) -> None:
        self.posteriors: list[Posterior] = []
        self.logits: list[Logit] = []
        self.durations: list[Array] = []
        self.calibrated: list[Naturalistic] = []

    def values(self, actor: Actor, driver: Driver) -> dict[str, Any]:
        """Fields of the record `Mind`."""
        is_plain = actor.control == Control.PLAIN
        plan = {"by_choice": actor.changes_lanes, "checks_mirror": is_plain or driver.glances == "attentive"}
        values: dict[str, Any] = {"plan": plan, "following": driver.following, "lane_changing": driver.lane_changing}
        if is_plain:
            return values | {"domains": driver.domains}
        family = next(family for family in Family if driver.response.model.startswith(family.name.lower()))
        posterior = load_posterior(driver.posterior, driver.condition)
        first, count = self._draws(posterior)
        if isinstance(driver.response, Naturalistic):
            values |= self._factors(driver.response) | {"waits_for_brake_lights": bool(driver.glance_context)}
        if driver.glance_context and posterior.is_of_open_road and not isinstance(driver.glances, GlanceFile):
            values["glance_context"] = driver.glance_context
        if any(system.automates for system in actor.systems):
            automated = self._draws(load_posterior(driver.posterior, Condition.ACC_LKA))
            values |= dict(zip(("first_automated", "automated"), automated, strict=True))
        return values | {
            "first_population": first,
            "populations": count,
            "domains": driver.domains,
            "odds": len(Intention) * _place_in(self.logits, driver.logit),
            "gaze": {"logit_only": driver.glances == "logit", "clock": self._clock(driver)},
            "history_s": max((s.history_s for s in actor.systems if isinstance(s, Monitor)), default=0.0),
            "response": {"family": family, family.name.lower(): driver.response},
            "non_response": driver.non_response,
            "braking": driver.ramp,
            "warning": driver.warning,
        }

    def _factors(self, response: Naturalistic) -> dict[str, Any]:
        earlier = self.calibrated[: _place_in(self.calibrated, response)]
        first = sum(len(other.factors()) for other in earlier)
        return {"is_naturalistic": True, "first_factors": first, "factors": len(response.factors())}

    def _draws(self, posterior: Posterior) -> tuple[int, int]:
        earlier = self.posteriors[: _place_in(self.posteriors, posterior)]
        return sum(len(other.draws) for other in earlier), len(posterior.draws)

    def _observed(self, table: Array) -> dict[str, Any]:
        first = sum(map(len, self.durations))
        self.durations.append(table.ravel())
        return {"first": first, "stop": first + table.shape[1], "resamples": len(table)}

    def _clock(self, driver: Driver) -> dict[str, Any]:
        glances = driver.glances
        if isinstance(glances, GlanceFile):
            tables = {"observed_off": glances.durations.off_path, "observed_on": glances.durations.on_path}.items()
            return {"task_s": math.inf, "habits": {name: self._observed(t) for name, t in tables if t is not None}}
        if isinstance(glances, TimedTask):
            return {"task_s": glances.task_s}
        if isinstance(glances, ScriptedGlances) or glances in ("attentive", "logit", "recorded"):
            return {"attentive": True}
        return {"task_s": math.inf if glances == "task" else 0.0}


def _place_in(known: list[Any], item: Any) -> int:
    if item not in known:
        known.append(item)
    return known.index(item)
