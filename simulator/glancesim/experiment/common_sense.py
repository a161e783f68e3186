"""What any believable driver does. A model that fails one of these stands apart from a headline's range."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from glancesim.engine.batches import Chunk, in_order, split
from glancesim.engine.blueprint import Blueprint
from glancesim.models.driver import Driver
from glancesim.models.linking import identity_of
from glancesim.models.responses.braking import Braking, BrakingLimits
from glancesim.models.responses.response import Response
from glancesim.study.conflict import Conflict
from glancesim.study.loading import load_study

_SCREENING_RUNS, _SCREENING_SPEEDS_KMH = 1000, (130, 50)
_DEMO_RUNS_PER_RUN = 10  # routine drivers crash seldom there
_CHUNK_RUNS = 2500
_NEVER_LOOKS_UP = {"off_path_s": [[0, math.inf]]}


class Requirement(NamedTuple):
    """`found` must lie between `low` and `high`. All three are shares."""

    claim: str  # with a place for the percentage
    found: float
    low: float
    high: float

    @property
    def failure(self) -> str:
        if self.low <= self.found <= self.high:
            return ""
        limit = f"at least {self.low:.0%}" if self.found < self.low else f"at most {self.high:.0%}"
        return f"{self.claim.format(f'{self.found:.1%}')} ({limit} is believable)"


def requirements(
    driver: Driver, runs: int, speeds_kmh: tuple[float, ...], seed: int = 1, threads: int = 1
) -> Iterator[Requirement]:
    """Each is simulated only when it is asked for."""

    def crash_rate(glances: Any, conflict: Conflict, runs: int) -> float:
        looking = driver.looking(Driver(glances=glances).glances)
        blueprint = Blueprint(conflict.scene(looking, (), step_s=0.05))
        chunks = (Chunk(blueprint, seed, numbers) for numbers in split(range(runs), _CHUNK_RUNS))
        return sum(int(batch.outcomes["crashed"].sum()) for batch in in_order(chunks, threads)) / runs

    def stopped_car(speed_kmh: float) -> Conflict:
        return Conflict(speed_kmh=speed_kmh, gap_m=400, lead_speed_kmh=0, duration_s=600)

    found = crash_rate("attentive", Conflict(speed_kmh=100, headway_s=2, lead_decel_mps2=4), runs)
    yield Requirement(
        "{} of attentive drivers crash at 100 km/h, 2 s behind a lead that brakes at 4 m/s²", found, 0, 0.02
    )
    for speed_kmh in speeds_kmh:
        found = crash_rate("attentive", stopped_car(speed_kmh), runs)
        yield Requirement(
            f"{{}} of attentive drivers at {speed_kmh:g} km/h hit a car that stands 400 m ahead", found, 0, 0.01
        )
    for speed_kmh in speeds_kmh:
        found = crash_rate(_NEVER_LOOKS_UP, stopped_car(speed_kmh), runs // 10)
        yield Requirement(f"{{}} of drivers at {speed_kmh:g} km/h who never look up hit a standing car", found, 0.9, 1)
    demo = load_study("rear-end").conflict
    assert demo is not None
    attentive, routine = (crash_rate(glances, demo, runs * _DEMO_RUNS_PER_RUN) for glances in ("attentive", "routine"))
    found = attentive / routine if routine else float(attentive > 0)
    yield Requirement("attentive drivers have {} of routine drivers' crashes in the demo", found, 0, 1 / 3)


def first_failure(driver: Driver, threads: int) -> str:
    """Why a driver's way of braking stands apart; empty if it does not."""
    return _screened(driver.response, driver.braking, threads, identity_of(driver.response))


@lru_cache(maxsize=64)
def _screened(response: Response, braking: Braking | BrakingLimits, threads: int, _identity: str) -> str:
    driver = Driver().model_copy(update={"response": response, "braking": braking})
    checked = requirements(driver, _SCREENING_RUNS, _SCREENING_SPEEDS_KMH, threads=threads)
    return next((requirement.failure for requirement in checked if requirement.failure), "")
