"""The manual stays true, and the package stays whole."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from reference import PAGE, reference
from variscope.main import execute

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "run python scripts/reference.py"


@every_page
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch, drawing):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "example"}
    for language, code in re.findall(r"^```(python|console)\n(.*?)^```", text, re.S | re.M):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^\$ variscope (.*)", code, re.M):
            assert execute(shlex.split(line)) == 0
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`]*`", "", text))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")


def test_the_wheel_is_told_of_every_source_file():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    shipped = {path for each in listed["package-data"]["variscope"] for path in ROOT.glob(each)}
    for top in "commands", "engine", "storage", "gui", "resources":
        present = {path for path in (ROOT / top).rglob("*.*") if "__pycache__" not in path.parts}
        assert present <= shipped
