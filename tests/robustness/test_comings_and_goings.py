"""Ids and start times."""

import math
from fractions import Fraction

import numpy as np
import pytest

from ecs_umans import InputError, Simulation, SimulationWarning, load_results, measure
from ecs_umans.processors import PedestrianPosition, PedestrianStartTime, PedestrianVelocity

from support import each_policy, scene, walker

IDS = [2**53 - 1, 7, 2**31, 0, 2**32 + 7, 2**24 + 1, 2**53 - 2]
LANES = {agent_id: 100 * lane for lane, agent_id in enumerate([*IDS, 3, 2**53])}
FORMATS = ["table", "csv", "parquet", "pedpy", "sqlite", "umans"]


def in_lane(agent_id, length=99):
    """Its y tells whose row it is."""
    y = LANES[agent_id]
    return walker((0, y), (length, y), id=agent_id, remove_at_goal=True)


def lanes_in(table):
    return set(zip(table["pedestrianId"].tolist(), table["y"].round(-2).tolist(), strict=True))


@each_policy
def test_every_row_keeps_its_own_agent(policy, tmp_path):
    agents = [in_lane(each, length=0.6 if each == 7 else 99) for each in IDS]
    options = {"output": tmp_path, "formats": FORMATS, "processors": [PedestrianVelocity()]}
    with Simulation(scene(*agents, policy=policy), **options) as sim:
        sim.step(30)
        sim.agents.remove(2**53 - 1)
        sim.agents.add(in_lane(3))
        assert sim.agents.add(walker((0, LANES[2**53]))) == 2**53
        sim.step(5)
        present = sorted(set(LANES) - {7, 2**53 - 1})
        assert sim.agents.ids.tolist() == present
        assert sim.agents.positions[:, 1].round(-2).tolist() == [LANES[each] for each in present]
        with pytest.raises(InputError, match="id"):
            sim.agents.add(walker((0, 0)))

    results = load_results(tmp_path)
    tables = [
        results[name] for name in results if name.startswith(("positions", "pedpy", "output"))
    ]
    assert len(tables) == len(FORMATS)
    for source in tmp_path, tmp_path / "pedpy.txt":
        tables.append(measure(source, [PedestrianPosition()])["positions"])
    for table in tables:
        assert lanes_in(table) == set(LANES.items())


@each_policy
@pytest.mark.parametrize("delta_time", ["0.1", "0.03"])
@pytest.mark.filterwarnings("ignore:a delta_time of")
def test_an_agent_appears_at_the_first_step_not_before_its_start(policy, delta_time):
    starts = ["0.25", "0.3", "0.30001", "0.7", "2.1", "60"]  # the world is empty until the first
    agents = [walker((0, 9 * i), (99, 9 * i), start_time=float(t)) for i, t in enumerate(starts)]
    scenario = scene(*agents, policy=policy, delta_time=float(delta_time), end_time=61)
    with Simulation(scenario, processors=[PedestrianPosition(), PedestrianStartTime()]) as sim:
        sim.run()
        positions, times = sim.results["positions"], sim.results["pedestrians"]["startTime"]
    steps = np.array([math.ceil(Fraction(start) / Fraction(delta_time)) for start in starts])
    np.testing.assert_allclose(times, steps * float(delta_time))
    first_rows = np.unique(positions["pedestrianId"], return_index=True)[1]
    assert positions["timeStep"][first_rows].tolist() == (steps + 1).tolist()


@each_policy
@pytest.mark.parametrize("start_time", [4.95, 5, 1e12])
def test_an_agent_that_never_appears_gets_a_warning(policy, start_time):
    scenario = scene(walker((0, 0), start_time=start_time), policy=policy, end_time=5)
    with pytest.warns(SimulationWarning, match="1 agent will never appear"):
        sim = Simulation(scenario)
    with sim:
        sim.run()
        assert (len(sim.agents), sim.agents.waiting) == (0, 1)
