"""The call behind `glancesim validate`."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from glancesim.api.showing import Shown
from glancesim.compiled.jit import source_hash
from glancesim.compiled.streams import MAX_SEED
from glancesim.errors import InputError, check_whole, known
from glancesim.experiment.workers import Progress, thread_count, warm_up
from glancesim.files.folders import REPORT, seal, staged_if_wanted
from glancesim.files.spreadsheets import write_csv
from glancesim.inference.mixed_models.models import GLMMS
from glancesim.inference.mixed_models.sampler import sampler_versions
from glancesim.study.cases import read_cases
from glancesim.study.loading import load_study
from glancesim.validation import suite
from glancesim.validation.checks import Plan
from glancesim.validation.known_answers import CHECK_A
from glancesim.validation.suite import CHECKS

FINDINGS = "findings.csv"
_FORMAT = 1
_NO_LIMIT_S = 1e6


class Validation(Shown, suite.Validation):
    __doc__ = suite.Validation.__doc__
    wording = "validation.wording:digest"


def validate(
    *,
    thorough: bool = False,
    only: Collection[str] = (),
    ignore_truncation: bool = False,
    near_crashes: str | Path | None = None,
    seed: int = 1,
    workers: int | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Check this installation against answers that are known. A failed check raises nothing: see `passed`.

    Args:
        thorough: many more data sets and runs, which makes the limits tighter.
        only: the names of the checks to run; all by default.
        ignore_truncation: fit on-path glances wrongly on purpose, to see that the checks can fail.
        near_crashes: recorded conflicts that ended without contact, for the check `real_conflicts` to drive.
        workers: threads; all cores by default. Results do not depend on it.
        out: the folder for the report and `findings.csv`.
        progress: called with a stage's name, the work done and its total.
    """
    check_whole("seed", seed, 0, MAX_SEED)
    checks = {check.__name__: check for check in CHECKS}
    names = [known(name, checks, "only: no check") for name in ([only] if isinstance(only, str) else only)]
    models = tuple(replace(model, limit_s=_NO_LIMIT_S) for model in GLMMS) if ignore_truncation else GLMMS
    recorded = None if near_crashes is None else Path(near_crashes)
    if recorded is not None:
        if names and "real_conflicts" not in names:
            raise InputError("near_crashes: has no effect without the check real_conflicts; remove it")
        read_cases(recorded)  # a fault in it shows now, and not minutes later
    plan, done = Plan(thorough, seed, thread_count(workers), models, progress, recorded), {}
    with staged_if_wanted(out, "validation", (REPORT, FINDINGS)) as folder:
        warm_up(load_study(CHECK_A), progress)
        for name in dict.fromkeys(names or checks):
            if progress:
                progress(name.replace("_", " ").capitalize(), 0, 1)
            done[name] = checks[name](plan)
        result = Validation(done, plan, None if out is None else Path(out))
        if folder is not None:
            _store(result, folder)
    return result


def _store(result: Validation, folder: Path) -> None:
    from glancesim.report.validation.page import write_validation_report  # matplotlib is slow to import

    write_csv(result.findings, folder / FINDINGS)
    write_validation_report(result, folder / REPORT)
    plan = result.plan
    provenance = {"kind": "validation", "format_version": _FORMAT, "passed": result.passed, "seed": plan.seed}
    provenance |= {"thorough": plan.thorough, "ignore_truncation": plan.is_sabotaged, "checks": list(result.checks)}
    seal(folder, provenance | {"engine_sha256": source_hash(), "sampler": sampler_versions()})
