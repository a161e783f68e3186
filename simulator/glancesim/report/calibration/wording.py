"""A calibration in brief, and its tables."""

from glancesim.inference.calibration.results import Calibration
from glancesim.models.driver import DEFAULT_RESPONSE
from glancesim.models.responses.naturalistic.equations import DELAYS_S
from glancesim.report.digest import Digest, Grid
from glancesim.report.labels import Cell, Label, written
from glancesim.report.recorded.wording import ONSETS_KEY, onsets_grid

_RESPONSE = {
    "delay_s": "from seeing to acting",
    "press_gain": "presses a second at τ⁻¹ = 1/s",
    "foresight_s": "looking ahead on brake lights",
    "reserve_mps2": "braking beyond the need",
    "lag_s": "time constant of the pedal",
}
_GLANCES = {
    "speed_exponent": "duration against speed",
    "headway_exponent": "duration against headway",
    "in_vehicle_asc": "constant of the cabin",
    "target_mirror": "constant of the mirror",
    "length_mirror": "mirror against duration",
    "length_in_vehicle": "cabin against duration",
    "lane_change_mirror": "mirror when signalling",
}
_PRESSES = {
    "presses": ("Presses", 0),
    "inverse_tau": ("Median τ⁻¹ at a press (1/s)", 3),
    "peak_decel_mps2": ("Median peak of an ordinary press (m/s²)", 1),
}


def digest(found: Calibration) -> Digest:
    onsets = found.held_out.onsets
    tables = [response_grid(found), glance_grid(found), *([press_grid(found)] if found.is_of_every_press else [])]
    tables += [onsets_grid(onsets, "Brake onset in the conflicts of held-out drivers")] if onsets else []
    notes = ["In brackets are 95% intervals, from resampling the drivers.", *([ONSETS_KEY] if onsets else [])]
    shown = [grid for grid in tables if grid.rows]
    return Digest(f"Calibration on {found.name}", sizes(found), [verdict(found)], shown, notes + caveats(found))


def sizes(found: Calibration) -> str:
    counts = found.counts
    return (
        f"{counts['drivers']:,} drivers followed a lead for {counts['hours_following']:g} hours, and pressed the brake "
        f"{counts['presses']:,} times; {counts['conflicts']:,} of those were conflicts."
    )


def verdict(found: Calibration) -> str:
    if not (onsets := found.held_out.onsets):
        return "These recordings hold no conflict, so nothing here shows how the driver does in one."
    miss_s = onsets.summary.median_miss_s
    published = miss_s.drop([found.model.key(), DEFAULT_RESPONSE], errors="ignore").fillna(float("inf"))
    return (
        f"For drivers left out of the fit, it misses the brake onset in a conflict by a median of "
        f"{miss_s[found.model.key()]:.2f} s. The best published model, {published.idxmin()}, misses by "
        f"{published.min():.2f} s."
    )


def caveats(found: Calibration) -> list[str]:
    notes = [f"Do not rely on this driver: {found.failure}."] if found.failure else []
    if found.unsettled:
        notes.append(f"At an end of the range that was searched, and so not settled: {', '.join(found.unsettled)}.")
    if found.is_of_every_press and found.estimates.estimate["delay_s"] <= DELAYS_S[0]:
        notes.append(
            "The delay is the shortest that the model has. A lead's speed that lags its pedal signal causes that."
        )
    if found.counts["drivers"] < 20:
        notes.append("With fewer than 20 drivers, the intervals are rough.")
    if absent := [name for name in _GLANCES if name not in found.estimates.index]:
        notes.append(f"The recordings hold too few glances of the right kinds to estimate {', '.join(absent)}.")
    return notes


def response_grid(found: Calibration) -> Grid:
    units = {
        name: f"in {spec.unit}" if spec.unit else "" for name in found.estimated if (spec := found.model.spec(name))
    }
    return _estimate_grid(found, _RESPONSE if found.is_of_every_press else units, f"The response: {found.model.key()}")


def glance_grid(found: Calibration) -> Grid:
    return _estimate_grid(found, _GLANCES, "Glances")


def press_grid(found: Calibration) -> Grid:
    table = found.ordinary_presses
    rows = [
        [title, *(f"{value:,.{digits}f}" for value in table.loc[name])] for name, (title, digits) in _PRESSES.items()
    ]
    return Grid(["", "Observed", "Predicted"], rows, "Presses of held-out drivers")


def _estimate_grid(found: Calibration, meanings: dict[str, str], title: str) -> Grid:
    rows: list[list[str | Cell]] = [
        [str(name), meanings[str(name)], str(written(Label(""), *row))]
        for name, row in found.estimates.iterrows()
        if name in meanings
    ]
    return Grid(["Parameter", "Meaning", "Estimate"], rows, title, is_prose=True)
