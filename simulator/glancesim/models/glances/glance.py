"""The record through which a glance model decides how long a glance lasts, and where it goes."""

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record
from glancesim.compiled.streams import Stream, next_block
from glancesim.errors import InputError
from glancesim.models.glances.logit import FIRST_OFF_PATH, POINTS
from glancesim.models.plugins import Link, call_step

BY_THE_LOGIT = -1
_SHORTEST_S = 0.01


class Glance(Record):
    """A glance that is beginning, on the road or off it. `duration_s` comes filled in with the posterior's draw.

    Setting `focal_point` gives an off-path glance its target. Before time 0, the traffic is as it will be then.
    """

    time_s: float
    off_path: bool
    speed_mps: float
    gap_m: float
    lead_speed_mps: float
    duration_s: float
    focal_point: int = BY_THE_LOGIT
    noise: Stream


@rule
def modelled_duration(link: Link, glance: Glance, time_s: float, off_path: bool, drawn_s: float) -> float:
    glance.time_s = time_s
    glance.off_path = off_path
    glance.duration_s = drawn_s
    glance.focal_point = BY_THE_LOGIT
    next_block(glance.noise)
    call_step(link, glance)
    if not glance.duration_s >= 0:
        raise InputError("a glance model set duration_s to a negative number or to nan")
    is_off_path_point = FIRST_OFF_PATH <= glance.focal_point < POINTS
    if glance.focal_point != BY_THE_LOGIT and not (off_path and is_off_path_point):
        raise InputError("a glance model can set focal_point only off-path, to Focal.MIRROR, ROADSIDE or IN_VEHICLE")
    return max(glance.duration_s, _SHORTEST_S)
