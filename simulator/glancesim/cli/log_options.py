"""The options that say how to read a glance log, declared once for every command that reads one."""

import functools
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Option


def _option(kind: Any, metavar: str, text: str) -> Any:
    return Annotated[kind | None, Option(metavar=metavar, help=text)]


def _flag(name: str, text: str) -> Any:
    return Annotated[bool | None, Option(name, help=text)]


# Each is the key of `LogFormat` with the same name.
_OPTIONS = {
    "on_path": _option(list[str], "A,B", "The areas that are the road ahead; forward by default."),
    "missing": _option(list[str], "A,B", "The areas that mean missing data, besides empty cells."),
    "driver_column": _option(str, "NAME", "Your heading for driver."),
    "segment_column": _option(str, "NAME", "Your heading for segment: one unbroken recording."),
    "condition_column": _option(str, "NAME", "Your heading for condition."),
    "trial_column": _option(str, "NAME", "Your heading for trial: a task trial, empty outside trials."),
    "area_column": _option(str, "NAME", "Your heading for area."),
    "start_column": _option(str, "NAME", "Your heading for a glance's start."),
    "duration_column": _option(str, "NAME", "Your heading for a glance's duration."),
    "end_column": _option(str, "NAME", "Your heading for a glance's end, in place of a duration."),
    "time_column": _option(str, "NAME", "Your heading for time, in a log with a row per sample."),
    "time_unit": _option(str, "UNIT", "s, ms, us or frames; by default what the heading ends in, or s."),
    "rate_hz": _option(float, "HZ", "Frames or samples a second."),
    "inclusive_end": _flag("--inclusive-end", "The end is a glance's last frame, not the first after it."),
    "bridge_s": _option(float, "S", "Give each dropout up to this long to the glance after it."),
    "gaps_on_path": _flag("--gaps-on-path", "Only off-path glances are listed; the time between is on-path."),
    "sheet": _option(str, "NAME", "The sheet of a workbook."),
}


def with_log_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, in place of its parameter `log_format`, which receives a `LogFormat`."""

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        from glancesim.glance_data.log_format import LogFormat

        options = {key: arguments.pop(key, None) for key in _OPTIONS}
        given = {key: ",".join(v) if isinstance(v, list) else v for key, v in options.items() if v is not None}
        command(**arguments, log_format=LogFormat.read(given, "options"))

    parameters = []
    for own in signature(command).parameters.values():
        if own.name == "log_format":
            parameters += [
                Parameter(k, Parameter.KEYWORD_ONLY, default=None, annotation=a) for k, a in _OPTIONS.items()
            ]
        else:
            parameters.append(own.replace(kind=Parameter.KEYWORD_ONLY))
    with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
