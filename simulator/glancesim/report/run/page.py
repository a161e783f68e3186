"""The HTML report of a study."""

from pathlib import Path
from typing import Any

from glancesim.report.pages import write_page
from glancesim.report.parameters import parameter_grids
from glancesim.report.reference import QUANTITIES, plot_cumulative
from glancesim.report.run import figures, tables, wording
from glancesim.report.run.examples import AMONG_FIRST, examples
from glancesim.report.style import data_uri, line_styles, offscreen
from glancesim.runs.results import Result
from glancesim.study.assumptions import parameter_table
from glancesim.study.schema import Study

_GLANCE_FIGURES = ("off_path", "on_path")


@offscreen()
def write_report(result: Result, study: Study, path: Path) -> None:
    write_page(
        "run",
        path,
        study=study,
        provenance=result.provenance,
        headline=wording.headline(result),
        findings=wording.findings(result),
        interval_key=wording.interval_key(result),
        caveats=wording.caveats(result),
        conflicts=tables.conflict_grids(result),
        crash_figures={
            "Crash rate by treatment": data_uri(figures.plot_crash_rates(result)),
            "Share of conflicts with an impact above each speed": data_uri(figures.plot_impact_speeds(result)),
        },
        alerts=_alerts(result) if study.uneventful.drives and study.systems else None,
        glances=_glances(result) if study.uneventful.drives else None,
        models=_models(result) if result.provenance["sensitivity_runs"] else None,
        examples=list(examples(result, study)),
        among=min(AMONG_FIRST, result.provenance["runs"]),
        posteriors=sorted({each.description for own in study.treatments.values() for each in own.posteriors}),
        parameters=parameter_grids(parameter_table(study)),
        own_systems=sorted({s.key() for s in study.systems if not type(s).__module__.startswith("glancesim.")}),
    )


def _alerts(result: Result) -> dict[str, Any]:
    image = data_uri(figures.plot_benefit_against_alerts(result)) if result.treatments[1:] else ""
    return {"grid": tables.estimate_grid(result, ("crash_reduction", *tables.ALERTS)), "image": image}


def _glances(result: Result) -> dict[str, Any]:
    extraction, reference, styles = (
        figures.sequences_of(result),
        figures.reference_of(result),
        line_styles(result.treatments),
    )
    images = {
        QUANTITIES[name][0]: data_uri(plot_cumulative(extraction, reference, name, styles, None))
        for name in (_GLANCE_FIGURES if len(extraction.sequences) else ())
    }
    return {"grids": tables.glance_grids(result, reference.condition), "images": images}


def _models(result: Result) -> dict[str, Any]:
    return {"grid": tables.model_grid(result), "image": data_uri(figures.plot_driver_models(result))}
