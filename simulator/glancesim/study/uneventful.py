"""Uneventful drives: the same drivers and systems behind a lead that does nothing out of the ordinary."""

import math

from glancesim.engine.scene import Actor, Roadway, Scene
from glancesim.engine.state import Control, Ending, Start
from glancesim.models.driver import Driver
from glancesim.models.driving.manoeuvres import OrdinaryBraking
from glancesim.models.glances.regimes import Attentive
from glancesim.models.systems.system import System
from glancesim.parameters import Parameters, number
from glancesim.study.conflict import FOLLOWER, LEAD

_DRY_ROAD_MPS2 = 9.5


class Uneventful(Parameters):
    """`hours` of driving per treatment, shared out among drivers who drive up to `drive_minutes` each."""

    hours: float = number(50.0, "h", within=(0, 1000), may_vary=False)
    drive_minutes: float = number(15.0, "min", within=(1, 600), may_vary=False)
    speed_kmh: float = number({"uniform": [60, 100]}, "km/h", within=(1, 300))
    desired_speed_kmh: float = number(130.0, "km/h", within=(1, 400))
    lead_braking: OrdinaryBraking = OrdinaryBraking()

    @property
    def drives(self) -> int:
        return math.ceil(self.hours * 60 / self.drive_minutes - 1e-9)

    def scene(self, driver: Driver, systems: tuple[System, ...], step_s: float) -> Scene:
        if driver.regime.looks:  # those belong to the conflict
            driver = driver.looking(Attentive())
        own = self.clipped()
        start = Start(speed_kmh=own.speed_kmh, desired_speed_kmh=own.desired_speed_kmh)
        follower = Actor((FOLLOWER,), start, Control.DRIVER, driver=driver, systems=systems)
        start = Start(ahead=True, gap_m=2.0, headway_s=2.0)
        lead = Actor((LEAD,), start, anchor=FOLLOWER, ordinary_braking=self.lead_braking)
        duration_s, road = self.hours * 3600 / self.drives, Roadway(friction_mps2=_DRY_ROAD_MPS2)
        actors = follower, lead
        return Scene(actors, FOLLOWER, duration_s, step_s, road, Ending.ON_TIME, has_traffic=False, is_uneventful=True)
