"""The engine beside SUMO, in one run. Close other programs first: `make benchmark`."""

import statistics
import time
from collections.abc import Callable

from glancesim.scenarios.fuzzy_safety import FuzzySafety
from glancesim.scenarios.own_glances import GapTaker
from sumo_peer import SPACING_M, sumo_steps_per_second

import glancesim as gs
from glancesim.models.systems.fcw import Fcw, _watch

REPEATS = 5


class OwnFcw(Fcw):
    """Ours, but compiled from outside the package, as a user's system is."""

    def step(self, car: gs.Car) -> None:
        _watch(self, car, 0.0)


def conflicts(treatments: dict | None = None) -> dict:
    """The demo without its uneventful drives."""
    study = gs.load_study("rear-end", {"uneventful.hours": 0, "sensitivity_runs": 0}).as_table()
    return study | {"treatments": treatments or study["treatments"]}


def responding(model: object) -> dict:
    return conflicts({"own": {"driver": {"response": model}}})


def equipped(**systems: dict) -> dict:
    return conflicts({"equipped": systems})


def traffic(vehicles: int, vehicle_steps: float = 12e6) -> dict:
    """Two lanes at SUMO's spacing, every vehicle a driver with routine glances who changes lanes."""
    road = {"ring_m": vehicles / 2 * SPACING_M, "duration_s": vehicle_steps * 0.05 / vehicles}
    study = {"runs": 1, "sensitivity_runs": 0, "uneventful": {"hours": 0}, "road": road}
    return study | {"traffic": {"density_per_km": 1000 / SPACING_M}}


def batch_rate(study: dict, workers: int = 1) -> float:
    """Vehicle-steps a second through `run`, with its estimates and its Parquet file."""
    provenance = gs.run(study, workers=workers, systems=[OwnFcw]).provenance
    return provenance["vehicle_steps"] / provenance["simulation_s"]


def mesa_rate(study: dict, runs: int = 1) -> float:
    """The same through the Mesa model, making it and recording trajectories included."""
    loaded, steps, started = gs.load_study(study), 0, time.perf_counter()
    for run in range(runs):
        model = gs.TrafficModel(loaded, run=run)
        model.run()
        steps += len(model.agents) * round(model.time_s / loaded.step_s)
    return steps / (time.perf_counter() - started)


MEASURES: dict[str, Callable[[], float]] = {
    "SUMO, 20 vehicles": lambda: sumo_steps_per_second(20),
    "SUMO, 1,000 vehicles": lambda: sumo_steps_per_second(1000),
    "The demo's conflicts": lambda: batch_rate(conflicts()),
    "The demo's conflicts, two cores": lambda: batch_rate(conflicts(), workers=2),
    "Conflicts, no system": lambda: batch_rate(equipped()),
    "Conflicts, FCW in a share of 0": lambda: batch_rate(equipped(fcw={"share": 0})),
    "Conflicts, FCW": lambda: batch_rate(equipped(fcw={})),
    "Conflicts, FCW as a user's system": lambda: batch_rate(equipped(own_fcw={})),
    "Conflicts, FCW and AEB in every run": lambda: batch_rate(equipped(fcw={}, aeb={})),
    "Conflicts, the r157 response": lambda: batch_rate(responding("r157")),
    "Conflicts, a user's response model": lambda: batch_rate(responding(FuzzySafety)),
    "Conflicts, a user's glance model": lambda: batch_rate(conflicts({"own": {"driver": {"glances": GapTaker}}})),
    "Conflicts, Euro NCAP monitor": lambda: batch_rate(equipped(euro_ncap={})),
    **{f"Traffic, {count:,} vehicles": lambda count=count: batch_rate(traffic(count)) for count in (20, 1000, 10_000)},
    "Mesa model, conflicts": lambda: mesa_rate(equipped(fcw={}, aeb={}), 200),
    "Mesa model, 20 vehicles": lambda: mesa_rate(traffic(20, 4e5)),
    "Mesa model, 1,000 vehicles": lambda: mesa_rate(traffic(1000, 6e6)),
}


def main() -> None:
    gs.run("rear-end", runs=10)
    mesa_rate(conflicts())
    # Taking turns spreads any drift in the machine's speed over all of them.
    rounds = [{name: measure() for name, measure in MEASURES.items()} for _ in range(REPEATS)]
    rates = {name: statistics.median(each[name] for each in rounds) for name in MEASURES}
    peer = max(rate for name, rate in rates.items() if name.startswith("SUMO"))
    print(f"{'':40} M vehicle-steps/s   × the faster SUMO")
    for name, rate in rates.items():
        print(f"{name:40} {rate / 1e6:17.2f} {rate / peer:19.1f}")


if __name__ == "__main__":
    main()
