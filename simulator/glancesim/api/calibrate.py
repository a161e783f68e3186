"""The call behind `glancesim calibrate`."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import tomli_w

from glancesim.api.showing import Shown
from glancesim.compiled.streams import MAX_SEED
from glancesim.errors import InputError, check_whole, known
from glancesim.experiment.workers import Progress
from glancesim.files.folders import REPORT, seal, sha256, staged_if_wanted
from glancesim.files.spreadsheets import write_csv
from glancesim.glance_data.extractor import ON_PATH_AREA
from glancesim.inference.calibration import results
from glancesim.inference.calibration.results import calibrate_driver
from glancesim.models.driver import DEFAULT_RESPONSE
from glancesim.models.registry import BUILT_IN, Plugins
from glancesim.models.responses.calibrations import CALIBRATION_FILE, CALIBRATION_FORMAT
from glancesim.models.responses.response import Response

_ESTIMATES, _PRESSES, _ONSETS, _CONFLICTS = "estimates.csv", "presses.csv", "onsets.csv", "conflicts.csv"
_FILES = (CALIBRATION_FILE, _ESTIMATES, _PRESSES, _ONSETS, _CONFLICTS, REPORT)


class Calibration(Shown, results.Calibration):
    __doc__ = results.Calibration.__doc__
    wording = "calibration.wording:digest"


def calibrate(
    recordings: str | Path,
    *,
    response: str | type[Response] | None = None,
    estimate: Sequence[str] | None = None,
    systems: Plugins = (),
    on_path: Sequence[str] | None = None,
    seed: int = 1,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Estimate a response model from recordings of ordinary following and conflicts.

    Args:
        recordings: a table of time series, with `driver, event, time_s, speed_mps, gap_m, range_rate_mps, brake`.
        response: the model, by name or class: by default the one in `systems`, or else `naturalistic`.
        estimate: its parameters to estimate; by default all that move the brake onset.
        systems: your own `Response` classes.
        on_path: the gaze labels that are the road ahead; `forward` by default.
        seed: for resampling the drivers, and for sharing them out among the folds.
        out: the folder for the report and the estimates, which a study then names as `driver.response`.
        progress: called with a stage's name, the work done and its total.

    Raises:
        InputError: if the recordings cannot be read, or hold too few presses or drivers.
    """
    check_whole("seed", seed, 0, MAX_SEED)
    path, labels = Path(recordings), [on_path] if isinstance(on_path, str) else list(on_path or [ON_PATH_AREA])
    model, names = _model(response, systems), [estimate] if isinstance(estimate, str) else list(estimate or ())
    with staged_if_wanted(out, "calibration", _FILES) as folder:
        found = Calibration.showing(
            calibrate_driver(path, labels, model, names, seed, progress), folder=out and Path(out)
        )
        if folder is not None:
            source = {"file": path.name, "sha256": sha256(path), "on_path": labels, "seed": seed}
            _store(found, source | {"glancesim": version("glancesim")}, folder)
    return found


def _model(response: str | type[Response] | None, systems: Plugins) -> type[Response]:
    registry = BUILT_IN.including(systems if response is None or isinstance(response, str) else [response])
    models, own = registry.of(Response), [plugin.key() for plugin in registry.own if issubclass(plugin, Response)]
    if response is None and (own[1:] or (systems and not own)):
        raise InputError(f"response: say which model to calibrate; choose from: {', '.join(own or models)}")
    name = response.key() if isinstance(response, type) else response or next(iter(own), DEFAULT_RESPONSE)
    return models[known(name, models, "response: no response model")]


def _store(found: Calibration, source: dict[str, object], folder: Path) -> None:
    from glancesim.report.calibration.page import write_calibration_report  # matplotlib is slow to import

    table = found.as_table()
    text = tomli_w.dumps({"format": table["format"], "source": source} | table)
    (folder / CALIBRATION_FILE).write_text(text, encoding="utf-8")
    write_csv(found.estimates.reset_index(names="parameter"), folder / _ESTIMATES)
    write_csv(found.held_out.presses, folder / _PRESSES)
    if found.held_out.onsets:
        write_csv(found.held_out.onsets.events, folder / _ONSETS)
        write_csv(found.held_out.conflicts, folder / _CONFLICTS)
    write_calibration_report(found, source, folder / REPORT)
    seal(folder, {"kind": "calibration", "format_version": CALIBRATION_FORMAT, "source": source})
