"""`glancesim onsets`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import glancesim as gs
from glancesim.cli import options


def onsets(
    events: Annotated[Path, Argument(help="Recorded conflicts, as time series of speed and gap.")],
    on_path: options.GazeLabels = None,
    out: options.OutFolder = None,
) -> None:
    """Compare each response model's brake onset with real drivers'."""
    from glancesim.cli.terminal import show
    from glancesim.files.folders import fresh_folder

    out = out or fresh_folder(f"{events.stem}-onsets")
    found = gs.compare_onsets(events, on_path=options.listed(on_path), out=out)
    show(found, f"Figure: {out / 'onsets.png'}")
