"""What systems, monitors, response models and glance models have in common, whether ours or a user's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from pydantic import Field

from glancesim.compiled.internals import call_linked
from glancesim.compiled.jit import rule
from glancesim.compiled.records import Record
from glancesim.compiled.streams import Stream, normal, uniform
from glancesim.parameters import Parameters, memory


@dataclass(frozen=True)
class Interface:
    """The record that a kind of plug-in is given, the fields that it may set, and those that it may not use."""

    record: type
    writable: tuple[str, ...]
    hidden: Mapping[str, str] = field(default_factory=dict)  # each with the reason


@dataclass(frozen=True)
class Output:
    unit: str


def output(initial: float, unit: str = "") -> Any:
    """Declare a float that is kept between steps, and reported: at each step of a replay, and at the end of a run."""
    declared: Any = Field(default=initial, exclude=True)
    declared.metadata.append(Output(unit))
    return declared


class Plugin(Parameters):
    """Its fields are a table of a study, and the record that its compiled `step` gets as `self`."""

    interface: ClassVar[Interface]

    alignment: float = memory(0.0)  # so that each vehicle's record is whole words, even with no other field

    def step(self, given: Any, /) -> None:
        raise NotImplementedError

    def traits(self) -> object:
        """What it tells the engine apart from its fields and its compiled code."""
        return None

    @classmethod
    def key(cls) -> str:
        """What a study calls it: its class name in snake case."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def draws_key(cls) -> str:
        """Names the streams that it draws from. Variants of one model share them, to stay paired."""
        return cls.key()

    @classmethod
    def has_step(cls) -> bool:
        return True

    @classmethod
    def outputs(cls) -> dict[str, str]:
        """The fields that `output` declared, with their units."""
        fields = cls.model_fields.items()
        return {name: mark.unit for name, own in fields for mark in own.metadata if isinstance(mark, Output)}


class DriverModel(Plugin):
    """A driver has one model of each kind, which a table names by its key `model`."""

    known_by: ClassVar[str] = ""  # a key that only this model has, and that names it too

    @property
    def model(self) -> str:
        return self.key()

    def settings(self) -> Iterator[tuple[str, Any]]:
        if not self.known_by:
            yield "model", self.model
        yield from super().settings()


class Link(Record):
    """How the engine reaches one vehicle's plug-in."""

    step_address: int
    own_address: int


class _Noisy(Protocol):
    noise: Stream


@rule
def call_step(link: Link, given: Record) -> None:
    call_linked(link.step_address, link.own_address, given)


@rule
def random_uniform(given: _Noisy) -> float:
    """A seeded draw from (0, 1), for a plug-in's `step`. Pass the record that `step` was given."""
    return uniform(given.noise)


@rule
def random_normal(given: _Noisy) -> float:
    """A seeded standard normal draw, for a plug-in's `step`. Pass the record that `step` was given."""
    return normal(given.noise)
