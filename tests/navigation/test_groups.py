"""People who walk together."""

from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import (
    AgentSpec,
    Component,
    InputError,
    Simulation,
    SimulationWarning,
    load_policy,
    load_scenario,
    system,
)
from ecs_umans.components import Group, Layer
from ecs_umans.components.route import Route
from ecs_umans.navigation import Door, Go, Journey, Place
from ecs_umans.validation.groups import five_behind_ten, judge_spread
from ecs_umans.validation.layouts import crowd, opening, scene
from ecs_umans.validation.paths import Trial, steady_flow

from support import paths_of, saved

MIXED = "0 0.4 0.3 0.3"
STOREYS = """<Simulation delta_time="0.1" end_time="200"><World>
  <Floor id="ground" elevation="0"><FloorPlan wkt="POLYGON ((0 0,20 0,20 10,0 10,0 0))"/></Floor>
  <Floor id="first" elevation="3.2"><FloorPlan wkt="POLYGON ((0 0,20 0,20 10,0 10,0 0))"/></Floor>
  <Stair id="south" from="ground" to="first" bottom="11,1,11,2.2" top="5,1,5,2.2"/>
  <Stair id="north" from="ground" to="first" bottom="11,7,11,8.2" top="5,7,5,8.2"/></World>
  <Policies file="pedestrian"/><Navigation><Place id="out" area="19,4,20,6"/></Navigation>
  <Sources><Source floor="first" area="0,0,20,10" count="70" journey="out" population="laboratory"/>
</Sources></Simulation>"""


def field(*sources, **changes):
    return replace(scene([(0, 0, 12, 40)], {"north": (0, 39, 12, 40)}, *sources), **changes)


def member(x, y, speed=1.3, group=1):
    walks = {"journey": "north", "radius": 0.2, "remove_at_goal": True}
    return AgentSpec(position=(x, y), preferred_speed=speed, group=group, **walks)


def groups_in(sim):
    numbers = sim.agents.component(Group)["number"]
    return [numbers == each for each in np.unique(numbers[numbers != 0])]


@pytest.mark.parametrize(("group", "passes"), [(1, True), (None, False)])
def test_iso_14_passes_only_with_grouping(group, passes):
    trial = Trial(load_policy("pedestrian"), range(1))
    assert judge_spread(trial, five_behind_ten(group)).passed is passes


def test_a_source_makes_its_count_in_groups_of_the_given_shares():
    source = crowd(600, (0, 0, 100, 100), group_sizes="0.5 0.2 0.3", reaction_time="uniform(0, 4)")
    with Simulation(scene([(0, 0, 100, 200)], {"north": (0, 199, 100, 200)}, source)) as sim:
        sim.step(20)
        sizes = np.bincount([each.sum() for each in groups_in(sim)])
        is_walking = np.hypot(*sim.agents.velocities.T) > 0.05
        assert len(sim.world) == 600
        assert 0.3 < is_walking.mean() < 0.7
        for members in groups_in(sim):
            assert np.ptp(sim.agents.positions[members], axis=0).max() < 2.5
            assert len(set(sim.agents.component(Route)["is_waiting"][members])) == 1
    sizes[1] = 600 - sizes @ np.arange(4)
    assert sizes[1:] / sizes.sum() == pytest.approx([0.5, 0.2, 0.3], abs=0.07)


@pytest.mark.parametrize("arrivals", ["even", "poisson"])
def test_the_rate_counts_people(arrivals):
    source = crowd(None, (0, 0, 12, 30), rate=40, group_sizes=MIXED, arrivals=arrivals)
    with Simulation(field(source), threads=1) as sim:
        sim.step(50)
        assert sim.agents.total == pytest.approx(200, abs=50 if arrivals == "poisson" else 8)


def test_they_walk_abreast_at_the_pace_of_the_slowest():
    points = paths_of(field(agents=[member(6, 1, 0.9), member(6, 3), member(6.1, 5, 1.6)])).points
    assert (points[300, :, 1] - points[200, :, 1]) / 10 == pytest.approx(0.9, abs=0.05)
    assert np.ptp(points[300, :, 1]) < 0.3
    assert np.diff(np.sort(points[300, :, 0])) == pytest.approx(0.7, abs=0.2)


def test_they_wait_for_one_who_is_late_but_not_for_ever():
    def first_one_after(seconds, **opens):
        shut_in = field(agents=[member(6, 10), member(6, 2)], end_time=seconds)
        door = Door(id="d", line=(0, 5, 12, 5), open=False, **opens)
        with Simulation(
            replace(shut_in, navigation=replace(shut_in.navigation, doors=[door]))
        ) as sim:
            sim.step(10 * seconds)
            return sim.agents.positions[:, 1]

    assert first_one_after(30)[0] < 10.5
    assert np.ptp(first_one_after(45, open_at="30")) < 1
    assert first_one_after(70)[0] > 20


@pytest.mark.parametrize("choice", [{}, {"choose": "queue"}, {"shares": "1 1"}])
def test_a_group_makes_one_choice(choice):
    scenario, people = field(), crowd(60, (4, 0, 8, 20), "j", group_sizes=MIXED)
    places = [Place(id="a", area=(0, 25, 1, 26)), Place(id="b", area=(11, 25, 12, 26))]
    journeys = [Journey(id="j", legs=[Go(to="a b", **choice)])]
    navigation = replace(scenario.navigation, places=places, journeys=journeys)
    with Simulation(replace(scenario, navigation=navigation, sources=[people]), threads=1) as sim:
        for _ in range(8):
            sim.step(5)
            chosen = sim.agents.component(Route)["place"]
            assert all(len(set(chosen[members]) - {-1}) <= 1 for members in groups_in(sim))
            assert {0, 1} <= set(chosen)


@pytest.mark.parametrize("width", [0.8, 1.0])
def test_groups_do_not_lock_a_door(width):
    def flow(seed, sizes):
        people = crowd(60, (-4, -6, 4, 0), group_sizes=sizes)
        paths = paths_of(opening(width, 0.2, (8, 6), people), seed)
        assert paths.everyone_left
        return steady_flow(paths.crossing_times(1, 0.0))

    assert min(flow(seed, MIXED) for seed in range(3)) > 0.8 * flow(0, "")


def test_groups_keep_to_one_stair_and_do_not_lock_it(tmp_path):
    (file := tmp_path / "storeys.xml").write_text(STOREYS)
    alone = load_scenario(file)
    together = replace(alone, sources=[replace(alone.sources[0], group_sizes=MIXED)])
    longest = 1.4 * paths_of(alone).last_time
    for seed in range(2):
        taken = set()
        with Simulation(together, seed=seed, threads=1) as sim:
            while sim.arrived < 70:
                sim.step(10)
                assert sim.time < longest
                numbers, layers = (sim.agents.component(kind)["number"] for kind in (Group, Layer))
                taken |= {
                    (n, layer) for n, layer in zip(numbers, layers, strict=True) if n and layer > 1
                }
        assert len(taken) <= 1 + len({number for number, _ in taken})


def test_a_users_own_class_named_group_lives_beside_ours():
    own = type(Component)(
        "Group", (Component,), {"__annotations__": {"number": int}, "__module__": __name__}
    )

    class Friends(Component):
        count: int = 0

    @system(reads=[Group], writes=[Friends], radius=5.0)
    def Count(agent, nearby):
        agent.friends.count = 0
        for other in nearby.agents:
            agent.friends.count += other.group.number == agent.group.number

    agents = [member(4, 1), member(5, 1), member(6, 1, group=2)]
    agents = [replace(each, components=[own(number=7)]) for each in agents]
    with Simulation(field(agents=agents)) as sim:
        sim.add_system(Count())
        sim.step()
        assert sim.agents.component(Friends)["count"].tolist() == [1, 1, 0]
        assert sim.agents.component(own)["number"].tolist() == [7, 7, 7]


def test_an_agents_group_is_saved(tmp_path):
    scenario = field(agents=[member(4, 1, group=3), member(5, 1, group=None)])
    assert [each.group for each in load_scenario(saved(scenario, tmp_path)).agents] == [3, None]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="add up to 1"):
        crowd(5, (0, 0, 4, 4), group_sizes="2 3")
    with pytest.raises(InputError, match="from 1"):
        member(0, 0, group=0)
    with pytest.raises(InputError, match="groups need a <Navigation>"):
        field(crowd(5, (0, 0, 4, 4), None, goal=(1, 9), group_sizes=MIXED), navigation=None)
    with (
        Simulation(field(agents=[member(1, 1, group=None)])) as sim,
        pytest.warns(SimulationWarning, match="Grouping"),
    ):
        sim.agents.add(member(4, 1))
