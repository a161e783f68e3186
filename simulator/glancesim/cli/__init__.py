"""The command line: parse, call the library, print. The library is imported late, so that `--help` is quick."""

import atexit
import gc
import signal
import sys
from importlib import import_module

import typer

from glancesim.errors import InputError

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_COMMANDS = (
    "run",
    "replay",
    "view",
    "studies",
    "sweep",
    "analyze",
    "fit",
    "calibrate",
    "monitor",
    "onsets",
    "validate",
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _name in _COMMANDS:
    app.command()(getattr(import_module(f"glancesim.cli.{_name}"), _name))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"glancesim {version('glancesim')}")
        raise typer.Exit


@app.callback()
def _glancesim(
    _: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Show the version."),
) -> None:
    """What would an assistance system have changed, for drivers who look away as real ones do?

    Start with: glancesim run rear-end
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    # The libraries make a million objects that live to the end. Searching them for garbage would take a second.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
