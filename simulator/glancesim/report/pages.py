"""HTML reports: each is one file that needs nothing else and can run no code."""

from pathlib import Path
from typing import Any

import jinja2

from glancesim.files.folders import versions

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("glancesim.report", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(kind: str, path: Path, **values: Any) -> None:
    page = TEMPLATES.get_template(f"{kind}/page.html").render({"versions": versions()} | values)
    path.write_text(page, encoding="utf-8")
