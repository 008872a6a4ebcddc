"""Having a component is one fact, in esper and in the columns, and the systems go by it."""

from dataclasses import dataclass, replace

import esper
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import (
    AgentSpec,
    Component,
    InputError,
    RunError,
    Scenario,
    Simulation,
    SimulationWarning,
    System,
    World,
    load_policy,
    load_scenario,
)
from ecs_umans.components import Contact, Goal, Heading, Identity, Kinematics, Policy, Position
from ecs_umans.inspection import Diagnosis, explain, trace
from ecs_umans.navigation import Journeys, Navigation, Place
from ecs_umans.processors import PedestrianTargetId


class Sick(Component):
    level: float = 0.5


class Immune(Component):
    """A tag."""


@dataclass
class Name:
    text: str = "plain"


KINDS = Sick, Immune, Name
CHANGES = st.tuples(
    st.sampled_from(
        ["spawn", "add", "remove", "add all", "remove all", "delete", "kill", "shuffle"]
    ),
    st.integers(0, 30),
    st.sampled_from(KINDS),
)


def change(world, model, what, number, kind):
    """The model has each entity's types, with the level of its Sick."""
    if what == "spawn" or not model:
        model |= {each: {} for each in world.spawn({Identity: {"id": np.arange(1 + number % 4)}})}
        return
    entity, some = sorted(model)[number % len(model)], sorted(model)[number % 2 :: 2]
    rows = [world.table.row_of(each) for each in some]
    match what:
        case "add":
            esper.add_component(entity, Sick(number) if kind is Sick else kind())
            model[entity][kind] = number
        case "remove":
            esper.try_remove_component(entity, kind)
            model[entity].pop(kind, None)
        case "add all" if kind is not Name:
            world.attach_to(rows, kind)
            for each in some:
                model[each].setdefault(kind, 0.5)
        case "remove all":
            world.detach_from(rows, kind)
            for each in some:
                model[each].pop(kind, None)
        case "delete" | "kill":
            esper.delete_entity(entity, immediate=what == "kill")
            world.apply_removals()
            del model[entity]
        case "shuffle":
            world.table.reorder(np.random.default_rng(number).permutation(len(world)))


@given(st.lists(CHANGES, max_size=25))
def test_esper_the_columns_and_queries_agree_with_a_plain_model(changes):
    model = {}
    with World() as world:
        for each in changes:
            change(world, model, *each)
            entities = world.table.entities
            for kind in KINDS:
                owners = sorted(entity for entity, kinds in model.items() if kind in kinds)
                assert sorted(entity for entity, _ in esper.get_component(kind)) == owners
                assert sorted(entities[world.has(kind)]) == owners
            wanted = [e for e in entities if Sick in model[e] and not {Immune, Name} & {*model[e]}]
            assert entities[world.query(Identity, Sick, without=[Immune, Name])].tolist() == wanted
            levels = [model[entity].get(Sick, 0.5) for entity in entities]
            assert world.columns(Sick)["level"].tolist() == levels


def pair(policy="ORCA", **scene):
    agents = [
        AgentSpec(position=(-4, 0), goal=(8, 0), velocity=(1, 0), remove_at_goal=True),
        AgentSpec(position=(0, 9), goal=(9, 9)),
    ]
    return Scenario(delta_time=0.1, policies=[load_policy(policy)], **{"agents": agents} | scene)


def take(sim, agent_id, kind):
    with sim.entities():
        return esper.remove_component(sim.agents.entity(agent_id), kind)


def test_a_removed_component_keeps_its_values_and_can_go_to_another():
    with Simulation(pair()) as sim:
        sim.world.attach(sim.agents.entity(0), Sick(5))
        sick = take(sim, 0, Sick)
        assert (sick.level, sim.agents.component(Sick)["level"].tolist()) == (5, [0.5, 0.5])
        sim.world.attach(sim.agents.entity(1), sick)
        sick.level += 1
        assert sim.agents.component(Sick)["level"].tolist() == [0.5, 6]


@pytest.mark.parametrize("kind", [Identity, Position, Kinematics, Heading, Contact])
def test_what_every_agent_needs_is_refused_by_name(kind):
    with Simulation(pair()) as sim:
        with pytest.raises(InputError, match=f"{kind.__name__} cannot be removed"):
            take(sim, 0, kind)
        with sim.entities():
            assert len(esper.get_component(kind)) == len(sim.world.query(kind)) == 2


def test_a_user_can_require_a_component_too():
    with Simulation(pair()) as sim:
        sim.world.require(Sick)
        with sim.fork() as twin:
            twin.agents.add(AgentSpec(position=(5, 5)))
            assert twin.world.has(Sick).tolist() == [True] * 3
            with pytest.raises(InputError, match="Sick cannot be removed"):
                take(twin, 2, Sick)


@pytest.mark.parametrize("navigation", [None, Navigation()])
def test_without_a_goal_an_agent_stands_until_it_gets_one(navigation):
    with Simulation(pair(navigation=navigation), processors=[PedestrianTargetId()]) as sim:
        sim.add_system(diagnosis := Diagnosis())
        sim.step(5)
        take(sim, 0, Goal)
        sim.agents.set_positions([(0, 0)], ids=[0])  # which is where a Goal's defaults point
        sim.step(100)
        assert np.isnan(sim.agents.goals[0]).all()
        assert sim.agents.velocities[0].tolist() == [0, 0]
        assert (sim.arrived, diagnosis.findings()) == (1, [])
        sim.agents.set_goal(0, (3, 0))
        sim.step(50)
        assert sim.agents.at_goal.all()


def test_a_system_can_steer_an_agent_that_has_no_goal():
    class East(System):
        before = "CostEvaluation"

        def process(self):
            self.world.columns(Heading)["preferred_vx"][self.world.query(without=Goal)] = 1.5

    with Simulation(replace(pair(navigation=Navigation()), delta_time=0.5)) as sim:
        sim.add_system(East())
        take(sim, 0, Goal)
        sim.step(10)
        assert sim.agents.positions[0] == pytest.approx([3.5, 0])  # with no halt at (0, 0)


def test_a_journey_ends_with_its_goal_and_another_can_begin():
    navigation = Navigation(places=[Place(id="far", point="9,0")])
    agents = [AgentSpec(position=(0, 0), journey="far", remove_at_goal=True)]
    with Simulation(pair(navigation=navigation, agents=agents)) as sim:
        sim.step(10)
        take(sim, 0, Goal)
        sim.step(100)
        assert sim.agents.positions[0, 0] < 2
        sim.world.resource(Journeys).send(0, "far")
        sim.step(100)
        assert sim.world.resource(Journeys).reached == {"far": 1}


@pytest.mark.parametrize("policy", ["ORCA", "SocialForces", "RVO", "pedestrian"])
def test_without_a_policy_an_agent_keeps_its_velocity(policy):
    with Simulation(pair(policy, obstacles=[[(0, 0.4), (1, 0.4), (1, 2)]])) as sim:
        sim.step(2)
        take(sim, 0, Policy)
        velocity = sim.agents.velocities[0]
        sim.step(40)
        assert sim.agents.velocities[0].tolist() == velocity.tolist()
        assert sim.agents.policies.tolist() == [-1, 0]
        with pytest.raises(InputError, match="agent 0 has no Policy"):
            explain(sim, 0)
        sim.agents.set_policy(0, 0)
        sim.step(100)
        assert sim.agents.ids.tolist() == [1]


def test_clearing_espers_database_empties_the_world():
    with Simulation.from_file("circle") as sim:
        with sim.entities():
            esper.clear_database()
        assert len(sim.agents) == 0
        newcomer = sim.agents.add(AgentSpec(position=(0, 0), goal=(1, 0)))
        sim.step(20)
        assert (sim.agents.ids.tolist(), sim.arrived) == ([newcomer], 1)
        with pytest.raises(InputError, match="has been removed"):
            sim.agents.entity(0)


def test_an_agent_deleted_at_once_in_a_step_is_announced_and_gone_at_its_end():
    class Vanish(System):
        phase = "spawn"

        def process(self):
            for entity, _ in esper.get_component(Sick):
                esper.delete_entity(entity, immediate=True)

    with Simulation(pair(navigation=Navigation())) as sim:
        sim.add_system(Vanish())
        sim.add_system(Diagnosis())
        sim.on("removal", (gone := []).append)
        sim.world.attach(sim.agents.entity(0), Sick())
        sim.step()
        assert (gone, sim.agents.ids.tolist()) == ([0], [1])


def test_a_class_for_an_instance_is_refused_and_leaves_no_trace():
    with Simulation(pair()) as sim, sim.entities():
        with pytest.raises(InputError, match=r"add an instance, Sick\(\)"):
            esper.add_component(sim.agents.entity(1), Sick)
        with pytest.raises(InputError, match=r"add an instance, Name\(\)"):
            esper.create_entity(Sick(), Name)
        assert esper.get_component(Sick) == esper.get_component(type(Sick)) == []


def test_the_refusal_names_a_system_and_its_line():
    class Careless(System):
        def process(self):
            self.world.detach_from([0], Kinematics)

    with Simulation(pair()) as sim:
        sim.add_system(Careless())
        with pytest.raises(RunError, match=r"Careless failed.*test_presence.py.*Kinematics cannot"):
            sim.step()


def test_other_entities_have_no_row_and_one_that_looks_like_an_agent_gets_a_warning():
    with Simulation(pair()) as sim, sim.entities():
        sign = esper.create_entity(Position(1, 2), Sick(3))
        assert (len(sim.agents), len(sim.world.query(Sick))) == (2, 0)
        assert esper.remove_component(sign, Position).y == 2
        with pytest.warns(SimulationWarning, match="is no agent"):
            esper.create_entity(Position(), Goal(), Policy(), Kinematics())


@pytest.mark.parametrize("rows", [[2], [-1], [0.0], [True]])
def test_what_are_no_rows_is_refused(rows):
    with Simulation(pair()) as sim, pytest.raises(InputError, match="rows must be"):
        sim.world.attach_to(rows, Sick)


def test_every_column_that_a_built_in_system_fills_belongs_to_an_owner():
    with Simulation(load_scenario("office")) as sim:
        sim.add_system(Diagnosis())
        sim.step(400)
        for kind, store in sim.world.table.stores.items():
            strays = store.columns[~sim.world.has(kind)]
            for field, default in kind.defaults.items():
                np.testing.assert_array_equal(strays[field], default)
            with sim.entities():
                assert len(esper.get_component(kind)) == sim.world.has(kind).sum()


def test_trace_shows_components_that_come_and_go():
    class Cure(System):
        def process(self):
            self.world.attach_to(rows := self.world.query(Sick), Immune)
            self.world.detach_from(rows, Sick)

    with Simulation(pair(navigation=Navigation())) as sim:
        sim.add_system(Cure())
        sim.world.attach(sim.agents.entity(0), Sick(2))
        sim.agents.set_positions([(-4, 0.3)], ids=[1])
        changes = dict(trace(sim, 0))
    assert changes["Cure"] == {"Immune": (None, True), "Sick.level": (2, None)}
    assert changes["Routing"]["Route.aim_x"] == (None, 8)
    assert changes["ContactForces"]["Contact.overlap"] == (0, pytest.approx(0.18))


def test_a_steady_step_asks_esper_for_no_agents(monkeypatch):
    class Paint(System):
        def process(self):
            sim.agents.set_colour(sim.steps, (1, 2, 3))

    def forbidden(*kinds):
        raise AssertionError("a scan")

    with Simulation.from_file("circle") as sim:
        sim.add_system(Paint())
        for name in "get_entities", "components_for_entity", "_get_component", "_get_components":
            monkeypatch.setattr(esper, name, forbidden)
        sim.step(5)
        assert sim.agents.colours[1:6].tolist() == [[1, 2, 3]] * 5
