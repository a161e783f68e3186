"""The HTML report of a calibration."""

from collections.abc import Mapping
from pathlib import Path

from glancesim.inference.calibration.held_out import FOLDS
from glancesim.inference.calibration.presses import CONFLICT_MPS2
from glancesim.inference.calibration.response import DRAWS
from glancesim.inference.calibration.results import Calibration
from glancesim.inference.calibration.simulated import WORST_MISS_S
from glancesim.report.calibration import figures, wording
from glancesim.report.pages import write_page
from glancesim.report.recorded.figures import plot_onsets
from glancesim.report.recorded.wording import ONSETS_KEY, onsets_grid
from glancesim.report.style import data_uri, offscreen


@offscreen()
def write_calibration_report(found: Calibration, source: Mapping[str, object], path: Path) -> None:
    conflicts = None
    if onsets := found.held_out.onsets:
        own = onsets.summary.index[0]
        images = {
            "Errors of brake onset under each model": data_uri(figures.plot_onset_errors(onsets)),
            "Predicted less observed brake onset in each conflict": data_uri(plot_onsets(onsets.of(own))),
        }
        conflicts = {"grid": onsets_grid(onsets), "key": ONSETS_KEY, "images": images}
    write_page(
        "calibration",
        path,
        found=found,
        source=source,
        sizes=wording.sizes(found),
        verdict=wording.verdict(found),
        caveats=wording.caveats(found),
        response=wording.response_grid(found),
        glances=wording.glance_grid(found),
        presses=_presses(found) if found.is_of_every_press else None,
        conflicts=conflicts,
        method={"draws": DRAWS, "folds": FOLDS, "conflict_mps2": CONFLICT_MPS2, "worst_miss_s": WORST_MISS_S},
    )


def _presses(found: Calibration) -> dict[str, object]:
    images = {
        "Observed and predicted presses by looming": data_uri(figures.plot_press_looming(found)),
        "Predicted against observed peak deceleration": data_uri(figures.plot_peaks(found)),
    }
    return {"grid": wording.press_grid(found), "images": images}
