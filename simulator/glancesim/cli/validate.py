"""`glancesim validate`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import glancesim as gs
from glancesim.cli import options


def validate(
    thorough: Annotated[bool, Option("--thorough", help="Many more data sets, and tighter limits.")] = False,
    only: Annotated[list[str] | None, Option(metavar="A,B", help="The checks to run; all by default.")] = None,
    ignore_truncation: Annotated[
        bool, Option("--ignore-truncation", help="Fit a wrong model on purpose, to see the checks fail.")
    ] = False,
    near_crashes: Annotated[
        Path | None, Option(metavar="FILE", help="Recorded near-crashes, to test the default driver on.")
    ] = None,
    seed: Annotated[int, Option(metavar="S")] = 1,
    workers: options.Threads = None,
    out: options.OutFolder = None,
) -> None:
    """Check the simulator and its estimators against known answers. Exits with 1 if a check fails."""
    from glancesim.cli.terminal import progress_bar, show
    from glancesim.files.folders import REPORT, fresh_folder

    names = options.listed(",".join(only or [])) or []
    out = out or fresh_folder("validation")
    with progress_bar() as progress:
        result = gs.validate(
            thorough=thorough, only=names, ignore_truncation=ignore_truncation, seed=seed, workers=workers, out=out,
            near_crashes=near_crashes, progress=progress,
        )  # fmt: skip
    show(result, f"Report: {out / REPORT}")
    if not result.passed:
        raise Exit(1)
