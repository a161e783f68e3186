"""The HTML report of a validation."""

from pathlib import Path

from glancesim.files.folders import versions
from glancesim.inference.mixed_models.sampler import sampler_versions
from glancesim.report.pages import write_page
from glancesim.report.style import data_uri, offscreen
from glancesim.report.validation.figures import plot_ranks
from glancesim.report.validation.wording import excused, finding_grid
from glancesim.validation.suite import Validation


@offscreen()
def write_validation_report(validation: Validation, path: Path) -> None:
    write_page(
        "validation",
        path,
        validation=validation,
        excused=excused(validation),
        grids={name: finding_grid(check) for name, check in validation.checks.items()},
        figures={name: data_uri(plot_ranks(validation)) for name, check in validation.checks.items() if check.ranks},
        versions=versions() | sampler_versions(),
    )
