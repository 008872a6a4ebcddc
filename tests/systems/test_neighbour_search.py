import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_umans import InfiniteWorld, Scenario, Simulation, ToricWorld, load_policy
from ecs_umans.components import Identity, Neighbourhood

from support import POLICIES, Probe, random_crowd, scene, walker

worlds = st.one_of(
    st.just(InfiniteWorld()),
    st.builds(ToricWorld, width=st.floats(2, 30), height=st.floats(2, 30)),
)


def found(scenario):
    """The ids of each agent's neighbours, once for each image."""

    def lists(world):
        ids, neighbourhood = world.columns(Identity)["id"], world.resource(Neighbourhood)
        return {ids[row]: sorted(ids[neighbourhood.neighbour_rows(row)]) for row in range(len(ids))}

    with Simulation(scenario) as sim:
        sim.add_system(probe := Probe(lists))
        sim.step()
    return probe.seen[0]


def brute_force(scenario):
    ids = np.array([agent.id for agent in scenario.agents])
    positions = np.array([agent.position for agent in scenario.agents])
    ranges = {policy.id: policy.range for policy in scenario.policies}
    extent = np.ptp(positions, axis=0) + max(ranges.values())
    shifts = [
        period * np.arange(-math.ceil(size / period), math.ceil(size / period) + 1)
        if period
        else [0]
        for period, size in zip(scenario.world.torus, extent, strict=True)
    ]
    shifts = np.array(list(itertools.product(*shifts)))
    lists = {}
    for agent in scenario.agents:
        offsets = (positions - agent.position)[:, None] + shifts
        images = ((offsets**2).sum(axis=2) <= ranges[agent.policy] ** 2).sum(axis=1)
        lists[agent.id] = sorted(np.repeat(ids, images * (ids != agent.id)))
    return lists


def with_range(policy, reach):
    return replace(policy, cost_functions=[replace(f, range=reach) for f in policy.cost_functions])


@pytest.mark.parametrize("policy", POLICIES)
@settings(max_examples=20)
@given(seed=st.integers(0, 999), count=st.integers(1, 80), side=st.floats(1, 40), world=worlds)
def test_equals_brute_force(policy, seed, count, side, world):
    scenario = scene(*random_crowd(seed, count, side), policy=policy, world=world)
    assert found(scenario) == brute_force(scenario)


@given(
    seed=st.integers(0, 999),
    ranges=st.lists(st.floats(0, 12), min_size=1, max_size=3),
    camps=st.lists(st.tuples(st.floats(-1e7, 1e7), st.floats(-1e7, 1e7)), min_size=1, max_size=9),
)
def test_equals_brute_force_for_scattered_camps_with_several_ranges(seed, ranges, camps):
    agents = [
        replace(
            agent, position=np.add(agent.position, camps[i % len(camps)]), policy=i % len(ranges)
        )
        for i, agent in enumerate(random_crowd(seed, 300, side=15))
    ]
    policies = [with_range(load_policy("ORCA", id=i), reach) for i, reach in enumerate(ranges)]
    scenario = Scenario(delta_time=0.1, agents=agents, policies=policies)
    assert found(scenario) == brute_force(scenario)


def test_the_range_is_inclusive_on_a_lattice():
    scenario = scene(*(walker(point) for point in itertools.product(range(-7, 8), repeat=2)))
    lists = found(scenario)
    assert lists == brute_force(scenario)
    assert max(map(len, lists.values())) == 80  # Gauss's circle problem, less the centre
