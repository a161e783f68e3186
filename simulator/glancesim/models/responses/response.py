"""The response models: which one decides that it is time to brake."""

import math
from enum import IntEnum

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record
from glancesim.models.glances.logit import FIRST_OFF_PATH
from glancesim.models.responses.accumulator import AccGain, AccPrediction, Accumulator, Evidence, Expecting, accumulate
from glancesim.models.responses.looming import Looming, inverse_tau_reaches
from glancesim.models.responses.markkula import Markkula, markkula_onset
from glancesim.models.responses.naturalistic import Naturalistic
from glancesim.models.responses.r157 import R157, r157_onset
from glancesim.models.responses.threshold import Threshold, threshold_onset
from glancesim.parameters import Parameters

DEFAULT_RESPONSE = "naturalistic"
AnyResponse = Naturalistic | Accumulator | Threshold | Markkula | R157
RESPONSE_MODELS: dict[str, type[Parameters]] = {
    model.model_fields["model"].default: model
    for model in (Naturalistic, Accumulator, Expecting, AccGain, AccPrediction, Threshold, Markkula, R157)
}


class Family(IntEnum):
    """Each has the field of its name in `Response`. A model's name starts with its family's."""

    ACCUMULATOR = 0
    THRESHOLD = 1
    MARKKULA2016 = 2
    R157 = 3
    NATURALISTIC = 4


class Response(Record):
    family: Family
    responsive: bool  # false for a driver who never brakes, whatever happens
    crossed_off_path: bool  # for markkula2016: the threat became visible while the eyes were away
    due_s: float = math.inf  # when braking will start
    naturalistic: Naturalistic
    evidence: Evidence
    accumulator: Accumulator
    threshold: Threshold
    markkula2016: Markkula
    r157: R157


@rule
def respond(response: Response, looming: Looming, point: int, surprising: bool) -> None:
    """For a published model: take in the looming of one interval, with the eyes on one focal point."""
    if response.family == Family.ACCUMULATOR:
        brake_by(response, accumulate(response.accumulator, response.evidence, looming, point, surprising))
    elif point >= FIRST_OFF_PATH:
        response.crossed_off_path |= inverse_tau_reaches(looming, response.markkula2016.inverse_tau) < math.inf
    elif not surprising:
        return
    elif response.family == Family.THRESHOLD:
        brake_by(response, threshold_onset(response.threshold, looming))
    elif response.family == Family.R157:
        brake_by(response, r157_onset(response.r157, looming))
    else:
        brake_by(response, markkula_onset(response.markkula2016, looming, response.crossed_off_path))


@rule
def brake_by(response: Response, time_s: float) -> None:
    if response.responsive:
        response.due_s = min(response.due_s, time_s)


@rule
def calm_down(response: Response) -> None:
    response.due_s, response.evidence.level, response.crossed_off_path = math.inf, 0.0, False
