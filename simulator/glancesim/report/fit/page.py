"""The HTML report of a fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from glancesim.files.folders import versions
from glancesim.inference.mixed_models import diagnostics
from glancesim.inference.mixed_models.models import GLMMS
from glancesim.inference.mixed_models.results import PAPER, Fit
from glancesim.report.fit import tables, wording
from glancesim.report.fit.figures import MOST_DRIVERS, plot_differences, plot_predictive
from glancesim.report.pages import write_page
from glancesim.report.style import data_uri, offscreen


@offscreen()
def write_fit_report(fit: Fit, settings: Mapping[str, Any], path: Path) -> None:
    def drawn(condition: str, reference: str) -> str:
        """The paper is drawn only where there is no other condition to compare with."""
        if reference == PAPER and len(fit.conditions) > 1:
            return ""
        return data_uri(plot_differences(fit, condition, reference, list(fit.rope)))

    def predicted(condition: str) -> dict[str, str]:
        return {model.label: data_uri(plot_predictive(fit, model.name, condition)) for model in GLMMS}

    write_page(
        "fit",
        path,
        fit=fit,
        sizes=wording.sizes(fit),
        measures=tables.posterior_grid(fit),
        parameters=tables.posterior_grid(fit, parameters=True),
        comparisons=[(tables.difference_grid(fit, *pair), drawn(*pair)) for pair in fit.pairs],
        predictive={name: (tables.predictive_grid(fit, name), predicted(name)) for name in fit.conditions},
        most_drivers=MOST_DRIVERS,
        diagnostics=tables.diagnostic_grid(fit),
        limits=diagnostics,
        settings=settings,
        versions=versions() | settings["sampler"],
    )
