"""UMANS's own example scenarios, against what UMANS did with them."""

import csv
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import Simulation, load_policies, load_policy, load_scenario

from support import (
    EXAMPLES,
    POLICIES,
    SHARED,
    needs_shared,
    nudged,
    random_crowd,
    tracks,
    wall_crossings,
)

pytestmark = needs_shared

# The one in the later dialect has no reference results, and a test of its own.
RUNNABLE = sorted(file.stem for file in EXAMPLES.glob("*.xml") if "SPH" not in file.name)


def reference(name):
    file = SHARED / "reference" / name
    return list(csv.DictReader(file.read_text().splitlines())) if file.exists() else []


SUMMARY = {row["scenario"]: row for row in reference("examples-summary.csv")}
POSITIONS = defaultdict(list)
for row in reference("examples-positions.csv"):
    POSITIONS[row["scenario"]].append(row)


def example(name):
    return load_scenario(EXAMPLES / f"{name}.xml")


@pytest.mark.parametrize("name", POSITIONS)
def test_positions_agree_within_a_centimetre(name):
    rows = POSITIONS[name]
    paths = tracks(example(name), max(int(row["step"]) for row in rows))
    actual = [paths[int(row["step"]), int(row["id"])] for row in rows]
    expected = [(float(row["x"]), float(row["y"])) for row in rows]
    assert np.linalg.norm(np.subtract(actual, expected), axis=1).max() <= 0.01


@pytest.mark.parametrize("name", sorted(set(RUNNABLE) - {"BlockTest"}))
def test_runs_to_its_end_with_every_agent(name):
    scenario = example(name)
    paths = tracks(scenario, scenario.steps)
    assert paths.shape[1] == int(SUMMARY[name]["agents"])
    assert np.isfinite(paths).all()


def test_block_test_has_no_agents_and_no_end():
    with pytest.warns(UserWarning, match="no agents"):
        sim = Simulation.from_file(EXAMPLES / "BlockTest.xml", end_time=1)
    with sim:
        sim.run()
        assert (sim.steps, len(sim.obstacles)) == (10, 1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "name", [name for name, row in SUMMARY.items() if row["agents"] == row["arrived_min"] == "2"]
)
def test_two_agents_arrive_where_they_always_do_in_umans(name, seed):
    with Simulation(nudged(example(name), seed), seed=seed) as sim:
        sim.run(until=60)
        assert sim.arrived == 2


@pytest.mark.parametrize("policy", sorted(set(POLICIES) - {"pedestrian", "TimeGap"}))
def test_shipped_policies_are_those_of_the_examples(policy):
    assert [load_policy(policy)] == load_policies(EXAMPLES / "policies" / f"{policy}.xml")


@pytest.mark.filterwarnings("ignore:.*starts inside an obstacle")
@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("walls", ["Block", "Boundary", "Corridor", "FourBlocks"])
def test_nobody_crosses_the_examples_walls(walls, policy, tmp_path):
    file = tmp_path / "walls.xml"
    file.write_text(
        f'<Simulation delta_time="0.1"><World><Obstacles file="{EXAMPLES}/obstacles/{walls}.xml"/>'
        "</World></Simulation>"
    )
    crowd = [replace(agent, remove_at_goal=False) for agent in random_crowd(1, 40, side=16)]
    scenario = replace(load_scenario(file, policy=policy), agents=crowd)
    assert wall_crossings(tracks(scenario, 200), scenario.obstacles) == 0
