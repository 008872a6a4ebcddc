"""A run that is stopped and resumed writes what an unbroken one does."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from ecs_umans import InputError, Simulation, load_results, load_scenario
from ecs_umans.files.names import FORMATS
from ecs_umans.processors import output_processors
from ecs_umans.scenario import shipped_scenarios

from support import command, tables_in, wait_until

EVERY_FORMAT = [f"--format={name}" for name in FORMATS]
STATION = """
<Simulation delta_time="0.1" end_time="30">
  <World><FloorPlan wkt="POLYGON ((0 0, 6 0, 6 2, 6.2 2, 6.2 0, 12 0, 12 6, 6.2 6, 6.2 4, 6 4, 6 6, 0 6, 0 0))"/></World>
  <Policies file="RVO"/>
  <Navigation>
    <Place id="a" area="11,0,12,1"/><Place id="b" area="11,5,12,6"/><Place id="kiosk" point="8,3"/>
    <Door id="gate" line="6.1,2,6.1,4" close_at="6" open_at="11"/>
    <Journey id="queue"><Go to="kiosk" wait="1"/><Go to="a b" choose="queue"/></Journey>
    <Journey id="split"><Go to="a b" shares="1 2"/></Journey>
  </Navigation>
  <Agents>
    <Agent id="900" start_time="17"><pos x="1" y="1"/><goal x="9" y="5"/><Policy id="0"/></Agent>
  </Agents>
  <Sources>
    <Source area="0,0,1,1.5" rate="3" end_time="14" journey="queue" rad="uniform(0.15, 0.25)"/>
    <Source area="0,4,2,6" rate="1" journey="split" reaction_time="uniform(0, 2)"/>
  </Sources>
  <Systems><System name="Perturbation" every="3"/><System name="Jitter"/></Systems>
</Simulation>
"""  # noqa: E501


def every_processor():
    places = {"area": "room", "box": "all", "line": "gate", "window": 2, "density_id": "round"}
    options = ["--area=room=3,1,6,5", "--area=all=0,0,12,6", "--line=gate=6.1,2,6.1,4"]
    for name, kind in output_processors().items():
        given = [f"{key}={value}" for key, value in places.items() if key in kind._attributes]
        given += ["id=round"] * (name == "PedestrianDensityCounting")
        options += ["-p", " ".join([name, *given])]
    return options


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_run_saved_midway_goes_on_in_a_new_process(name, tmp_path):
    with Simulation.from_file(name, seed=3, output=tmp_path / "whole") as sim:
        sim.run()
    with Simulation.from_file(name, seed=3, output=tmp_path / "first") as sim:
        sim.run(until=sim.scenario.end_time / 7)
        sim.save(tmp_path / "saved.zip")
    shutil.rmtree(tmp_path / "first")
    subprocess.run(command("resume", "saved.zip", "-o", "rest", "-t", 1), cwd=tmp_path, check=True)
    assert tables_in(tmp_path / "rest") == tables_in(tmp_path / "whole")
    assert load_results(tmp_path / "rest").run == load_results(tmp_path / "whole").run


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_killed_run_goes_on(name, tmp_path, cli):
    """It is killed early, so 40 s will do. The test above follows each scenario to its end."""
    formats = ["--format=parquet", "--format=csv"] if load_scenario(name).layers else EVERY_FORMAT
    run = "run", name, "--end-time", 40, *formats
    assert cli(*run, "-o", tmp_path / "whole")[0] == 0
    folder, interval = tmp_path / "killed", load_scenario(name).end_time / 40
    arguments = command(*run, "-o", folder, "--checkpoint-every", interval)
    with subprocess.Popen(arguments) as process:
        wait_until((folder / "checkpoint.zip").exists)
        time.sleep(random.Random(name).uniform(0, 0.6))
        process.kill()
    assert cli("resume", folder)[::2] == (0, "")
    assert tables_in(folder) == tables_in(tmp_path / "whole")


@pytest.mark.parametrize("stop", [0.1, 5.9, 8.5, 12.3, 29.9])
def test_routes_doors_sources_and_every_processor_go_on(stop, tmp_path, cli):
    """The stopped run finishes its files, so they have to be opened again and cut back."""
    (file := tmp_path / "station.xml").write_text(STATION)
    run = "run", file, *EVERY_FORMAT, *every_processor()
    expected = cli(*run, "-o", tmp_path / "whole", "-q")
    assert expected[0] == 1  # some of the assertions fail, and are to fail again
    cli(*run, "-o", tmp_path / "part", "--end-time", stop + 0.1, "--checkpoint-every", stop)
    assert (
        cli("resume", tmp_path / "part", "-o", tmp_path / "copy", "--end-time", 30, "-q")
        == expected
    )
    assert cli("resume", tmp_path / "part", "--end-time", 30, "-q") == expected
    assert tables_in(tmp_path / "part") == tables_in(tmp_path / "whole")
    assert tables_in(tmp_path / "copy") == tables_in(tmp_path / "whole")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that asks to stop")
def test_an_interrupted_run_saves_where_it_stopped(tmp_path):
    arguments = "run", "toric-flow", "-o", tmp_path, "--end-time", 1e5, "--checkpoint-every", 1e4
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as process:
        wait_until((tmp_path / "checkpoint.zip").exists)
        process.send_signal(signal.SIGTERM)
        assert "ecs-umans resume" in process.stderr.read()
    assert process.returncode == 130
    with Simulation.load(tmp_path) as sim:
        assert sim.steps == json.loads((tmp_path / "run.json").read_text())["steps"] > 0


def test_a_complete_run_is_left_alone_and_a_new_run_drops_the_old_checkpoint(tmp_path, cli):
    cli("run", "circle", "-o", tmp_path, "--checkpoint-every", 10)
    assert "is complete" in cli("resume", tmp_path)[1]
    cli("run", "corridor", "-o", tmp_path)
    status, _, errors = cli("resume", tmp_path, "--end-time", 99)
    assert (status, "there is no checkpoint" in errors) == (2, True)


@pytest.mark.parametrize("damage", [b"", b"timeStep pedestrianId x y\n" + b"0" * 10**6])
def test_tables_that_were_changed_are_refused_and_kept(damage, tmp_path, cli):
    cli("run", "circle", "-o", tmp_path, "--checkpoint-every", 10)
    (tmp_path / "positions.txt").write_bytes(damage)
    before = tables_in(tmp_path)
    status, _, errors = cli("resume", tmp_path, "--end-time", 50)
    assert (status, "positions.txt is missing, or no longer" in errors) == (2, True)
    assert tables_in(tmp_path) == before


def test_a_plugin_is_never_loaded_on_a_checkpoints_word(tmp_path):
    (tmp_path / "tired.py").write_text(
        "from ecs_umans import System\n"
        "from ecs_umans.components import Kinematics\n"
        "class Tire(System):\n"
        "    factor = 1.0\n"
        "    def process(self):\n"
        "        self.factor *= 0.999\n"
        "        self.world.columns(Kinematics)['max_speed'] = self.factor\n"
        "def setup(sim):\n"
        "    sim.add_system(Tire())\n"
        "    sim.on('arrival', lambda agent_id: sim.agents.set_goal(agent_id, (0, agent_id)))\n"
    )

    def run(*arguments):
        return subprocess.run(command(*arguments), cwd=tmp_path, capture_output=True, text=True)

    run("run", "circle", "--plugin", "tired.py", "-o", "whole")
    run(
        "run",
        "circle",
        "--plugin",
        "tired.py",
        "-o",
        "part",
        "--end-time",
        21,
        "--checkpoint-every",
        20,
    )
    assert "pass --plugin tired.py" in run("resume", "part", "--end-time", 40).stderr
    assert run("resume", "part", "--end-time", 40, "--plugin", "tired.py").returncode == 0
    assert tables_in(tmp_path / "part") == tables_in(tmp_path / "whole")


def test_an_edited_plugin_gets_a_warning(cli, tmp_path):
    plugin, out = tmp_path / "idle.py", tmp_path / "out"
    plugin.write_text("from ecs_umans import System\nclass Idle(System):\n def process(self): 1\n")
    own = "--plugin", plugin, "-q"
    cli("run", "circle", "-o", out, "--system=Idle", "--checkpoint-every=1", "--end-time=2", *own)
    assert cli("resume", out, "--end-time=3", *own) == (0, "", "")
    plugin.write_text(plugin.read_text().replace("1", "22"))
    assert "defines Idle has changed" in cli("resume", out, "--end-time=4", *own)[2]


def test_saving_into_the_folder_of_another_run_is_refused(cli, tmp_path):
    cli("run", "circle", "-o", tmp_path, "--end-time=1")
    with Simulation.from_file("corridor") as sim, pytest.raises(InputError, match="another run"):
        sim.save(tmp_path)
