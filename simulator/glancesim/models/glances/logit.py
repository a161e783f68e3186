"""The focal-point logit of Wong & Huang (2011), equations 1–4, with a ninth point inside the vehicle."""

import tomllib
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import field_validator, model_validator

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Array, Floats, Record, blank
from glancesim.errors import suggestion
from glancesim.files.published import CALIBRATED, calibrated, published
from glancesim.files.tables import read_text
from glancesim.parameters import Parameters, input_path, key_error, member, number


class Focal(IntEnum):
    """Wong's F1–F8, then the point that we add."""

    LANE_CRITICAL = 0
    LANE_REACTION = 1
    LANE_PERCEPTION = 2
    ADJACENT_CRITICAL = 3
    ADJACENT_REACTION = 4
    ADJACENT_PERCEPTION = 5
    MIRROR = 6
    ROADSIDE = 7
    IN_VEHICLE = 8


class Cue(IntEnum):
    """The dummy variables of motivated attention. The cues at one focal point are held as bits."""

    OCCUPIED = 0
    DECELERATING = 1
    CHANGING_LANE = 2
    STATE_CHANGE = 3
    COMPLEX = 4


class Intention(IntEnum):
    KEEP_LANE = 0
    CHANGE_LANE = 1


STAGE_S = 0.25
POINTS = len(Focal)
CUES = len(Cue)
FIRST_ADJACENT = int(Focal.ADJACENT_CRITICAL)
FIRST_OFF_PATH = int(Focal.MIRROR)
PAPER_POINTS = int(Focal.IN_VEHICLE)
LONGEST_STAY = 127  # stages; by then the odds of staying are below 1e-42

# A glance's length bears on its target up to this many stages, and is measured against the usual one.
LONGEST_GLANCE, USUAL_GLANCE = 31, 3
TARGET_TERMS = ("target_mirror", "length_mirror", "length_in_vehicle")

LOGIT_FILE = "logit.toml"
MAX_COEFFICIENT = 50.0
MAX_TIME = 1.0  # per stage; much more would overflow the odds of the longest stay

_COEFFICIENT = (-MAX_COEFFICIENT, MAX_COEFFICIENT)
_MAX_FILE_BYTES = 1_000_000


def _calibrated(name: str) -> Any:
    return number(calibrated("logit", name), "logit", CALIBRATED, within=_COEFFICIENT, may_vary=False)


class Domains(Parameters):
    """Where the three domains end: at so many seconds of travel, but no nearer than so many metres."""

    critical_s: float = number(1.0, "s", within=(0, 30))
    reaction_s: float = number(2.5, "s", within=(0, 30))
    perception_s: float = number(8.0, "s", within=(0, 30))
    critical_m: float = number(5.0, "m", within=(0, 1000))
    reaction_m: float = number(15.0, "m", within=(0, 1000))
    perception_m: float = number(50.0, "m", within=(0, 1000))


class Pair(Parameters):
    """A coefficient for one shift of gaze. Leaving out an end stands for every focal point.

    The term is `asc`, `lane_change_asc`, a cue, or `time`, which belongs to staying and so has an origin only.
    """

    term: str
    origin: str | None = None
    to: str | None = None
    value: float = number(..., "logit", within=_COEFFICIENT, may_vary=False)

    @field_validator("term")
    @classmethod
    def _known_term(cls, term: str) -> str:
        terms = ["asc", "lane_change_asc", "time", *(cue.name.lower() for cue in Cue)]
        if term.lower() not in terms:
            raise ValueError(f"unknown value {term!r:.40}; {suggestion(term, terms)}")
        return term.lower()

    @field_validator("origin", "to", mode="before")
    @classmethod
    def _known_point(cls, point: Any) -> str:
        return str(member(Focal, point).name.lower())

    @model_validator(mode="after")
    def _has_effect(self) -> Self:
        if self.term == "time" and self.to is not None:
            raise key_error("to", "has no effect on time, which belongs to staying at the origin; remove it")
        if self.term == "time" and self.value > MAX_TIME:
            raise key_error("value", f"would hold the eyes for ever; use at most {MAX_TIME:g} per stage")
        if self.term.endswith("asc") and self.to is not None and self.to == self.origin:
            raise key_error("to", "has no effect: the constant of staying is always 0; remove this pair")
        return self

    @property
    def cells(self) -> tuple[Any, ...]:
        return tuple(slice(None) if end is None else Focal[end.upper()] for end in (self.origin, self.to))


class Logit(Parameters):
    """The coefficients. Spare attention is Wong's Table 2; the paper publishes none for motivated attention.

    Where the clock starts an off-path glance, its one target is chosen with three more terms: `target_mirror`, and
    `length_…` times the logarithm of the glance's length over 0.75 s.

    In place of the table, a study may name the folder of an estimated logit.
    """

    occupied: float = number(0.5, "logit", within=_COEFFICIENT, may_vary=False)
    decelerating: float = number(1.0, "logit", within=_COEFFICIENT, may_vary=False)
    changing_lane: float = number(1.0, "logit", within=_COEFFICIENT, may_vary=False)
    state_change: float = number(1.5, "logit", within=_COEFFICIENT, may_vary=False)
    complex: float = number(0.7, "logit", within=_COEFFICIENT, may_vary=False)
    in_vehicle_asc: float = _calibrated("in_vehicle_asc")
    target_mirror: float = _calibrated("target_mirror")
    length_mirror: float = _calibrated("length_mirror")
    length_in_vehicle: float = _calibrated("length_in_vehicle")
    lane_change_mirror: float = _calibrated("lane_change_mirror")
    lane_change_critical: float = number(3.0, "logit", within=_COEFFICIENT, may_vary=False)
    lane_change_reaction: float = number(0.5, "logit", within=_COEFFICIENT, may_vary=False)
    pairs: tuple[Pair, ...] = ()

    def asc(self, intention: Intention = Intention.KEEP_LANE) -> Floats:
        """The alternative-specific constants by (from, to). `in_vehicle` takes the roadside's row.

        Intending to change lanes adds to the constants of the mirror and of the adjacent lane's near domains.
        """
        asc = np.full((POINTS, POINTS), self.in_vehicle_asc)
        asc[:-1, :-1] = published("wong2011")["table2"]["asc"]
        asc[Focal.IN_VEHICLE, :-1] = asc[Focal.ROADSIDE, :-1]
        asc[Focal.IN_VEHICLE, Focal.ROADSIDE] = asc[Focal.ROADSIDE, Focal.MIRROR]
        self._override(asc, "asc")
        if intention == Intention.CHANGE_LANE:
            asc[:, Focal.MIRROR] += self.lane_change_mirror
            asc[:, Focal.ADJACENT_CRITICAL] += self.lane_change_critical
            asc[:, Focal.ADJACENT_REACTION] += self.lane_change_reaction
            self._override(asc, "lane_change_asc")
        np.fill_diagonal(asc, 0.0)
        return asc

    def motivated(self, cue: Cue) -> Floats:
        """One motivated term's coefficients by (from, to)."""
        term = cue.name.lower()
        return self._override(np.full((POINTS, POINTS), getattr(self, term)), term)

    def time(self) -> Floats:
        """The coefficient of the enduring time, per stage, by focal point. `in_vehicle` takes the roadside's."""
        printed = published("wong2011")["table2"]["time"]
        return self._override(np.array([*printed, printed[Focal.ROADSIDE]])[:, None], "time")[:, 0]

    def odds(self) -> Array:
        """Equations 1–3 worked out for every case, a record per intention, so that a choice only looks them up."""
        odds = blank(Odds, len(Intention))
        is_present = np.arange(1 << CUES) >> np.arange(CUES)[:, None] & 1
        motivated = np.einsum("cij,cs->ijs", np.array([self.motivated(cue) for cue in Cue]), is_present)
        odds["shift"] = np.exp([self.asc(intention)[:, :, None] + motivated for intention in Intention])
        odds["stay"] = np.exp(np.outer(self.time(), np.arange(LONGEST_STAY + 1)))
        odds["target"] = np.exp(target_design(np.arange(LONGEST_GLANCE + 1)) @ [getattr(self, t) for t in TARGET_TERMS])
        return odds

    def _override(self, matrix: Floats, term: str) -> Floats:
        for pair in self.pairs:
            if pair.term == term:
                matrix[pair.cells] = pair.value
        return matrix

    @model_validator(mode="before")
    @classmethod
    def _read_folder(cls, written: Any) -> Any:
        if not isinstance(written, str | Path):
            return written
        path = input_path(written)
        file = path / LOGIT_FILE if path.is_dir() else path
        try:
            return tomllib.loads(read_text(file, _MAX_FILE_BYTES))["driver"]["logit"]
        except (tomllib.TOMLDecodeError, RecursionError, KeyError, TypeError):
            raise ValueError(f"{file}: not TOML with a [driver.logit] table; estimate the logit again") from None


def target_design(glance_stages: Array) -> Floats:
    """By glance, focal point and `TARGET_TERMS`: what each coefficient multiplies. 0 stages stands for no glance."""
    design = np.zeros((len(glance_stages), POINTS, len(TARGET_TERMS)))
    length = np.log(np.where(glance_stages > 0, glance_stages / USUAL_GLANCE, 1))
    design[:, Focal.MIRROR, 0] = glance_stages > 0
    design[:, Focal.MIRROR, 1] = design[:, Focal.IN_VEHICLE, 2] = length
    return design


class Odds(Record):
    """Attention demand A is a sum, so exp(A) is a product of these factors."""

    shift: Annotated[Array, np.float64, (POINTS, POINTS, 1 << CUES)]  # exp(Asc + Motiv) by from, to and cues
    stay: Annotated[Array, np.float64, (POINTS, LONGEST_STAY + 1)]  # exp(β_Time · Time)
    target: Annotated[Array, np.float64, (LONGEST_GLANCE + 1, POINTS)]  # by the stages of the glance that begins


class Focus(Record):
    """Where the eyes are, and what competes for them."""

    point: int = Focal.LANE_PERCEPTION
    enduring: int  # stages spent on the point, the current one included
    glance_stages: int  # the length of the off-path glance whose target is being chosen, or else 0
    cues: int  # five bits for each focal point


@rule
def cues_at(focus: Focus, point: int) -> int:
    return focus.cues >> point * CUES & (1 << CUES) - 1


@rule
def demand(odds: Odds, focus: Focus, point: int) -> float:
    """exp(A) of equation 1, for moving the eyes to this point or keeping them on it."""
    stages = min(focus.enduring, LONGEST_STAY) * (point == focus.point)
    value: float = odds.shift[focus.point, point, cues_at(focus, point)] * odds.stay[focus.point, stages]
    return value * odds.target[focus.glance_stages, point] if point >= FIRST_OFF_PATH else value


@rule
def stages_in(duration_s: float) -> int:
    """The length of an off-path glance, as the choice of its target sees it."""
    return max(int(min(duration_s / STAGE_S + 0.5, LONGEST_GLANCE)), 1)


@rule
def choose(odds: Odds, focus: Focus, first: int, stop: int, chance: float) -> int:
    """Draw from equation 4, among the points from `first` up to but not including `stop`."""
    if first == 0 and stop == FIRST_OFF_PATH:  # nearly every choice; with these ends fixed, the compiler unrolls it
        return _choose(odds, focus, 0, FIRST_OFF_PATH, chance)
    return _choose(odds, focus, first, stop, chance)


@rule
def _choose(odds: Odds, focus: Focus, first: int, stop: int, chance: float) -> int:
    total = 0.0
    for point in range(first, stop):
        total += demand(odds, focus, point)
    chosen, remaining = first, chance * total
    for point in range(first, stop - 1):
        remaining -= demand(odds, focus, point)
        chosen += remaining > 0
    return chosen


@rule
def domain_ends(domains: Domains, speed_mps: float) -> tuple[float, float, float]:
    """How far the critical, reaction and perception domains reach, in metres."""
    return (
        max(domains.critical_s * speed_mps, domains.critical_m),
        max(domains.reaction_s * speed_mps, domains.reaction_m),
        max(domains.perception_s * speed_mps, domains.perception_m),
    )
