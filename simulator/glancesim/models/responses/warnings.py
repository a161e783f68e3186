"""How a driver takes a warning, whichever system gives it."""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record
from glancesim.compiled.streams import Stream, uniform
from glancesim.parameters import Parameters, number

_TOGETHER_S = 1.0  # alerts this close are heeded or ignored as one (assumed)


class WarningResponse(Parameters):
    """A warning returns the eyes within `eyes_back_s`. A collision warning also prompts braking by `reaction_s`."""

    eyes_back_s: float = number(0.5, "s", within=(0, 10))
    reaction_s: float = number({"lognormal": {"median": 1.0, "sigma": 0.3}}, "s", within=(0, 30))


class Heeding(Record):
    """The chance that decides whether an alert is acted on, and when it was drawn."""

    drawn_s: float = -math.inf
    chance: float
    stream: Stream


@rule
def heeds(heeding: Heeding, time_s: float, compliance: float) -> bool:
    if time_s > heeding.drawn_s + _TOGETHER_S:
        heeding.drawn_s = time_s
        heeding.chance = uniform(heeding.stream)
    return heeding.chance < compliance


@rule
def unless_given(given_s: float, own_s: float) -> float:
    """A system may state a time of its own, in place of the driver's."""
    return own_s if math.isnan(given_s) else given_s
