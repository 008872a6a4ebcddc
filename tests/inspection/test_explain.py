from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import InputError, Simulation, load_policy, load_scenario
from ecs_umans.components import Kinematics
from ecs_umans.inspection import explain, trace

from support import POLICIES, box, scene, tracks, walker


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.filterwarnings("ignore:the default radius")
def test_it_gives_the_velocity_that_the_run_took_and_changes_nothing(policy):
    scenario = load_scenario("bottleneck", policy=policy)
    with Simulation(scenario, seed=3) as plain, Simulation(scenario, seed=3) as asked:
        for agent_id in 7, 30, 0:
            plain.step(11)
            asked.step(10)
            why = explain(asked, agent_id)
            agents = plain.agents
            assert why.taken == tuple(agents.velocities[agents.ids == agent_id][0])
            assert (asked.agents.positions == agents.positions).all()
        plain.step(20)
        asked.step(20)
        assert (asked.agents.positions == plain.agents.positions).all()


@pytest.mark.parametrize("policy", POLICIES)
def test_its_numbers_hold_in_real_runs_without_each_neighbour(policy):
    """With no limit on acceleration and no contact, the velocities all follow from the choice."""
    spec = load_policy(policy)
    functions = [replace(each, range=5) for each in spec.cost_functions]
    spec = replace(spec, relaxation_time=0, cost_functions=functions)
    me = walker((0, 0), (9, 0.4), velocity=(1.2, 0), max_acceleration=1e3, id=0)
    others = [walker((2.5, 0.2), (-9, 0), velocity=(-1, 0), id=1), walker((-4, 0), id=2)]

    def explained(*agents):
        with Simulation(scene(*agents, policy=spec)) as sim:
            return explain(sim, 0)

    why = explained(me, *others)
    assert why.clamped == pytest.approx(why.taken)
    assert why.taken == pytest.approx(np.multiply(why.chosen, min(1, 1.8 / np.hypot(*why.chosen))))
    assert [each.agent_id for each in why.influences] == [1, 2]
    without = explained(me, others[1]).chosen
    assert why.influences[0].without == pytest.approx(
        np.hypot(*np.subtract(without, why.chosen)), abs=1e-4
    )


def test_pulls_add_up_to_the_acceleration_and_a_wall_is_named():
    with Simulation(
        scene(
            walker((0, 0), (9, 0), velocity=(1, 0)),
            policy="SocialForces",
            obstacles=[box(0.6, -2, 1, 2)],
        )
    ) as sim:
        why = explain(sim, 0)
    pull = np.sum([share.acceleration for share in why.shares], axis=0)
    assert why.chosen == pytest.approx(why.current + 0.1 * pull)
    assert why.influences[0].name == "wall (0.60, 2.00) to (0.60, -2.00)"
    assert why._repr_png_().startswith(b"\x89PNG")


def test_the_cost_field_of_a_lone_agent_is_least_at_its_preferred_velocity():
    with Simulation(scene(walker((0, 0), (0, -9), preferred_speed=0.9), policy="RVO")) as sim:
        field = explain(sim, 0).cost_field
    assert np.unravel_index(field.argmin(), field.shape) == (20, 40)


def test_agents_that_stand_leave_or_are_not_there():
    agents = walker((0, 0), remove_at_goal=True), walker((5, 0), (9, 0), start_time=0.2)
    with Simulation(scene(*agents)) as sim:
        assert explain(sim, 0).taken == (0, 0)
        for agent_id, message in enumerate(
            ["has been removed", "appears only at 0.2 s", "does not exist"]
        ):
            with pytest.raises(InputError, match=message):
                explain(sim, agent_id)
        sim.step()
        assert explain(sim, 1).preferred == (1.4, 0)


def test_a_trace_ties_each_change_to_its_system():
    scenario = load_scenario("circle")
    with Simulation(scenario) as sim:
        effects = dict(trace(sim, 0))
        assert effects["Movement"]["Position.x"] == tuple(tracks(scenario, 1)[:, 0, 0])
        assert (
            effects["AccelerationClamping"]["Kinematics.ax"][1]
            == sim.agents.component(Kinematics)["ax"][0]
        )
        assert effects["ContactForces"] == {}
        for system in sim.step_by_system():
            if system == "Optimisation":
                break
        assert (sim.agents.positions == tracks(scenario, 2)[-1]).all()


def test_the_commands(cli, tmp_path):
    status, out, _ = cli(
        "explain", "bottleneck", "--agent", 7, "--time", 3.2, "-o", tmp_path / "why.svg"
    )
    with Simulation.from_file("bottleneck") as sim:
        sim.step(33)
        assert (status, "taken\t({:6.3f}, {:6.3f})".format(*sim.agents.velocities[7]) in out) == (
            0,
            True,
        )
        assert [line.split("\t")[0] for line in cli("schedule")[1].splitlines()] == sim.systems
    assert "vx (m/s)" in (tmp_path / "why.svg").read_text("utf-8")
    assert "s4 -->|declared| s5" in cli("schedule", "--mermaid")[1]
    assert "Spawning\tin the world: False -> True" in cli("schedule", "staggered", "--agent", 9)[1]
    assert cli("explain", "circle", "--agent", 0, "--time", 40)[0] == 2
