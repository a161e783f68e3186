import base64
import re
from pathlib import Path

import glancesim as gs
from support import CHECK_A

NAMES = ["<script>alert(1)</script>", "=1+1", "$x^$", "_hidden", "NA", "'quoted", "警告"]


def test_names_stay_text():
    study = CHECK_A | {
        "driver": {},
        "treatments": {name: {} for name in NAMES},
        "uneventful": {"hours": 1},
        "question": "<b>",
    }
    result = gs.run(study, out="out")
    page = Path("out/report.html").read_text()
    assert "<script>" not in page
    assert "<b>" not in page
    assert "&lt;script&gt;" in page
    figures = [base64.b64decode(data).decode() for data in re.findall('base64,([^"]+)', page)]
    assert len(figures) >= 3
    assert all("$x^$" in figure and "_hidden" in figure for figure in figures)
    assert "\n'=1+1," in Path("out/summary.csv").read_text()
    assert result.treatments == NAMES


def test_the_report_opens_with_the_answer():
    result = gs.run("rear-end", runs=2000, overrides={"uneventful.hours": 1}, out="out")
    page = Path("out/report.html").read_text()
    assert f"aeb cuts crashes by {100 * result.metric('crash_reduction').estimate.aeb:.0f}%" in page
    assert "rebuilt from Tables" in page
    assert "extrapolation" in page
