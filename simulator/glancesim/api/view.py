"""The call behind `glancesim view`."""

import asyncio
import webbrowser
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from glancesim.errors import InputError, check_whole
from glancesim.experiment.replaying import simulation_of
from glancesim.experiment.results import Result
from glancesim.experiment.workers import Progress, warm_up
from glancesim.files.folders import read_provenance
from glancesim.models.registry import Plugins
from glancesim.study.loading import StudySource, load_study


def view(
    study: StudySource | Result,
    treatment: str | None = None,
    run: int = 0,
    *,
    overrides: Mapping[str, Any] | None = None,
    systems: Plugins = (),
    port: int = 0,
    on_ready: Callable[[str], Any] = webbrowser.open,
    progress: Progress | None = None,
) -> None:
    """Watch runs in a browser, until interrupted. The page is served to this machine alone.

    Args:
        study: as for `run`, as are `overrides`, `systems` and `progress`; or a result, or its folder.
        treatment: with `run`, what the page opens with.
        port: any free one by default.
        on_ready: called with the page's address; by default it opens a browser.

    Raises:
        InputError: if the study is invalid, the port is taken, or the `view` extra is not installed.
    """
    if not all(map(find_spec, ("solara", "solara_assets", "altair"))):
        raise InputError('the viewer is an extra; in glancesim\'s source folder, run: pip install ".[view]"')
    if asyncio._get_running_loop():
        raise InputError("the viewer cannot be served from a notebook; run `glancesim view` in a terminal")
    check_whole("port", port, 0, 65_535)
    if isinstance(study, str | Path) and read_provenance(Path(study)):
        study = Result.opened(Path(study))
    loaded = load_study(study.study(systems) if isinstance(study, Result) else study, overrides, systems)
    loaded.treatment(treatment)
    warm_up(loaded, progress)
    opening = simulation_of(loaded, treatment, run).origin

    from glancesim.report.viewer.model import Viewed
    from glancesim.report.viewer.server import serve

    Viewed.study, Viewed.opening = loaded, {"treatment": opening.treatment, "seed": loaded.seed, "run": run}
    serve(port, on_ready)
