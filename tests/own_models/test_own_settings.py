"""Components in cost functions, and settings that differ from agent to agent."""

from dataclasses import replace

import esper
import numpy as np
import pytest
from scipy import stats

from ecs_umans import (
    Component,
    FileError,
    InputError,
    PolicySpec,
    RunError,
    Simulation,
    SimulationWarning,
    ToricWorld,
    load_policy,
    load_scenario,
    save_scenario,
    with_settings,
)
from ecs_umans.costs import CostFunction, GoalReachingForce, TimeGap, attribute, cost, force
from ecs_umans.inspection import explain
from ecs_umans.navigation import Source

from support import box, random_crowd, scene, tracks, walker


class Group(Component):
    number: int = 0


class Temper(Component):
    value: float = 1.0
    other: float = 1.0
    is_wary: bool = True


@force(reads=[Group], range=3)
def Cohesion(agent, nearby):
    x = y = 0.0
    for other in nearby.agents:
        if agent.has_group and other.has_group and other.group.number == agent.group.number:
            x, y = x + other.dx, y + 0.01 * (other.id - agent.id)
    return x, y


def policy(*functions, method="gradient"):
    return PolicySpec(id=0, optimisation_method=method, cost_functions=functions)


FRIENDS = (
    walker((4.5, 0), (4.5, 99), id=5, components=[Group(number=0)]),
    walker((-4.5, 0), (0, 99), id=12, components=[Group(number=0)]),  # across the seam
    walker((3.5, 0), (0, 99), id=3, components=[Group(number=1)]),
    walker((4.5, 1), (0, 99), id=4),
)


@pytest.mark.parametrize("uncompiled", [False, True])
def test_a_cost_function_tells_a_friend_from_a_stranger_and_explain_says_so(uncompiled):
    scenario = scene(*FRIENDS, policy=policy(Cohesion()), world=ToricWorld(width=10, height=10))
    with Simulation(scenario, uncompiled=uncompiled) as sim:
        why = explain(sim, 5)
        expected = [[0, 0], [0, 0], [0.1, 0.007], [-0.1, -0.007]]
        np.testing.assert_allclose(sim.agents.velocities, expected, atol=1e-7)
    assert why.shares[0].acceleration == pytest.approx((1, 0.07))
    assert [each.agent_id for each in why.influences if each.without > 1e-9] == [12]


def test_so_do_a_sampled_cost_and_a_class():
    @cost(reads=Group)
    def Follow(agent, nearby, candidate):
        friends = 0
        for other in nearby.agents:
            friends += agent.has_group & (other.group.number == agent.group.number)
        return abs(candidate.speed - 0.18 * friends)

    class Pull(CostFunction):
        reads = (Group,)

        def force(self, agent, nearby):
            return 1.0 * agent.group.number, 1.0 * nearby.agents[0].group.number

    pair = [walker((x, 0), (0, 99), components=[Group(number=2)]) for x in (0, 1)]
    with Simulation(scene(*pair, policy=policy(Follow(), method="global"))) as sim:
        sim.step()
        np.testing.assert_allclose(np.hypot(*sim.agents.velocities.T), 0.18, atol=1e-6)
    with Simulation(scene(*pair, policy=policy(Pull()))) as sim:
        sim.step()
        np.testing.assert_allclose(sim.agents.velocities, 0.2)


def test_a_cost_function_changes_no_component():
    @force(reads=[Group])
    def Meddle(agent, nearby):
        agent.group.number = 3
        return 0.0, 0.0

    with pytest.raises(FileError, match="a cost function cannot change number"):
        tracks(scene(*FRIENDS, policy=policy(Meddle())), 1)


@pytest.mark.parametrize(
    ("name", "path", "values"),
    [
        ("TimeGap", "TimeGap.timeGap", (0.3, 1.5)),
        ("ORCA", "ORCA.timeHorizon", (0.5, 5)),
        ("SocialForces", "SocialForcesAvoidance.coeff", (0.2, 3)),
        ("SocialForces", "SocialForcesAvoidance.range", (0.6, 9)),
        ("SocialForces", "SocialForcesAvoidance.obstacles", (True, False)),
        ("RVO", "RVO.coeff", (1, 0)),
    ],
)
def test_a_bound_setting_equals_a_policy_for_each_value(name, path, values):
    field = "is_wary" if isinstance(values[0], bool) else "value"
    crowd = [replace(each, remove_at_goal=False) for each in random_crowd(5, 20, 5)]
    crowd = [
        replace(each, policy=k % 2, components=[Temper(**{field: values[k % 2]})])
        for k, each in enumerate(crowd)
    ]
    base = scene(walker((0, 0)), policy=name, obstacles=[box(2.7, -4, 4, 4)])
    base = replace(base, agents=crowd, policies=[load_policy(name, id=k) for k in (0, 1)])
    two = with_settings(base, {f"policy.{k}.{path}": value for k, value in enumerate(values)})
    bound = with_settings(base, {f"policy.{path}": f"Temper.{field}"})
    one = with_settings(base, {f"policy.{path}": values[0]})
    np.testing.assert_allclose(tracks(bound, 3), tracks(two, 3), atol=1e-5)
    assert abs(tracks(one, 3) - tracks(two, 3)).max() > 1e-3


def test_explain_shows_the_agents_own_value():
    alone = walker((0, 0), (9, 0), components=[Temper(value=0.75)])
    with Simulation(scene(alone, policy=policy(TimeGap(time_gap=Temper.value)))) as sim:
        assert explain(sim, 0).shares[0].name == "TimeGap (timeGap=0.75)"


def test_a_value_past_its_limit_names_the_agent():
    crowd = walker((0, 0), (9, 0)), walker((0, 2), (9, 2), id=7, components=[Temper(value=-1)])
    with pytest.raises(RunError, match=r"timeGap='Temper.value' is -1 for agent 7.*more than 0"):
        tracks(scene(*crowd, policy=policy(TimeGap(time_gap=Temper.value))), 1)
    with pytest.warns(SimulationWarning, match="is the default, 1, for everyone"):
        tracks(scene(crowd[0], policy=policy(TimeGap(time_gap=Temper.value))), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Tempre.value", "did you mean 'Temper'"),
        ("Temper.valeu", "did you mean 'value'"),
        ("Temper.is_wary", "needs a field of the type float"),
        ("Temper", "is not a number"),
    ],
)
def test_a_wrong_binding_has_its_line(tmp_path, text, message):
    (tmp_path / "s.xml").write_text(
        '<Simulation delta_time="0.1"><Policies><Policy id="0" OptimizationMethod="gradient">\n'
        f'<costfunction name="TimeGap" timeGap="{text}"/></Policy></Policies></Simulation>'
    )
    with pytest.raises(FileError, match=f"s.xml:2: .*{message}"):
        load_scenario(tmp_path / "s.xml")


def with_source(**fields):
    source = Source(area="0,0,60,60", count=1000, goal="99,0", components=[Temper(**fields)])
    return scene(policy=policy(GoalReachingForce(coeff=Temper.value)), sources=[source])


def drawn(scenario, seed=0):
    with Simulation(scenario, seed=seed) as sim:
        sim.step()
        return sim.agents.component(Temper)


def test_a_source_draws_fields_from_the_seed(tmp_path):
    scenario = with_source(value="normal(0.6, 0.1)", other="uniform(1, 3)")
    save_scenario(scenario, tmp_path / "s.xml")
    assert load_scenario(tmp_path / "s.xml") == scenario
    values = drawn(scenario)
    assert stats.kstest(values["value"], stats.truncnorm(-3, 3, 0.6, 0.1).cdf).pvalue > 0.01
    assert stats.kstest(values["other"], stats.uniform(1, 2).cdf).pvalue > 0.01
    assert abs(np.corrcoef(values["value"], values["other"])[0, 1]) < 0.1
    assert (drawn(with_source(value="normal(0.6, 0.1)"))["value"] == values["value"]).all()
    assert (drawn(scenario, seed=1)["value"] != values["value"]).all()
    shifted = drawn(with_settings(scenario, {"source.Temper.value.mean": 1.6}))
    np.testing.assert_allclose(shifted["value"], values["value"] + 1)


def test_drawing_goes_on_from_a_checkpoint(tmp_path):
    scenario = with_settings(with_source(value="uniform(1, 2)"), {"source.rate": 10})
    with Simulation(scenario) as sim:
        sim.step(5)
        sim.save(tmp_path / "c.zip")
        with Simulation.load(tmp_path / "c.zip") as twin:
            sim.step(5)
            twin.step(5)
            assert (twin.agents.component(Temper) == sim.agents.component(Temper)).all()
            assert (twin.agents.positions == sim.agents.positions).all()


def test_a_distribution_is_refused_where_nothing_draws_it():
    with pytest.raises(InputError, match="only a float can be drawn"):
        Group(number="uniform(0, 3)")
    with Simulation(scene(walker((0, 0)))) as sim:
        with pytest.raises(InputError, match="drawn only as an agent appears"):
            sim.world.attach(sim.agents.entity(0), Temper(value="uniform(0, 1)"))
        assert not sim.world.has(Temper).any()
        with sim.entities():
            assert esper.get_component(Temper) == []


def test_a_whole_default_does_not_round_another_policys_setting():
    @force(range=2)
    def Count(agent, nearby, each: float = attribute(1)):
        return each * len(nearby.agents), 0.0

    policies = [policy(Count()), replace(policy(Count(range=2.9, each=0.5)), id=1)]
    crowd = walker((0, 0), (0, 9)), walker((2.5, 0), (0, 9), policy=1)
    with Simulation(replace(scene(), agents=crowd, policies=policies)) as sim:
        sim.step()
        assert sim.agents.velocities[:, 0] == pytest.approx([0, 0.05])


def test_an_inherited_field_is_bound_to_the_subclass():
    class Mild(Temper):
        """The same fields, in columns of its own."""

    assert TimeGap(time_gap=Mild.value).time_gap == "Mild.value"
