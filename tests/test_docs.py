"""The manual's samples run, and its tables are current."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@each_page
def test_samples_run(page, cli, tmp_path, monkeypatch):
    """A sample that starts with a file's name is saved under it, for the others to use."""
    monkeypatch.chdir(tmp_path)
    for sample in blocks(page, "xml") + blocks(page, "python"):
        if name := re.match(r"(?:<!--|#) (\S+\.(?:xml|py))\s", sample):
            (tmp_path / name[1]).write_text(sample, "utf-8")
    plugins = [f"--plugin={file}" for file in tmp_path.glob("*.py")]
    for file in tmp_path.glob("*.xml"):
        if "<Simulation" in file.read_text("utf-8"):
            assert cli("check", file, *plugins)[::2] == (0, "")
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("ecs-umans ") and "--scheduler" not in line:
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
        page.name
        for page in PAGES[1:]
        if page.read_bytes() != (tmp_path / page.relative_to(ROOT)).read_bytes()
    ]
    assert stale == [], "run: python docs/generate.py"
