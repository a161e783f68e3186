"""Gaze: the clock picks the zone, the logit picks the point within it, and a script can override both.

On-path the logit chooses anew at every stage. An off-path glance keeps the target that it starts with.
"""

import math

from glancesim.compiled.jit import rule
from glancesim.compiled.records import Array, Record
from glancesim.compiled.streams import Stream, uniform
from glancesim.models.glances.clock import Clock, next_glance, on_task
from glancesim.models.glances.glance import BY_THE_LOGIT
from glancesim.models.glances.logit import (
    FIRST_OFF_PATH,
    PAPER_POINTS,
    POINTS,
    STAGE_S,
    Focal,
    Focus,
    Odds,
    choose,
    stages_in,
)

_MIRROR = int(Focal.MIRROR)
_IN_VEHICLE = int(Focal.IN_VEHICLE)
# The logit forgets where it began within this many stages.
_SETTLING_STAGES = 8


class ScriptedLook(Record):
    from_s: float = math.inf
    until_s: float
    point: int


class Gaze(Record):
    next_stage_s: float
    logit_only: bool  # the logit crosses between the zones by itself, and the clock never starts a glance
    is_scripted: bool  # the current glance
    look: ScriptedLook
    focus: Focus
    stream: Stream
    clock: Clock


@rule
def next_shift_s(gaze: Gaze) -> float:
    return min(gaze.next_stage_s, gaze.clock.ends_s, gaze.look.from_s)


@rule
def start_gaze(gaze: Gaze) -> None:
    """Start part-way through the clock's glance, with the stages before time 0 still to be played."""
    started_s = -math.inf if gaze.clock.attentive else gaze.clock.started_s
    gaze.next_stage_s = max(started_s, -(_SETTLING_STAGES + uniform(gaze.stream)) * STAGE_S)
    gaze.focus.enduring = 1


@rule
def shift_gaze(gaze: Gaze, durations: Array, time_s: float) -> tuple[int, int]:
    """Make the change that is due: a scripted look, a new glance or the next stage.

    Returns the range of focal points that the logit must now choose from, which may be empty.
    """
    clock = gaze.clock
    if time_s >= gaze.look.from_s:
        _obey_script(gaze, time_s)
        return 0, 0
    if time_s >= clock.ends_s:
        next_glance(clock, durations, time_s)
        gaze.is_scripted = False
    target = given_target(clock)
    if target != BY_THE_LOGIT:
        _fixate(gaze, target, _next_look_s(target, time_s))
        return 0, 0
    gaze.focus.glance_stages = 0
    if gaze.logit_only and (clock.off_path or time_s < clock.held_from_s):
        return 0, PAPER_POINTS
    if not clock.off_path:
        return 0, FIRST_OFF_PATH
    if gaze.focus.point >= FIRST_OFF_PATH:
        gaze.next_stage_s = _next_look_s(gaze.focus.point, time_s)
        return 0, 0
    gaze.focus.glance_stages = stages_in(clock.ends_s - clock.started_s)
    return FIRST_OFF_PATH, POINTS


@rule
def given_target(clock: Clock) -> int:
    """Where the glance model or a task sends the current glance."""
    if not clock.off_path:
        return BY_THE_LOGIT
    is_for_task = clock.glance.focal_point == BY_THE_LOGIT and on_task(clock, clock.started_s)
    return _IN_VEHICLE if is_for_task else clock.glance.focal_point


@rule
def _next_look_s(off_path_point: int, time_s: float) -> float:
    """The view in the mirror is taken in again at every stage."""
    return time_s + STAGE_S if off_path_point == _MIRROR else math.inf


@rule
def choose_point(gaze: Gaze, odds: Odds, first: int, stop: int, time_s: float) -> None:
    clock, point = gaze.clock, choose(odds, gaze.focus, first, stop, uniform(gaze.stream))
    _fixate(gaze, point, time_s + STAGE_S)
    if clock.off_path != (point >= FIRST_OFF_PATH):
        clock.off_path = not clock.off_path
        clock.started_s = time_s
        clock.ends_s = math.inf


@rule
def _obey_script(gaze: Gaze, time_s: float) -> None:
    clock, look = gaze.clock, gaze.look
    look.from_s = math.inf
    off_path = look.point >= FIRST_OFF_PATH
    if off_path and time_s >= clock.held_from_s:
        return
    if off_path != clock.off_path:
        clock.off_path = off_path
        clock.started_s = time_s
    clock.ends_s = look.until_s
    gaze.is_scripted = True
    _fixate(gaze, look.point, math.inf)


@rule
def _fixate(gaze: Gaze, point: int, until_s: float) -> None:
    focus = gaze.focus
    focus.enduring = focus.enduring + 1 if point == focus.point else 1
    focus.point = point
    gaze.next_stage_s = until_s
