"""`glancesim calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import glancesim as gs
from glancesim.cli import options


def calibrate(
    recordings: Annotated[Path, Argument(help="Time series of speed, gap and brake pedal, from several drivers.")],
    on_path: options.GazeLabels = None,
    seed: Annotated[int, Option(metavar="S", help="For resampling the drivers.")] = 1,
    response: Annotated[
        str | None, Option(metavar="NAME", help="The model: by default the one in --plugin, or else naturalistic.")
    ] = None,
    estimate: Annotated[
        str | None, Option(metavar="A,B", help="Its parameters to estimate; by default all that move the brake onset.")
    ] = None,
    plugins: options.PluginFiles = None,
    out: options.OutFolder = None,
) -> None:
    """Estimate how drivers brake from recordings of ordinary following and conflicts, for studies to use."""
    from glancesim.cli.terminal import progress_bar, show
    from glancesim.files.folders import REPORT, fresh_folder
    from glancesim.report.labels import as_settings

    out = out or fresh_folder(f"{recordings.stem}-calibration")
    with progress_bar() as progress:
        found = gs.calibrate(
            recordings,
            on_path=options.listed(on_path),
            seed=seed,
            response=response,
            estimate=options.listed(estimate),
            systems=gs.load_systems(plugins or []),
            out=out,
            progress=progress,
        )
    show(found, f"Report: {out / REPORT}", f"In a study's [driver]: {as_settings(response=out)}")
