import numpy as np
import pytest

from ecs_umans import Simulation, load_scenario, save_scenario
from ecs_umans.inspection import Diagnosis

from support import box, scene, walker


def ring(count, radius):
    points = radius * np.exp(2j * np.pi * np.arange(count) / count)
    return scene(*(walker((p.real, p.imag), (-p.real, -p.imag)) for p in points), end_time=90)


def findings(scenario):
    with Simulation(scenario) as sim:
        sim.add_system(diagnosis := Diagnosis())
        sim.run()
        return {each.kind: each for each in diagnosis.findings()}


@pytest.mark.parametrize("name", ["circle", "corridor", "crossing", "staggered", "toric-flow"])
def test_a_healthy_run_has_none(name):
    assert findings(load_scenario(name)) == {}


@pytest.mark.filterwarnings("ignore:agent 0 starts inside an obstacle")
def test_each_kind_says_who_and_where():
    agents = [
        walker((50, 0), (59, 0)),  # in the first box
        walker((0, 0), (9, 0)),  # behind the second
        *(walker((x, 30)) for x in (20, 20.1)),
        walker((0, 60), (1e4, 60), preferred_speed=0.05),  # slow, but not stuck
    ]
    found = findings(scene(*agents, obstacles=[box(49, -1, 51, 1), box(3, -9, 4, 9)], end_time=30))
    assert found["inside a wall"].ids.tolist() == [0]
    assert found["deep overlap"].ids.tolist() == [2, 3]
    assert found["deep overlap"].place == pytest.approx((20.05, 30))
    assert 1 in found["blocked by a wall"].ids
    assert "jam" not in found


def test_a_shared_goal_is_a_jam_and_no_deadlock():
    scenario = scene(*(walker(agent.position, (0, 0)) for agent in ring(24, 5).agents), end_time=60)
    assert "symmetric deadlock" not in (found := findings(scenario))
    assert "jam" in found


@pytest.mark.parametrize(("count", "radius"), [(8, 5), (12, 8)])
def test_the_symmetric_deadlock_is_named_and_its_hint_works(cli, tmp_path, count, radius):
    save_scenario(ring(count, radius), file := tmp_path / "ring.xml")
    out = cli("run", file)[1]
    assert (
        f"{count} agents (0, 1, 2, …) got stuck in a symmetric deadlock, mostly near (0.0, 0.0)"
        in out
    )
    for seed in range(3):
        assert (
            f"Arrived: {count} of {count}"
            in cli("run", file, "--system", "Perturbation", "--seed", seed)[1]
        )
