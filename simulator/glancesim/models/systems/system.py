"""The base of every assistance system."""

from typing import ClassVar

from glancesim.models.plugins import Interface, Plugin
from glancesim.models.systems.car import COMMANDS, Car
from glancesim.parameters import number


class System(Plugin):
    """Base of every assistance system.

    Declare parameters with `number` and state with `memory`, and write `step(self, car)`, which senses and acts
    once a step. A study installs the system under its class name in snake case.
    """

    interface = Interface(Car, COMMANDS, dict.fromkeys(("due_s", "alerted"), "which only a Monitor has"))
    senses_objects: ClassVar[bool] = True  # turning it off saves finding them

    share: float = number(1.0, "share of vehicles that have it", within=(0, 1), may_vary=False)

    @property
    def automates(self) -> bool:
        """Whether its driver glances as under ACC+LKA."""
        return False

    def warning_keys(self) -> tuple[str, ...]:
        """The keys of `driver.warning` that its alerts may use."""
        return "eyes_back_s", "reaction_s"

    def traits(self) -> object:
        return self.automates, self.senses_objects
