"""`glancesim view`."""

import webbrowser
from typing import Annotated

from typer import Argument, Option

import glancesim as gs
from glancesim.cli import options


def view(
    study: Annotated[str, Argument(metavar="STUDY", help="A TOML file, a bundled study, or a result folder.")],
    treatment: Annotated[str | None, Option(metavar="NAME", help="The one to open with; the first by default.")] = None,
    run: Annotated[int, Option(metavar="N", help="The run to open with.")] = 0,
    seed: options.Seed = None,
    settings: options.Settings = None,
    cases: options.Cases = None,
    plugins: options.PluginFiles = None,
    port: Annotated[int, Option(metavar="N", help="Any free one by default.", show_default=False)] = 0,
    browser: Annotated[bool, Option(help="Whether to open the page.")] = True,
) -> None:
    """Watch runs in a browser: the road, the driver's gaze and the alerts."""
    from glancesim.cli.terminal import announce

    def ready(address: str) -> None:
        print(f"The viewer is at {address}, for this machine only. Ctrl-C stops it.", flush=True)
        if browser:
            webbrowser.open(address)

    overrides = options.overrides_from(settings, cases) | ({} if seed is None else {"seed": seed})
    systems = gs.load_systems(plugins or [])
    gs.view(study, treatment, run, overrides=overrides, systems=systems, port=port, on_ready=ready, progress=announce)
