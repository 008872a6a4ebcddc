"""The same study in one process, in a pool and on a cluster, with failures and interruptions."""

import json
import signal
import subprocess
import sys
from functools import partial

import pytest

from ecs_umans.studies import load_study, sweep
from ecs_umans.studies.payloads import PluginFile, PluginFiles

from support import command, wait_until

SCENE = """
<Simulation delta_time="0.1" end_time="8">
  <Policies file="RVO"/>
  <Sources file="people.xml"/>
  <Systems><System name="Wind"/></Systems>
</Simulation>
"""
PEOPLE = '<Sources><Source area="0,0,4,4" count="12" goal="9,2"/></Sources>'
WIND = """
import os
from ecs_umans import System, attribute
from ecs_umans.components import Kinematics

class Wind(System):
    strength: float = attribute(0.0)

    def process(self):
        from gauge import newtons
        if self.strength == 66:
            os._exit(1)
        self.world.columns(Kinematics)["force_y"] += newtons(self.strength)
"""
GAUGE = "def newtons(strength):\n    return 1 / (13 - strength)\n"
KILLED = (1,) if sys.platform == "win32" else (-9,)
SWEEP = "sweep", "scene.xml", "--plugin", "wind.py", "--vary", "system.Wind.strength=0..9"


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delitem(sys.modules, "gauge", raising=False)
    files = {"scene.xml": SCENE, "people.xml": PEOPLE, "wind.py": WIND, "gauge.py": GAUGE}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")


def measurements(folder):
    return load_study(folder).runs.arrow.drop_columns("compute_time")


def journal(folder):
    file = folder / "journal.jsonl"
    return file.read_text("utf-8").split("\n")[1:] if file.exists() else []


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two worker processes."""
    pytest.importorskip("distributed")
    (home := tmp_path / "cluster").mkdir()
    dask, contact = [sys.executable, "-m", "dask"], home / "scheduler.json"
    common = ["--host", "127.0.0.1", "--scheduler-file", contact, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", *common, "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", *common, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(each, cwd=home) for each in commands]
    try:
        wait_until(lambda: contact.exists() and contact.read_text("utf-8").rstrip().endswith("}"))
        yield json.loads(contact.read_text("utf-8"))["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_one_process_a_pool_and_a_cluster_that_loses_a_worker_agree(cluster, cli, tmp_path):
    address, workers = cluster
    assert cli(*SWEEP, "--seeds", 6, "-o", "alone", "-j", 1)[0] == 0
    assert cli(*SWEEP, "--seeds", 6, "-o", "pool", "-j", 2)[0] == 0
    with subprocess.Popen(
        command(*SWEEP, "--seeds", 6, "-o", "far", "--scheduler", address)
    ) as study:
        wait_until(lambda: len(journal(tmp_path / "far")) >= 8)
        workers[0].kill()
        assert len(journal(tmp_path / "far")) < 30
    assert study.returncode == 0
    assert measurements("alone") == measurements("pool") == measurements("far")
    assert len(set(measurements("alone")["effort"].to_pylist())) == 30

    # The worker that is left has the old helper loaded.
    (tmp_path / "gauge.py").write_text(GAUGE.replace("1 /", "2.5 /"), "utf-8")
    for where in ("-o", "alone", "-j", 1), ("-o", "far", "--scheduler", address):
        subprocess.run(command(*SWEEP, *where), check=True)
    assert measurements("alone") == measurements("far")


def test_a_plugin_takes_the_files_that_it_imports_along(tmp_path):
    plugin = PluginFile.of(tmp_path / "wind.py")
    for name in "wind.py", "gauge.py":
        (tmp_path / name).unlink()
    assert plugin.load().Wind(strength=1)
    assert __import__("gauge").newtons(12) == 1


def test_a_plugin_may_import_from_a_folder_that_has_no_init_file(tmp_path):
    (tmp_path / "tools/old").mkdir(parents=True)
    (plugin := tmp_path / "gale.py").write_text("from tools.old import scale", "utf-8")
    for factor in 1, 25:  # a notebook makes a second study after an edit
        (tmp_path / "tools/old/scale.py").write_text(f"FACTOR = {factor}", "utf-8")
        plugins = PluginFiles.of([plugin])
        assert set(plugins.each[0].files) == {"gale.py", "tools/old/scale.py"}
        assert factor == plugins.modules()[0].scale.FACTOR


@pytest.mark.parametrize("engine", ["ecs_umans", "ecs_umans/ecs_umans"])
def test_a_plugin_in_or_beside_a_clone_does_not_take_the_engine_along(engine, tmp_path):
    (tmp_path / engine).mkdir(parents=True)
    (tmp_path / engine / "__init__.py").touch()
    assert set(PluginFile.of(tmp_path / "wind.py").files) == {"wind.py", "gauge.py"}


def test_a_failed_or_crashed_run_is_a_row_and_the_rest_go_on(cli):
    status, _, errors = cli(*SWEEP[:-1], "system.Wind.strength=1,13,66,2", "-j", 2)
    fine, failed, crashed, later = load_study("sweep").runs.arrow.to_pylist()
    assert (status, fine["error"], later["error"], failed["arrived"]) == (1, None, None, None)
    assert "Wind failed in step 1" in failed["error"]
    assert "process died" in crashed["error"]
    assert "ZeroDivisionError" in errors


@pytest.mark.parametrize("blow", ["Ctrl-C", "kill"])
def test_an_interrupted_study_repeats_no_finished_run(blow, cli, tmp_path):
    if blow == "Ctrl-C" and sys.platform == "win32":
        pytest.skip("Ctrl-C cannot be sent to one process")
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job does not
    options = {"preexec_fn": heed_ctrl_c} if blow == "Ctrl-C" else {}
    with subprocess.Popen(command(*SWEEP, "--seeds", 20, "-j", 2), **options) as study:
        wait_until(lambda: len(journal(tmp_path / "sweep")) >= 5)
        study.kill() if blow == "kill" else study.send_signal(signal.SIGINT)
    assert study.returncode in ((130, -signal.SIGINT) if blow == "Ctrl-C" else KILLED)
    finished = len(journal(tmp_path / "sweep"))
    with (tmp_path / "sweep/journal.jsonl").open("a", encoding="utf-8") as file:
        file.write('\n{"key": "torn')
    assert f"({finished} reused)" in cli(*SWEEP, "--seeds", 20, "-j", 1)[1]
    assert len(journal(tmp_path / "sweep")) == 100 + 1
    assert not load_study("sweep").errors


@pytest.mark.parametrize(
    ("file", "old", "new", "reused"),
    [
        ("people.xml", "<Sources>", "<Sources><!-- a remark -->", 2),
        ("people.xml", "12", "11", 0),
        ("wind.py", "+=", "-=", 0),
        ("gauge.py", "13", "14", 0),
    ],
)
def test_a_run_is_reused_only_if_its_inputs_are_the_same(file, old, new, reused, tmp_path):
    def count_reused(values):
        seen = []
        options = {"plugins": ["wind.py"], "output": "out", "progress": seen.append, "jobs": 1}
        sweep("scene.xml", {"system.Wind.strength": values}, **options)
        return seen[-1].reused

    assert count_reused([1, 2]) == 0
    (tmp_path / file).write_text((tmp_path / file).read_text("utf-8").replace(old, new), "utf-8")
    assert count_reused(["2.0", 3, 1]) == reused


def test_a_study_in_which_every_run_fails_is_still_written(cli):
    assert cli(*SWEEP[:-1], "system.Wind.strength=13", "-j", 1)[0] == 1
    assert len(load_study("sweep").errors) == 1
