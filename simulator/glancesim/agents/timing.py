"""A Mesa model whose time is in seconds. All that differs between Mesa's versions is here."""

import math
from itertools import count
from typing import Any

import mesa

_HAS_EVENTS = hasattr(mesa.Model, "schedule_event")  # from 3.5 on
_PARTS_OF_A_SECOND = 1e9  # times are rounded, so that three steps of 0.05 s reach an event at 0.15 s


class TimedModel(mesa.Model):  # type: ignore[misc]
    """`time`, `run_for`, `run_until` and scheduled events count seconds. `steps` stops when the run does."""

    def __init__(self, rng: Any) -> None:
        super().__init__(rng=rng)
        self.running: bool = True
        self.time: float = 0.0
        self._time_s, self._unique_ids = 0.0, count(1)
        if _HAS_EVENTS:
            self._event_list.clear()  # Mesa's own step, which comes once a unit of time

    @property
    def time_s(self) -> float:
        return self._time_s

    @property
    def has_scheduled_events(self) -> bool:
        return _HAS_EVENTS and not self._event_list.is_empty()

    def run(self, until_s: float = math.inf) -> None:
        """Step until this time, or until the run ends."""
        while self.running and self._time_s < until_s - 1e-9:
            self.step()

    def run_until(self, end_time: float) -> None:
        self.run(end_time)

    def run_for(self, duration: float) -> None:
        self.run(self._time_s + duration)

    def register_agent(self, agent: Any) -> None:
        super().register_agent(agent)
        agent.unique_id = next(self._unique_ids)
        # Mesa 3.3 numbers agents from this table, through which it also keeps every model alive.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def _wrapped_step(self) -> None:
        """What Mesa puts in place of `step`."""
        if self.running:
            self.steps += 1
            self._user_step()

    def _move_clock(self, time_s: float) -> None:
        """Events that have come due act now, between two steps."""
        self._time_s = round(time_s * _PARTS_OF_A_SECOND) / _PARTS_OF_A_SECOND
        if _HAS_EVENTS and self.has_scheduled_events:
            super().run_until(self._time_s)
        else:
            self.time = self._time_s
