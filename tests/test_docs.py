"""The manual's code runs, its links lead somewhere, and its tables of settings are current."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import formbook as fb
from docs import make_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"(?<!<!-- not run -->\n)^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.S | re.M
)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_the_code_runs_and_prints_what_is_shown(page, tmp_path):
    blocks = BLOCK.findall(page.read_text())
    command = [sys.executable, "-X", "utf8", "-c", "\n".join(code for code, _ in blocks)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
    assert run.returncode == 0, run.stderr
    for _, shown in blocks:
        assert shown in run.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#\s]+\.(?:md|png|py))", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_the_tables_of_settings_are_current():
    assert (ROOT / "docs/settings.md").read_text() == make_settings.page()


@pytest.mark.parametrize("name", [name for name in fb.__all__ if name != "__version__"])
def test_every_public_name_has_a_docstring(name):
    assert inspect.getdoc(getattr(fb, name))
