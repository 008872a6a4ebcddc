"""What was stored in version 1 of each format opens whole. The samples are never made anew."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from ecs_umans import (
    Simulation,
    load_outputs,
    load_policies,
    load_results,
    load_scenario,
    measure,
)
from ecs_umans.processors import PedestrianStartTime
from ecs_umans.studies import diff, load_study

SAMPLES = Path(__file__).with_name("version-1")
pytestmark = pytest.mark.filterwarnings("ignore::ecs_umans.SimulationWarning")  # the runs are brief


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))


def stored_positions(step):
    rows = np.loadtxt(SAMPLES / "results/positions.txt", skiprows=1, usecols=range(4))
    return rows[rows[:, 0] == step, 2:]


def test_a_scenario_with_its_policies_and_outputs():
    scenario = load_scenario("scenario.xml")
    assert scenario.warnings == []
    assert (scenario.steps, len(scenario.obstacles), len(scenario.sources)) == (60, 2, 2)
    assert [(agent.id, agent.radius) for agent in scenario.agents] == [(5, 0.3), (6, 0.24)]
    assert scenario.navigation.doors[0].open_at == (1, 5)
    assert scenario.policies[0].cost_functions[0].time_horizon == 2
    assert load_policies("policies.xml") == list(scenario.policies)
    assert load_outputs("outputs.xml") == scenario.outputs


def test_a_result_folder_in_every_format():
    results = load_results("results")
    assert (results.run["steps"], results.summary) == (10, {"nr_overlaps": 0})
    for name in "positions.txt", "positions.csv", "positions.parquet", "positions.sqlite", "pedpy":
        last = results[name]["timeStep"] == 10
        positions = np.column_stack([results[name][axis][last] for axis in "xy"])
        np.testing.assert_allclose(positions, stored_positions(10), atol=1e-6)
    empty = {Path(name).stem for name in results.run["files"] if not len(results[name])}
    assert empty == {"pedestrians"}  # nobody has crossed the line yet
    people = measure("results", [PedestrianStartTime()])["pedestrians"]
    assert len(people) == len(stored_positions(10))
    assert diff("results", "results/pedpy.txt").first is None


def test_a_result_folder_goes_on_from_its_checkpoint(cli):
    with Simulation.load("results") as sim:
        assert sim.steps == 6
        np.testing.assert_allclose(sim.agents.positions, stored_positions(6), atol=1e-6)
        sim.step(2)
        np.testing.assert_allclose(sim.agents.positions, stored_positions(8), atol=1e-3)
    assert cli("resume", "results", "--end-time", 6)[0] == 0
    assert load_results("results")["positions"]["timeStep"].max() == 60


def test_a_checkpoint_with_every_policy_and_processor():
    with Simulation.load("checkpoint.zip") as sim:
        assert (sim.time, len(set(sim.agents.policies))) == (1.5, 12)
        earlier = sim.results["steps"].to_pandas()
        sim.run()
        assert sim.results["steps"].to_pandas()[: len(earlier)].equals(earlier)
        assert (len(earlier), len(sim.results["steps"])) == (15, 60)


def test_a_study(cli):
    study = load_study("study")
    assert (study.parameters, study.errors) == (["agent.mass"], [])
    assert study.runs["seed"].tolist() == [0, 1, 0, 1]
    assert study.summary.columns[-3:] == ["mean", "low", "high"]
    assert cli("sweep", "scenario.xml", "--vary=agent.mass=3", "-o", "study", "-j1")[0] == 0
