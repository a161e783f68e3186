"""From a scene to the arrays that the engine runs on."""

import hashlib
import math
from functools import cached_property
from typing import Any

import numpy as np

from glancesim.compiled.records import Array, blank, dtype_of
from glancesim.compiled.streams import key_of
from glancesim.engine.log import Entry, Happening, mask_of
from glancesim.engine.memory import Template
from glancesim.engine.minds import Minds
from glancesim.engine.scanning import COMPLEX, OCCUPIED
from glancesim.engine.scene import Actor, Scene
from glancesim.engine.state import Action, Control, Draw, Event, Fitting, Run, Vehicle, World
from glancesim.errors import InputError
from glancesim.models.driving.belief import NOBODY
from glancesim.models.glances.habits import Population
from glancesim.models.glances.logit import Odds
from glancesim.models.glances.observed import Duration
from glancesim.models.glances.regimes import ScriptedGlances
from glancesim.models.responses.naturalistic import Factors
from glancesim.models.systems.monitor import Monitor
from glancesim.models.systems.system import address_of

_RUN, _VEHICLES, _EVENTS, _FITTINGS, _FIRST_SYSTEM = range(5)


class Blueprint:
    """A scene laid out in memory. It makes any number of worlds."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self._names = scene, list(scene.cast)
        self._minds = Minds()
        actors = scene.actors
        events = sum(len(_script_of(actor)) * len(actor.names) for actor in actors)
        systems = [(type(system), len(actor.names)) for actor in actors for system in actor.systems]
        blocks = [(Run, 1), (Vehicle, len(self._names)), (Event, events + 1), (Fitting, sum(n for _, n in systems))]
        self._template = Template([*blocks, *systems], list(scene.cases.columns))
        self._next = dict.fromkeys((_VEHICLES, _EVENTS, _FITTINGS), 0)
        self._next_system = _FIRST_SYSTEM

        self._write_run()
        for actor in actors:
            self._write_actor(actor)
        cumulative = np.cumsum(scene.cases["weight"].to_numpy(dtype=np.float64))
        self._shared = (
            _join(Draw, self._template.draws),
            np.array(scene.cases, np.float64, order="C"),
            cumulative / cumulative[-1],
            _join(Population, [posterior.populations for posterior in self._minds.posteriors]),
            _join(Factors, [response.factors() for response in self._minds.calibrated]),
            _join(Odds, [logit.odds() for logit in self._minds.logits]),
            _join(Duration, self._minds.durations),
            np.sort(np.array(scene.signs_m, np.float64)),
        )

    @cached_property
    def fingerprint(self) -> bytes:
        """A digest of all that the engine reads. Within a process, blueprints that share it give the same runs."""
        digest = hashlib.sha256()
        for array in (self._template.words, *self._shared):
            digest.update(f"{array.shape}".encode())
            digest.update(array.tobytes())
        return digest.digest()

    def world(
        self, seed: int, *, other_posterior: bool = False, log: tuple[Happening, ...] = (), log_capacity: int = 0
    ) -> World:
        """A world of its own for one thread, to be started at any run."""
        template, block = self._template.words.copy(), self._template.block
        memory, run = template.copy(), block(_RUN, template)
        run["seed"], run["other_posterior"], run["log_mask"] = seed, other_posterior, mask_of(*log)
        block(_FITTINGS, template)["own_address"] += memory.ctypes.data
        state = block(_RUN, memory), block(_VEHICLES, memory), block(_EVENTS, memory), block(_FITTINGS, memory)
        order, watched = np.zeros((2, len(self._names)), np.int64)
        entries, size = np.empty(log_capacity, dtype_of(Entry)), np.zeros(1, np.int64)
        return World(*state, memory, template, *self._shared, order, watched, entries, size)

    def check_start(self, world: World) -> None:
        """Raise if the run that was last started has vehicles inside each other."""
        run = world.runs[0]
        if run["overlapping"] != NOBODY:
            rear = world.vehicles[run["overlapping"]]
            length_m = world.vehicles["length_m"][rear["lead"]]
            raise InputError(
                f"vehicles '{self._names[run['overlapping']]}' and '{self._names[rear['lead']]}' overlap in lane "
                f"{rear['lateral']['lane']} at the start of run {run['number']}; move them apart "
                f"(positions are of front bumpers, and the second is {length_m:g} m long)"
            )

    def _write_run(self) -> None:
        scene = self.scene
        values = {
            "step_s": scene.step_s,
            "last_step": math.ceil(scene.duration_s / scene.step_s - 1e-9),
            "subject": self._names.index(scene.subject),
            "lanes": 1,
            "clear_after_s": math.inf,
        }
        self._template.write(self._template.block(_RUN), values | scene.road, np.array([key_of("road")]), "road")

    def _take(self, block: int, count: int) -> tuple[int, Array]:
        """The next unused records of a block, and the index of the first."""
        first, self._next[block] = self._next[block], self._next[block] + count
        return first, self._template.block(block)[first : first + count]

    def _write_actor(self, actor: Actor) -> None:
        keys, body = np.array([key_of(name) for name in actor.names]), actor.body
        first, vehicles = self._take(_VEHICLES, len(keys))
        values = {"key": keys, "control": actor.control, "length_m": body["length_m"], "mass_kg": body["mass_kg"]}
        values |= {"cues": OCCUPIED | COMPLEX * body["is_complex"], "mind": {"max_accel_mps2": body["max_accel_mps2"]}}
        values |= {"lateral": {"lane": actor.lane, "width_m": body["width_m"]}, "start": actor.start}
        self._template.write(vehicles, values, keys, "vehicle")
        if actor.anchor is not None:
            vehicles["start"]["anchor"] = self._names.index(actor.anchor)
        if actor.ordinary_braking is not None:
            self._template.write(vehicles["cruise"]["braking"], actor.ordinary_braking, keys, "ordinary_braking")
        if actor.driver is not None:
            self._template.write(vehicles["mind"], self._minds.values(actor, actor.driver), keys, "driver")
        if actor.ordinary_braking is not None or _script_of(actor):
            self._template.block(_RUN)["scripted"] = first + len(keys)
        self._write_script(vehicles, _script_of(actor), keys)
        self._write_systems(vehicles, actor, keys)

    def _write_script(self, vehicles: Array, script: list[dict[str, Any]], keys: Array) -> None:
        first, events = self._take(_EVENTS, len(script) * len(keys))
        vehicles["next_event"] = first + len(script) * np.arange(len(keys))
        vehicles["stop_event"] = vehicles["next_event"] + len(script)
        for number, event in enumerate(script):
            self._template.write(events[number :: len(script)], event, keys, f"event {number}")

    def _write_systems(self, vehicles: Array, actor: Actor, keys: Array) -> None:
        each = len(actor.systems)
        first, fittings = self._take(_FITTINGS, each * len(keys))
        vehicles["first_fitting"] = first + each * np.arange(len(keys))
        vehicles["stop_fitting"] = vehicles["first_fitting"] + each
        for number, system in enumerate(actor.systems):
            own, self._next_system = self._template.block(self._next_system), self._next_system + 1
            self._template.write(own, system, keys, system.draws_key())
            values: dict[str, Any] = {
                "step_address": address_of(type(system)),
                "own_address": self._template.offsets(own),
            }
            values |= {"key": key_of(system.key()), "share": system.share, "automates": system.automates}
            values |= {"camera": system.camera()} if isinstance(system, Monitor) else {"steps": True}
            self._template.write(fittings[number::each], values, keys, system.draws_key())


def _script_of(actor: Actor) -> list[dict[str, Any]]:
    glances = actor.driver.glances if actor.driver and actor.control != Control.PLAIN else None
    if not isinstance(glances, ScriptedGlances):
        return list(actor.events)
    look = {"action": Action.LOOK, "area": glances.area}
    return [*actor.events, *(look | {"at_s": start, "duration_s": end - start} for start, end in glances.off_path_s)]


def _join(cls: type, parts: list[Array]) -> Array:
    return np.concatenate([blank(cls, 0), *parts], dtype=dtype_of(cls))
