"""The manual's samples run, and its tables are current."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@each_page
def test_samples_run(page, cli, tmp_path, monkeypatch):
    """Each whole XML sample is saved under the name in its first comment, for the others to use."""
    monkeypatch.chdir(tmp_path)
    for sample in blocks(page, "xml"):
        if name := re.match(r"<!-- (\S+\.xml) -->", sample):
            (tmp_path / name[1]).write_text(sample, "utf-8")
            assert cli("check", name[1])[::2] == (0, "")
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("ecs-umans "):
            assert cli(*shlex.split(line, comments=True)[1:])[::2] == (0, ""), line
    if samples := blocks(page, "python"):
        (tmp_path / "samples.py").write_text("\n".join(samples), "utf-8")
        subprocess.run([sys.executable, "-W", "error::UserWarning", "samples.py"], check=True)


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_generated_tables_are_current(tmp_path):
    copy = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    subprocess.run([sys.executable, copy / "generate.py"], check=True)
    stale = [
        page.name for page in PAGES[1:] if page.read_bytes() != (copy / page.name).read_bytes()
    ]
    assert stale == [], "run: python docs/generate.py"
