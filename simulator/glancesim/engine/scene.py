"""A description of what to simulate. Any number in it may be a distribution, or a column of the case table."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from glancesim.engine.state import Control
from glancesim.models.driver import Driver
from glancesim.models.driving.bodies import BODIES
from glancesim.models.driving.manoeuvres import OrdinaryBraking
from glancesim.models.systems.system import System


@dataclass(frozen=True)
class Column:
    """Stands for the value that a run's case has in this column."""

    name: str


@dataclass(frozen=True)
class Actor:
    """One vehicle, or several alike, for which a value may be an array with an entry each.

    `start` and each of `events` hold fields of the records `Start` and `Event`, and `body` those of a `Body`.
    """

    names: tuple[str, ...]
    start: dict[str, Any]
    control: Control = Control.SCRIPTED
    anchor: str | None = None
    lane: Any = 1
    body: dict[str, Any] = field(default_factory=BODIES["car"]._asdict)
    driver: Driver | None = None
    systems: tuple[System, ...] = ()
    changes_lanes: bool = False
    events: tuple[dict[str, Any], ...] = ()
    ordinary_braking: OrdinaryBraking | None = None


@dataclass(frozen=True)
class Scene:
    """Vehicles on a road. `subject` names the one whose outcome counts; `cases` has a column `weight`.

    `road` holds fields of the record `Run`, such as `friction_mps2` and `lanes`.
    """

    actors: tuple[Actor, ...]
    subject: str
    duration_s: float
    step_s: float
    road: dict[str, Any]
    signs_m: tuple[float, ...] = ()
    cases: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"weight": [1.0]}))

    @property
    def has_traffic(self) -> bool:
        """False for a follower and its lead alone."""
        return not self.road.get("ends_early")

    @cached_property
    def cast(self) -> dict[str, Actor]:
        """Every vehicle's actor by the vehicle's name, in the engine's order."""
        return {name: actor for actor in self.actors for name in actor.names}
