"""A check on a study's baseline: would the same drivers crash if they never looked away?"""

from glancesim.experiment.conflicts import monte_carlo_estimates
from glancesim.experiment.estimates.crash_metrics import Estimate
from glancesim.experiment.workers import Workers
from glancesim.models.glances.logit import FIRST_OFF_PATH
from glancesim.models.glances.regimes import Attentive
from glancesim.study.events import Look
from glancesim.study.schema import Study
from glancesim.study.vehicles import Vehicle

_MOST_RUNS = 50_000


def attentive_crash_rate(study: Study, workers: Workers, runs: int) -> Estimate:
    """The reference's first runs again, with every driver's eyes on the road. It has no posterior interval."""
    vehicles = {name: _without_looks(vehicle) for name, vehicle in study.vehicles.items()}
    changes = {"treatments": {study.reference: study.treatment(None)}, "vehicles": vehicles, "rare_events": None}
    attentive = study.model_copy(update=changes).with_drivers(lambda own: own.looking(Attentive()))
    [estimates] = monte_carlo_estimates(attentive, workers, "Never looking away", min(runs, _MOST_RUNS))
    return next(row._replace(metric="attentive_crash_rate") for row in estimates if row.metric == "crash_rate")


def _without_looks(vehicle: Vehicle) -> Vehicle:
    """An event that waits for a glance would never come, so it comes at its earliest time."""
    kept = [event for event in vehicle.events if not (isinstance(event, Look) and event.area >= FIRST_OFF_PATH)]
    timed = (
        event.model_copy(update={"when": None}) if event.when and event.when.is_a_glance else event for event in kept
    )
    return vehicle.model_copy(update={"events": tuple(timed)})
