"""`glancesim onsets`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import glancesim as gs
from glancesim.cli import options


def onsets(
    events: Annotated[Path, Argument(help="Recorded conflicts, as time series of speed and gap.")],
    on_path: options.GazeLabels = None,
    responses: Annotated[
        list[str] | None,
        Option("--response", metavar="NAME", help="A model, or a calibration's folder, in place of all. Repeat it."),
    ] = None,
    plugins: options.PluginFiles = None,
    out: options.OutFolder = None,
) -> None:
    """Compare each response model's brake onset with real drivers'."""
    from glancesim.cli.terminal import show
    from glancesim.files.folders import fresh_folder

    out = out or fresh_folder(f"{events.stem}-onsets")
    models, systems = {name: name for name in responses or []}, gs.load_systems(plugins or [])
    found = gs.compare_onsets(events, models, on_path=options.listed(on_path), systems=systems, out=out)
    show(found, f"Figure: {out / 'onsets.png'}")
