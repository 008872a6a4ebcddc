"""The manual's samples run, and its tables are current."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from ecs_umans.studies import load_study

from support import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL]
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


@pytest.mark.skipif(not shutil.which("bash"), reason="the scripts are for bash")
@pytest.mark.parametrize("language", ["sh", "bash"], ids=["local", "Slurm"])
def test_the_cluster_scripts_run(language, tmp_path):
    """Stand-ins play Slurm's part, keep Dask on loopback, and shorten the study."""
    python = shlex.quote(sys.executable)
    stand_ins = f"""
        set -e
        hostname() {{ echo 127.0.0.1; }}
        srun() {{ "$@"; }}
        dask() {{ {python} -m dask "$@" --host 127.0.0.1 --dashboard-address 127.0.0.1:0; }}
        ecs-umans() {{ {python} -m ecs_umans "$@" --levels 2 --seeds 1 --end-time 1; }}
    """
    with socket.create_server(("127.0.0.1", 0)) as server:
        free_port = str(server.getsockname()[1])
    (script,) = blocks(ROOT / "docs/clusters.md", language)
    command = ["bash", "-c", stand_ins + script.replace("8786", free_port)]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as shell:
        try:
            assert shell.wait(timeout=300) == 0
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
    assert len(load_study(tmp_path / "sweep").runs) == 2


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_generated_tables_are_current(tmp_path):
    copy = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    subprocess.run([sys.executable, copy / "generate.py"], check=True)
    stale = [
        page.name
        for page in MANUAL
        if page.read_bytes() != (tmp_path / page.relative_to(ROOT)).read_bytes()
    ]
    assert stale == [], "run: python docs/generate.py"
