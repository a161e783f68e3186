"""Everything that a simulation holds, as records in NumPy arrays."""

import math
from enum import IntEnum
from typing import NamedTuple

from glancesim.compiled.distributions import Distribution
from glancesim.compiled.records import Array, Floats, Record
from glancesim.compiled.streams import Key, Stream
from glancesim.models.driving.belief import NOBODY, Belief, Neighbours
from glancesim.models.driving.following import Following
from glancesim.models.driving.kinematics import Ramp
from glancesim.models.driving.lateral import Lateral
from glancesim.models.driving.manoeuvres import Cruise, Manoeuvre
from glancesim.models.driving.mobil import LaneChanging
from glancesim.models.glances.context import GlanceContext
from glancesim.models.glances.gaze import Gaze
from glancesim.models.glances.logit import Domains
from glancesim.models.glances.rare_events import RareEvents
from glancesim.models.responses.braking import Braking
from glancesim.models.responses.looming import Looming
from glancesim.models.responses.naturalistic import Feet
from glancesim.models.responses.response import Response
from glancesim.models.responses.warnings import Heeding, WarningResponse
from glancesim.models.systems.car import Alert, Car
from glancesim.models.systems.monitor import Camera


class Control(IntEnum):
    """What moves a vehicle when no manoeuvre is commanded. The first two have a driver with a gaze."""

    DRIVER = 0  # follows traffic as it believes it to be
    CONFLICT = 1  # holds its speed until a published model responds, and then brakes to a stop
    PLAIN = 2  # IDM and MOBIL on the true state, braking as hard as the road allows
    SCRIPTED = 3  # holds its speed
    WRECK = 4  # slides to a stop
    GONE = 5  # cleared from the road


class Action(IntEnum):
    CHANGE_SPEED = 0
    LOOK = 1
    CHANGE_LANE = 2


class Event(Record):
    """One line of a vehicle's script."""

    action: Action
    at_s: float
    duration_s: float
    accel_mps2: float
    decel_mps2: float
    to_speed_kmh: float = math.nan  # by default, braking goes on to a stop and accelerating has no end
    area: int
    lane: int
    look_first_s: float = math.nan  # by default a lane change starts at once, whatever is there


class Start(Record):
    """Where a vehicle starts: at a position, or ahead of or behind an earlier vehicle, its anchor."""

    anchor: int = NOBODY
    ahead: bool
    no_slower: bool  # raise the speed to the anchor's
    gives_way: bool  # it is left out of a run in which it would start too near a vehicle that does not
    speed_kmh: float = math.nan  # by default, the anchor's
    desired_speed_kmh: float = math.nan  # by default, the one that keeps it as it starts
    position_m: float
    gap_m: float
    headway_s: float  # adds this much of the rear vehicle's travel to the gap
    closing_s: float  # and this much of the closing speed


class TrafficOutcome(Record):
    """What can happen only with more than a lead around. The subject's `all_…` fields count every vehicle."""

    struck_from_behind: bool
    side_impact: bool
    struck_delta_v_mps: float = math.nan
    cut_in_noticed_s: float = math.nan  # since the first cut-in began
    lane_changes: int
    lane_change_conflicts: int
    all_crashes: int
    all_emergency_brakings: int
    all_lane_changes: int
    all_lane_change_conflicts: int


class Outcome(Record):
    """What happened to one vehicle in one run. Times that never came are NaN, and impacts are its first."""

    weight: float = 1.0  # how much the run counts, under rare-event sampling
    crashed: bool
    off_path_at_hazard: bool
    posterior_draw: int
    case: int
    steps: int
    alerts: int
    interventions: int  # times that a system began to brake
    start_speed_mps: float
    start_gap_m: float
    impact_s: float = math.nan
    impact_speed_mps: float = math.nan
    delta_v_mps: float = math.nan
    lead_delta_v_mps: float = math.nan  # of the vehicle that it struck
    min_ttc_s: float
    brake_onset_s: float = math.nan
    system_brake_s: float = math.nan
    first_alert_s: float = math.nan
    brake_inverse_tau: float = math.nan  # at the onset
    peak_decel_mps2: float  # while the driver was braking
    last_off_path_point: int = -1  # where the eyes last went off the road, from the hazard on
    traffic: TrafficOutcome


class Sight(Record):
    """The true situation ahead of a vehicle at the start of a step."""

    gap_m: float
    lead_speed_mps: float
    lead_accel_mps2: float
    inverse_tau: float
    max_inverse_tau: float
    surprising: bool  # beyond what routine following would deal with


class LanePlan(Record):
    """A driver's way to another lane."""

    next_thought_s: float = math.inf
    by_choice: bool  # MOBIL may propose a change
    checks_mirror: bool  # it knows what is behind without looking away
    wanted_lane: int  # 0 while it means to keep its lane
    go_at_s: float = math.inf  # when a scripted change is due, whether the driver has looked or not
    duration_s: float
    glances_waited: int
    mirror_s: float = -math.inf  # when each of these was last looked at
    critical_s: float = -math.inf
    reaction_s: float = -math.inf


class Mind(Record):
    """A driver's state and parameters. What each step needs comes first, to share cache lines."""

    sight: Sight
    ramp: Ramp
    desired_mps: float
    max_accel_mps2: float
    is_naturalistic: bool
    is_cruising: bool  # a system has taken over routine following
    trusted_mps2: float  # the braking that the driver leaves to it
    following: Following
    lead: Belief
    merging: Belief  # a vehicle that was seen to be moving into the lane ahead
    plan: LanePlan
    reported_point: int = -1
    odds: int  # its first row of `World.odds`
    domains: Domains
    feet: Feet
    braking: Braking
    response: Response
    gaze: Gaze
    looming: Looming
    lane_changing: LaneChanging
    neighbours: Neighbours
    glance_context: GlanceContext
    waits_for_brake_lights: bool  # to go out, before looking away
    warning: WarningResponse
    heeding_warnings: Heeding
    heeding_monitors: Heeding
    first_factors: int  # its rows of `World.factors`
    factors: int
    non_response: float
    first_population: int
    populations: int
    first_automated: int  # the same two, for when a system automates the driving
    automated: int
    monitored_point: int = -1
    history_s: float


class Vehicle(Record):
    position_m: float  # of the front bumper
    speed_mps: float
    accel_mps2: float
    length_m: float
    lanes: int  # those that its body is in, as bits
    cues: int  # what it adds to the motivated attention of those who have it in view, as bits
    changed_s: float = -math.inf  # when it last began a manoeuvre
    control: Control
    lead: int = NOBODY
    rank: int  # its place in `World.order`
    odometer_m: float
    planned_mps2: float  # this step's acceleration, unless someone brakes harder
    system_brake_mps2: float
    next_speed_mps: float
    commanded: bool  # a manoeuvre sets the speed in this step
    is_taken_over: bool  # from a recording or a cruise control, by a driver who braked for the hazard
    is_assisted: bool
    is_monitored: bool
    next_alert_s: float = math.inf
    lit_s: float  # when its brake lights last came on
    lateral: Lateral
    mind: Mind
    first_fitting: int
    stop_fitting: int
    next_event: int
    stop_event: int
    manoeuvre: Manoeuvre
    outcome: Outcome
    cruise: Cruise
    car: Car
    sensed_lead: int
    start: Start
    mass_kg: float
    key: Key


class Fitting(Record):
    """One system in one vehicle."""

    step_address: int
    own_address: int
    steps: bool  # false for a monitor, and for a system that this vehicle lacks in this run
    automates: bool
    share: float
    key: Key
    stream: Stream
    alert: Alert
    camera: Camera


class Draw(Record):
    """A number that is drawn anew for each run: from a distribution, or from a column of the case table."""

    slot: int  # where in `World.memory` it goes
    owner: Key
    purpose: Key
    column: int = -1
    distribution: Distribution


class Run(Record):
    seed: Key
    other_posterior: bool  # the same run again, under an independent posterior draw
    log_mask: int
    number: int
    steps: int
    last_step: int
    over: bool
    time_s: float
    step_s: float
    hazard_s: float
    friction_mps2: float
    lanes: int
    ring_m: float  # the length of a ring road; 0 for an open one
    longest_m: float  # of the vehicles, which bounds every search along the road
    clear_after_s: float  # how long a wreck blocks the road
    subject: int
    ends_early: bool  # a follower and its lead alone, until the first crash or the end of the conflict
    is_uneventful: bool  # there is no hazard, and monitors start without a history
    scripted: int  # the vehicles after this many have no script
    rare_events: RareEvents  # of the subject; with 0 glances, sampling is plain
    overlapping: int = NOBODY  # a vehicle that starts inside its lead, which makes the run invalid
    stream: Stream


class World(NamedTuple):
    """`runs` (one record), `vehicles`, `events` and `fittings` are views of `memory`, which each run resets."""

    runs: Array
    vehicles: Array
    events: Array
    fittings: Array
    memory: Floats
    template: Floats
    draws: Array
    cases: Floats
    case_shares: Floats  # cumulative
    populations: Array
    factors: Array
    odds: Array
    durations: Array
    signs_m: Floats  # in order
    order: Array  # vehicles from the rearmost to the foremost
    watched: Array  # scratch space of one step
    log: Array
    log_size: Array
