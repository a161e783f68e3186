"""The plug-in mechanism: a system is compiled on its own, and the engine calls it by address."""

import re
import warnings
from functools import cache
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.errors import NumbaError, NumbaExperimentalFeatureWarning
from numba.extending import intrinsic

from glancesim.compiled.jit import cached
from glancesim.compiled.records import dtype_of, stored_fields
from glancesim.errors import InputError, suggestion
from glancesim.models.systems.car import Car
from glancesim.parameters import Parameters, number


class System(Parameters):
    """Base of every assistance system.

    Declare parameters with `number` and state with `memory`, and write `step`. A study fits the system under
    its class name in snake case.
    """

    model_config = {"frozen": False}  # noqa: RUF012 (`step` writes to its own record)

    share: float = number(1.0, "share of vehicles fitted", within=(0, 1), may_vary=False)

    @property
    def automates(self) -> bool:
        """Whether its driver glances as under ACC+LKA."""
        return False

    def step(self, car: Car) -> None:
        """Sense and act, once a step. Numba compiles this method, with `self` as a record."""
        raise NotImplementedError

    @classmethod
    def key(cls) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def draws_key(cls) -> str:
        """Names the streams that its parameters are drawn from. Variants of one system share them, to stay paired."""
        return cls.key()


def address_of(system: type[System]) -> int:
    """Where a system's compiled `step` is. An address holds in this process only."""
    compiled = _compile(system)
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@cache
def _compile(system: type[System]) -> Any:
    if system.step is System.step:
        raise InputError(f"system {system.__name__} needs a method step(self, car)")
    dispatcher = numba.njit(boundscheck=True, no_cfunc_wrapper=True)(system.step)
    # Nothing tells the cache when a user's code changes, so only ours is kept.
    if system.__module__.startswith("glancesim."):
        cached(dispatcher)
    name = f"{system.__name__}.step"
    arguments = (numba.from_dtype(dtype_of(system)), numba.from_dtype(dtype_of(Car)))
    try:
        # A rule written for a system serves its subclasses too, whose records start alike.
        with warnings.catch_warnings(action="ignore", category=NumbaExperimentalFeatureWarning):
            dispatcher.compile(arguments)
    except KeyError as error:
        fields = [*stored_fields(Car), *stored_fields(system)]
        raise InputError(f"{name} uses the unknown field {error}; {suggestion(error.args[0], fields)}") from None
    except NumbaError as error:
        raise InputError(f"Numba cannot compile {name}:\n{error}") from None
    if dispatcher.overloads[arguments].signature.return_type != types.none:
        raise InputError(f"{name} must return nothing; act through warn() and brake()")
    return dispatcher.overloads[arguments]


@intrinsic  # type: ignore[untyped-decorator]
def call_system(_typing: Any, address: Any, own_address: Any, car: Any) -> Any:
    """Call `step` with Numba's own convention, which, unlike a C call, lets its exceptions through."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        convention, argument_types = context.call_conv, (types.voidptr, car)
        function_type = convention.get_function_type(types.none, argument_types)
        function = builder.inttoptr(arguments[0], function_type.as_pointer())
        own = builder.inttoptr(arguments[1], cgutils.voidptr_t)
        status, _ = convention.call_function(builder, function, types.none, argument_types, (own, arguments[2]))
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(address, own_address, car), generate
