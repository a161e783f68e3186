import re
import runpy
import tomllib
from importlib import import_module

import pytest

import glancesim as gs
from support import PAGES, ROOT


def test_the_parameter_reference_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "parameters.py"))
    assert writer["PAGE"].read_text("utf-8") == writer["page"]()


def test_the_manual_and_the_public_names_agree():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert set(re.findall(r"\bgs\.(\w+)", manual)) - set(gs.__all__) == set()
    assert [name for name in gs.__all__ if f"`{name}`" not in reference or not getattr(gs, name).__doc__] == []


def test_the_model_names_code_that_exists():
    text = (ROOT / "docs" / "model.md").read_text("utf-8")
    places = re.findall(r"`([\w/]+)/(\w+)\.(\w+)`", text)
    for folder, table in re.findall(r"\| in `([\w/]+)/` \|\n((?:\|.*\n)+)", text):
        places += [(folder, *place) for place in re.findall(r"`(\w+)\.(\w+)` \|$", table, re.M)]
    assert len(places) > 25
    modules = {place: import_module(f"glancesim.{place[0].replace('/', '.')}.{place[1]}") for place in places}
    assert [place for place, module in modules.items() if place[2] != "py" and not hasattr(module, place[2])] == []


def test_the_citation_is_of_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    source = ROOT / "simulator"
    found = {".".join(path.parent.relative_to(source).parts) for path in source.rglob("__init__.py")}
    assert set(listed) == found | {"glancesim.fitted_params", "glancesim.scenarios"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
