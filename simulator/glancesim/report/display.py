"""How results show themselves in a notebook, and when printed."""

from pkgutil import resolve_name

from glancesim.core.display import Displayed
from glancesim.report.digest import Digest
from glancesim.report.pages import TEMPLATES
from glancesim.report.terminal import as_text

# By name, so that showing one kind of result loads the libraries of no other.
_DIGESTS = {
    "Result": "run.wording:digest",
    "SweepResult": "sweep.wording:digest",
    "Analysis": "analysis.wording:digest",
    "Fit": "fit.wording:digest",
    "LogitFit": "fit.wording:logit_digest",
    "Calibration": "calibration.wording:digest",
    "Monitoring": "recorded.wording:monitoring_digest",
    "Onsets": "recorded.wording:onsets_digest",
    "Validation": "validation.wording:digest",
}


def digest_of(result: Displayed) -> Digest:
    digest: Digest = resolve_name(f"glancesim.report.{_DIGESTS[type(result).__name__]}")(result)
    return digest


def render(result: Displayed, form: str) -> str:
    digest = digest_of(result)
    return as_text(digest) if form == "text" else TEMPLATES.get_template("digest.html").render(digest=digest)
