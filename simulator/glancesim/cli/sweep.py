"""`glancesim sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import glancesim as gs
from glancesim.cli import options
from glancesim.errors import InputError

_VARY_HELP = (
    "A key and its values: A,B,C; or LOW:HIGH:STEPS on a grid and LOW:HIGH in other designs, with :log for a log "
    "scale; or 20% around the study's value, where KEY may be a pattern such as 'driver.*', or the word assumed."
)
_DESIGN_HELP = "grid, lhs (Latin hypercube), sobol, or sensitivity (for Sobol' indices)."
_OUT_HELP = "The folder for the result and its checkpoint; by default one in results/ that is named for this sweep."


def sweep(
    study: options.StudyName,
    vary: Annotated[list[str], Option(metavar="KEY=VALUES", help=_VARY_HELP)],
    design: Annotated[str, Option(metavar="NAME", help=_DESIGN_HELP)] = "grid",
    samples: Annotated[
        int | None, Option(metavar="N", help="Cells of lhs and sobol (256). Sensitivity (128) takes N × (keys + 2).")
    ] = None,
    runs: options.Runs = None,
    seed: options.Seed = None,
    precision: options.Points = None,
    rare_events: options.RareEvents = False,
    workers: options.Threads = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")] = None,
    settings: options.Settings = None,
    cases: options.Cases = None,
    plugins: options.PluginFiles = None,
    out: Annotated[Path | None, Option(metavar="DIR", help=_OUT_HELP)] = None,
) -> None:
    """Run a study at many settings. After an interruption, the same command carries on."""
    from glancesim.cli.terminal import progress_bar, show
    from glancesim.experiment.sweeps.results import SUMMARY
    from glancesim.files.folders import REPORT

    with progress_bar("Interrupted. Finished cells are kept; run the same command again to carry on.") as progress:
        result = gs.sweep(
            study,
            _by_key(vary),
            design=design,
            samples=samples,
            runs=runs,
            seed=seed,
            precision=precision,
            rare_events=rare_events,
            overrides=options.overrides_from(settings, cases),
            systems=gs.load_systems(plugins or []),
            workers=workers,
            scheduler=scheduler,
            out=out or "results/{name}-sweep-{id}",
            progress=progress,
        )
    show(result, f"Every estimate: {result.folder / SUMMARY}", f"Report: {result.folder / REPORT}")


def _by_key(written: list[str]) -> dict[str, str]:
    vary: dict[str, str] = {}
    for option in written:
        key, _, values = (part.strip() for part in option.partition("="))
        if not values:
            raise InputError(f"--vary {option}: write KEY=VALUES, such as conflict.speed_kmh=50,80,110")
        if key in vary:
            raise InputError(f"--vary {key}: is given twice; list all its values once, as A,B,C")
        vary[key] = values
    return vary
