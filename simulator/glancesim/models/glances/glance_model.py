"""The base of every glance model: the part of a driver that decides when to look away, and for how long."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from glancesim.models.glances.glance import Glance
from glancesim.models.glances.logit import Focal
from glancesim.models.glances.observed import Durations
from glancesim.models.plugins import DriverModel, Interface, Plugin


class Look(NamedTuple):
    from_s: float
    until_s: float
    area: Focal


@dataclass(frozen=True)
class Regime:
    """How a glance model sets the clock up. Nothing else needs to know which model it is."""

    description: str
    has_clock: bool = True  # glances are drawn
    task_s: float = 0.0  # time-sharing is unbroken until then
    durations: Durations | None = None  # to draw from, in place of the posterior
    logit_only: bool = False
    knows_mirror: bool = False  # without looking
    looks: tuple[Look, ...] = ()
    is_recorded: bool = False  # the looks are those of a recorded conflict
    may_be_a_task: bool = True

    @property
    def draws_from_posterior(self) -> bool:
        return self.has_clock and self.durations is None

    @property
    def has_routine(self) -> bool:
        return self.has_clock and self.task_s != math.inf

    @property
    def looks_away(self) -> bool:
        return self.has_clock or self.logit_only or self.is_recorded or bool(self.looks)


class GlanceModel(DriverModel):
    """Base of every glance model.

    Declare parameters with `number` and state with `memory`, and write `step(self, glance)`, which is called as each
    glance begins. A study names the model as `driver.glances`, by its class name in snake case.
    """

    interface = Interface(Glance, ("duration_s", "focal_point"))
    on_task: ClassVar[bool] = False  # the draws that `step` starts from are those of a task, and not of routine driving

    def regime(self) -> Regime:
        return Regime(self.key(), task_s=math.inf if self.on_task else 0.0)

    def traits(self) -> object:
        return self.regime()

    def as_written(self) -> Any:
        return self.as_table() if self.key_names() else self.key()

    @classmethod
    def has_step(cls) -> bool:
        """A model whose regime says it all needs no `step`."""
        return cls.step is not Plugin.step or cls.regime is GlanceModel.regime
