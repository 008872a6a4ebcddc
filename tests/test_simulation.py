"""The library, as a host program uses it."""

import gc
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from ecs_umans import InputError, RunError, Simulation, SimulationWarning, load_policy
from ecs_umans.components import Identity, Kinematics, Policy, Position
from ecs_umans.scenario import shipped_scenarios
from ecs_umans.systems import Decisions

from support import Probe, box, scene, walker


@pytest.fixture
def sim():
    with Simulation(scene(walker((0, 20), (50, 20), id=7), walker((0, 0), (50, 0), id=3))) as sim:
        yield sim


def test_the_standard_step(sim):
    assert " ".join(sim.systems) == (
        "Spawning SpatialOrdering NeighbourSearch PreferredVelocity CostEvaluation "
        "Optimisation "
        "ContactForces AccelerationClamping Movement GoalRemoval"
    )


def test_agents_are_read_only_arrays_by_id(sim):
    sim.step(3)
    assert sim.time == pytest.approx(0.3)
    assert sim.agents.ids.tolist() == [3, 7]
    np.testing.assert_allclose(sim.agents.positions, [(0.29, 0), (0.29, 20)], atol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        sim.agents.positions[0] = 1


def test_a_plain_esper_processor_changes_the_run():
    class Treadmill(esper.Processor):
        def process(self):
            for _, (position, kinematics) in esper.get_components(Position, Kinematics):
                if position.x > 1:
                    kinematics.max_speed = 0.5
                    position.y += 0.01

    with Simulation(scene(walker((0, 0), (1e9, 0)))) as sim:
        sim.add_system(Treadmill())
        sim.step(19)  # it is past x = 1 after nine steps
        np.testing.assert_allclose(sim.agents.positions, [(1.13 + 0.5, 0.1)], atol=1e-6)


def test_a_processor_can_delete_entities_and_use_plain_dataclasses(sim):
    @dataclass
    class Fuse:
        steps: int

    class Burn(esper.Processor):
        def process(self):
            for entity, fuse in esper.get_component(Fuse):
                fuse.steps -= 1
                if not fuse.steps:
                    esper.delete_entity(entity)

    with sim.entities():
        esper.add_component(sim.agents.entity(3), Fuse(2))
    sim.add_system(Burn())
    sim.step()
    assert sim.agents.ids.tolist() == [3, 7]
    sim.step()
    assert sim.agents.ids.tolist() == [7]


def test_a_system_between_evaluation_and_optimisation_can_change_the_costs():
    def forbid_all_but_left(world):
        costs = world.resource(Decisions).costs[0]
        costs.cost[costs.vy < 1.39] = np.inf

    with Simulation(scene(walker((0, 0), (50, 0)), policy="VanToll")) as sim:
        sim.add_system(Probe(forbid_all_but_left), after="CostEvaluation", before="Optimisation")
        sim.step()
        np.testing.assert_allclose(sim.agents.velocities, [(0, 0.5)], atol=1e-6)


def test_overwriting_positions_and_velocities(sim):
    sim.agents.set_positions([(1, 0), (2, 20)])
    sim.agents.set_velocities([(1.4, 0)], ids=[7])
    sim.step()
    np.testing.assert_allclose(sim.agents.positions, [(1.05, 0), (2.14, 20)], atol=1e-6)


def test_setting_goal_policy_and_colour_of_present_and_waiting_agents(sim):
    sim.add_policy(load_policy("SocialForces", id=5))
    late = sim.agents.add(walker((0, 40), start_time=0.1))
    for agent_id, y in (3, 0), (late, 40):
        sim.agents.set_goal(agent_id, (-50, y))
        sim.agents.set_policy(agent_id, 5)
        sim.agents.set_colour(agent_id, (1, 2, 3))
    sim.step(2)
    assert sim.agents.policies.tolist() == [5, 0, 5]
    assert sim.agents.colours.tolist() == [[1, 2, 3], [0, 0, 0], [1, 2, 3]]
    np.testing.assert_allclose(sim.agents.velocities[:, 0], [-0.504, 1, -0.28], atol=1e-6)


def test_adding_and_removing_between_steps_is_immediate_and_never_reuses_an_id(sim):
    sim.step()
    sim.agents.remove(7)
    assert sim.agents.add(walker((5, 5))) == 8
    sim.agents.remove(sim.agents.add(walker((6, 6), start_time=0.5)))
    assert sim.agents.ids.tolist() == [3, 8]
    sim.step(10)
    assert sim.agents.ids.tolist() == [3, 8]
    with pytest.raises(InputError, match="id 7 is taken"):
        sim.agents.add(walker((0, 0), id=7))


def test_adding_and_removing_from_a_system_waits_for_the_sync_points(sim):
    def swap_once(world):
        if sim.steps == 1:
            sim.agents.remove(3)
            sim.agents.add(walker((5, 5)))
        return sorted(world.columns(Identity)["id"])

    sim.add_system(probe := Probe(swap_once))
    sim.step()
    assert sim.agents.ids.tolist() == [7]
    sim.step()
    assert probe.seen == [[3, 7], [7, 8]]


def test_at_goal_follows_a_new_goal(sim):
    sim.agents.set_goal(3, (1, 0))
    sim.step(20)
    assert sim.agents.at_goal.tolist() == [True, False]
    sim.agents.set_goal(3, (9, 0))
    assert (sim.agents.at_goal.any(), sim.arrived) == (False, 1)


def test_a_force_counts_once_wherever_in_the_step_it_is_added(sim):
    sim.world.columns(Kinematics)["force_y"] += 3
    sim.step()
    assert sim.agents.velocities[:, 1].tolist() == pytest.approx([0.3, 0.3])
    assert not sim.world.columns(Kinematics)["force_y"].any()


def test_a_preferred_speed_above_the_maximum_gets_a_warning():
    with pytest.warns(SimulationWarning, match="pref_speed is above max_speed for 1 agent"):
        Simulation(scene(walker((0, 0), preferred_speed=2))).close()


def test_an_obstacle_added_during_the_run(sim):
    sim.step(5)
    sim.add_obstacle(box(3, -5, 4, 5))
    sim.step(100)
    assert sim.agents.positions[0, 0] < 3 < sim.agents.positions[1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.agents.set_positions([(0, 0)]), r"shape \(2, 2\)"),
        (lambda sim: sim.agents.set_velocities([(0, np.nan)], [3]), "finite"),
        (lambda sim: sim.agents.set_positions([(0, 0)] * 2, sim.agents.ids > 3), "for a mask"),
        (lambda sim: sim.agents.set_goal(4, (0, 0)), "agent 4 does not exist"),
        (lambda sim: sim.agents.set_policy(3, 1), "no policy 1; use one of: 0"),
        (lambda sim: sim.agents.set_colour(3, (0, 0, 256)), "at most 255"),
        (lambda sim: sim.agents.add(walker((0, 0), radius=-1)), "radius=-1 must be more than 0"),
        (lambda sim: sim.add_obstacle([(0, 0), (1, 1)]), "3 or more points"),
        (lambda sim: sim.add_policy(load_policy("RVO")), "policy 0 already"),
        (lambda sim: sim.step(-1), "at least 0"),
        (lambda sim: sim.run(), "no end_time"),
    ],
)
def test_bad_calls_name_their_cause(sim, call, message):
    with pytest.raises(InputError, match=message):
        call(sim)


@pytest.mark.parametrize(
    ("kind", "field", "value", "message"),
    [
        (Kinematics, "vx", np.nan, "agent 7 has no finite position after step 1"),
        (Position, "x", np.inf, "agent 7 cannot make step 1"),
        (Kinematics, "max_speed", -1, "agent 7 cannot make step 1: .*max_speed -1"),
        (Policy, "id", 9, "agent 7 cannot make step 1: there is no policy 9"),
    ],
)
def test_nonsense_in_a_component_stops_the_run_and_names_the_agent(
    sim, kind, field, value, message
):
    with sim.entities():
        setattr(esper.component_for_entity(sim.agents.entity(7), kind), field, value)
    with pytest.raises(RunError, match=message):
        sim.step()


@pytest.mark.parametrize(("end_time", "steps"), [(0.3, 3), (0.31, 4), (0.7, 7), (0.01, 1)])
def test_the_number_of_steps_forgives_rounding(end_time, steps):
    with Simulation(scene(walker((0, 0)), end_time=end_time)) as sim:
        sim.run()
        assert sim.steps == steps


def test_closing_or_dropping_a_simulation_releases_its_esper_world():
    gc.collect()
    worlds = esper.list_worlds()
    closed, dropped = Simulation.from_file("circle"), Simulation.from_file("circle")
    dropped.step()
    closed.close()
    del dropped
    assert (esper.list_worlds(), esper.current_world) == (worlds, "default")
    with pytest.raises(RunError, match="closed"):
        closed.step()


@pytest.mark.parametrize("name", sorted(set(shipped_scenarios()) - {"toric-flow"}))
def test_everyone_arrives_in_the_shipped_scenarios(name):
    with Simulation.from_file(name) as sim:
        sim.run()
        assert sim.arrived == sim.agents.total > 20


def test_the_toric_flow_keeps_flowing():
    with Simulation.from_file("toric-flow") as sim:
        sim.run()
        assert (sim.agents.velocities[:, 0] * np.sign(sim.agents.goals[:, 0])).mean() > 1
