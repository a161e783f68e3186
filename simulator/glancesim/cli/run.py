"""`glancesim run`."""

import glancesim as gs
from glancesim.cli import options


def run(
    study: options.StudyName,
    runs: options.Runs = None,
    seed: options.Seed = None,
    precision: options.Points = None,
    rare_events: options.RareEvents = False,
    workers: options.Threads = None,
    settings: options.Settings = None,
    cases: options.Cases = None,
    plugins: options.PluginFiles = None,
    out: options.OutFolder = None,
) -> None:
    """Compare a study's treatments, and write the result folder with its report."""
    from glancesim.cli.terminal import progress_bar, show
    from glancesim.files.folders import REPORT, fresh_folder
    from glancesim.study.overrides import sampling_overrides

    overrides = options.overrides_from(settings, cases) | sampling_overrides(runs, seed, precision, rare_events)
    loaded = gs.load_study(study, overrides, gs.load_systems(plugins or []))
    with progress_bar() as progress:
        result = gs.run(loaded, workers=workers, out=out or fresh_folder(loaded.name), progress=progress)
    show(result, f"Report: {result.folder / REPORT}")
