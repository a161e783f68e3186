"""The files of a fit's folder."""

from pathlib import Path

import numpy as np

from glancesim.files.spreadsheets import write_csv
from glancesim.inference.mixed_models.conditions import ConditionFit
from glancesim.inference.mixed_models.models import GLMMS
from glancesim.inference.mixed_models.results import Fit
from glancesim.models.glances.fitted import FITTED_FILE, FittedCondition, FittedFile

NETCDF = "posterior.nc"
_TABLES = ("summary", "differences", "diagnostics", "predictive")
FIT_FILES = (FITTED_FILE, NETCDF, *(f"{name}.csv" for name in _TABLES))


def store_fit(fit: Fit, folder: Path) -> None:
    for name in _TABLES:
        write_csv(getattr(fit, name), folder / f"{name}.csv")
    conditions = {name: _for_studies(own) for name, own in fit.conditions.items()}
    (folder / FITTED_FILE).write_text(FittedFile(format=1, conditions=conditions).model_dump_json(), encoding="utf-8")
    _write_netcdf(list(fit.conditions.values()), folder / NETCDF)


def _for_studies(fit: ConditionFit) -> FittedCondition:
    return FittedCondition(
        drivers=len(fit.data.drivers),
        sequences=fit.data.sequences,
        overall_prc=fit.data.overall_prc,
        problems=fit.problems,
        draws={str(name): column.round(7).tolist() for name, column in fit.draws.items()},
    )


def _write_netcdf(fits: list[ConditionFit], path: Path) -> None:
    """ArviZ's layout. The models are independent, so their chains side by side sample the joint posterior."""
    import xarray as xr

    shape = fits[0].chains[GLMMS[0].name].population.shape[:2]
    by_draw, coordinates = ("chain", "draw"), {"chain": np.arange(shape[0]), "draw": np.arange(shape[1])}
    tables = [fit.draws.join(fit.measures) for fit in fits]
    variables = {
        name: ((*by_draw, "condition"), np.column_stack([table[name] for table in tables]).reshape(*shape, -1))
        for name in tables[0]
    }
    for model in GLMMS:
        gamma = np.concatenate([fit.chains[model.name].gamma for fit in fits], axis=-1, dtype=np.float32)
        variables[f"{model.name}_gamma"] = ((*by_draw, "driver"), gamma)
    labels = {
        "condition": [fit.data.name for fit in fits],
        "driver": [f"{fit.data.name}: {driver}" for fit in fits for driver in fit.data.drivers],
    }
    xr.Dataset(variables, coordinates | labels).to_netcdf(path, group="posterior", engine="h5netcdf")

    runs = [chains.diverging.reshape(*shape, -1).any(axis=-1) for fit in fits for chains in fit.chains.values()]
    statistics = xr.Dataset({"diverging": (by_draw, np.any(runs, axis=0))}, coordinates)
    statistics.to_netcdf(path, mode="a", group="sample_stats", engine="h5netcdf")
