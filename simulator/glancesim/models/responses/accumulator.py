"""Brake onset by evidence accumulation (Bianchi Piccinini et al. 2020, doi:10.1177/0018720819875347)."""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.streams import normal
from glancesim.models.glances.logit import FIRST_OFF_PATH, Focal
from glancesim.models.mind import Mind, press
from glancesim.models.responses.looming import inverse_tau_at, time_reaching
from glancesim.models.responses.response import Response
from glancesim.parameters import memory, number

_SOURCE = "Bianchi Piccinini et al. 2020"


class Accumulator(Response):
    """dA/dt = k·w·ε − m + noise, and braking starts when A reaches 1. The defaults are a surprised driver's."""

    sees_off_path = True
    only_in_threats = True

    gain: float = number(2.7, "", _SOURCE, within=(0, 100))
    leak_per_s: float = number(0.0, "1/s", _SOURCE, within=(0, 10))
    noise_per_sqrt_s: float = number(0.0, "1/√s", _SOURCE, within=(0, 10))
    outside_weight: float = number(0.5, "", within=(0, 1))
    in_vehicle_weight: float = number(0.3, "", within=(0, 1))
    gate_radps: float = number(0.002, "rad/s", within=(1e-6, 1))
    decay_s: float = number(1.0, "s", within=(0.01, math.inf))

    expects_acc: bool = memory(False)

    @classmethod
    def draws_key(cls) -> str:
        return Accumulator.key()

    def step(self, mind: Mind) -> None:
        press(mind, accumulate(self, mind))


class AccumulatorExpecting(Accumulator):
    """A driver who has been told that the lead may brake."""

    gain: float = number(4.8, "", _SOURCE, within=(0, 100))
    leak_per_s: float = number(0.025, "1/s", _SOURCE, within=(0, 10))
    noise_per_sqrt_s: float = number(0.16, "1/√s", _SOURCE, within=(0, 10))


class AccumulatorAccGain(Accumulator):
    """In a silent ACC failure, a driver who is less sensitive to looming."""

    gain: float = number(1.6, "", _SOURCE, within=(0, 100))


class AccumulatorAccPrediction(Accumulator):
    """In a silent ACC failure, a driver who responds to the looming beyond what a working ACC would give."""

    expects_acc: bool = memory(True)


@rule
def accumulate(model: Accumulator, mind: Mind) -> float:
    """Gather evidence over the interval. Returns the time at which it reaches 1, or infinity."""
    looming, gate_s = mind.looming, math.inf
    if mind.surprising:
        gate_s = time_reaching(looming, looming.theta_dot_from, looming.theta_dot_until, model.gate_radps)
    if mind.evidence > 0 and gate_s > looming.from_s:
        fade(model, mind, min(gate_s, looming.until_s) - looming.from_s)
    if gate_s >= looming.until_s:
        return math.inf

    duration_s = looming.until_s - gate_s
    epsilon = (inverse_tau_at(looming, gate_s) + looming.inverse_tau_until) / 2
    epsilon -= looming.expected_inverse_tau if model.expects_acc else 0.0
    gained = (model.gain * _weight(model, mind.focal_point) * epsilon - model.leak_per_s) * duration_s
    if model.noise_per_sqrt_s > 0:
        gained += model.noise_per_sqrt_s * math.sqrt(duration_s) * normal(mind.noise)
    missing = 1 - mind.evidence
    mind.evidence = min(max(mind.evidence + gained, 0.0), 1.0)
    return gate_s + duration_s * missing / gained if gained >= missing > 0 else math.inf


@rule
def fade(model: Accumulator, mind: Mind, duration_s: float) -> None:
    faded = mind.evidence * math.exp(-duration_s / model.decay_s)
    mind.evidence = faded if faded > 1e-6 else 0.0  # at zero, quiet driving skips this rule


@rule
def _weight(model: Accumulator, point: int) -> float:
    if point < FIRST_OFF_PATH:
        return 1.0
    return model.in_vehicle_weight if point == Focal.IN_VEHICLE else model.outside_weight
