"""From a driver's settings to its record, and to the tables that drivers share."""

from typing import Any

from glancesim.compiled.records import Array
from glancesim.engine.scene import Actor
from glancesim.models.driver import Driver
from glancesim.models.glances.gaze import Gaze
from glancesim.models.glances.glance_model import Regime
from glancesim.models.glances.logit import Intention, Logit
from glancesim.models.glances.observed import Observed
from glancesim.models.glances.posterior import Condition, Posterior, load_posterior
from glancesim.models.mind import Mind, Wiring
from glancesim.models.responses.response import Response
from glancesim.models.systems.monitor import Monitor


class Minds:
    def __init__(self) -> None:
        self.posteriors: list[Posterior] = []
        self.logits: list[Logit] = []
        self.durations: list[Array] = []

    def set_up(self, mind: Mind, actor: Actor, driver: Driver) -> None:
        mind.following = driver.following
        mind.lane_changing = driver.lane_changing
        mind.domains = driver.domains
        mind.plan.by_choice = actor.changes_lanes
        mind.plan.checks_mirror = not actor.attending or driver.regime.knows_mirror
        if actor.attending:
            self._set_up_glances(mind, actor, driver)
            _wire(mind.wiring, type(driver.response))
            mind.non_response = driver.non_response
            mind.braking = driver.ramp  # type: ignore[assignment]  # limits fill the fields that they share with a ramp
            mind.warning = driver.warning

    def _set_up_glances(self, mind: Mind, actor: Actor, driver: Driver) -> None:
        posterior, regime = load_posterior(driver.posterior, driver.condition), driver.regime
        mind.first_population, mind.populations = self._draws(posterior)
        if any(system.automates for system in actor.systems):
            mind.first_automated, mind.automated = self._draws(load_posterior(driver.posterior, Condition.ACC_LKA))
        if driver.glance_context:
            mind.waits_for_brake_lights = driver.response.follows
            if posterior.is_of_open_road and regime.durations is None:
                mind.glance_context = driver.glance_context
        mind.odds = len(Intention) * _place_in(self.logits, driver.logit)
        mind.history_s = max((own.history_s for own in actor.systems if isinstance(own, Monitor)), default=0.0)
        self._set_up_gaze(mind.gaze, regime)

    def _set_up_gaze(self, gaze: Gaze, regime: Regime) -> None:
        gaze.logit_only = regime.logit_only
        gaze.clock.attentive = not regime.has_clock
        gaze.clock.task_s = regime.task_s
        if regime.durations is not None:
            self._observe(gaze.clock.habits.observed_off, regime.durations.off_path)
            if regime.durations.on_path is not None:
                self._observe(gaze.clock.habits.observed_on, regime.durations.on_path)

    def _draws(self, posterior: Posterior) -> tuple[int, int]:
        earlier = self.posteriors[: _place_in(self.posteriors, posterior)]
        return sum(len(other.draws) for other in earlier), len(posterior.draws)

    def _observe(self, observed: Observed, table: Array) -> None:
        first = sum(map(len, self.durations))
        self.durations.append(table.ravel())
        observed.first = first
        observed.stop = first + table.shape[1]
        observed.resamples = len(table)


def _wire(wiring: Wiring, response: type[Response]) -> None:
    wiring.follows = response.follows
    wiring.sees_off_path = response.sees_off_path
    wiring.only_in_threats = response.only_in_threats


def _place_in(known: list[Any], item: Any) -> int:
    if item not in known:
        known.append(item)
    return known.index(item)
