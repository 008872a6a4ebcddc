"""The same scenario and seed give the same bits."""

import multiprocessing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_umans import InfiniteWorld, Simulation, ToricWorld
from ecs_umans.compiled import workers

from support import box, each_policy, random_crowd, scene

worlds = st.sampled_from([InfiniteWorld(), ToricWorld(width=9, height=14)])
OBSTACLES = [box(-1, -1, 1, 1), [(2, 3), (4, -3), (4, -3)]]


def state_after(scenario, steps, **options):
    with Simulation(scenario, **options) as sim:
        sim.step(steps)
        agents = sim.agents
        return [
            array.tobytes()
            for array in (agents.ids, agents.positions, agents.velocities, agents.views)
        ]


@pytest.mark.filterwarnings("ignore:the default radius", "ignore:.*starts inside an obstacle")
@each_policy
@settings(max_examples=8)
@given(seed=st.integers(0, 999), count=st.integers(2, 150), world=worlds)
def test_neither_threads_nor_the_order_in_the_file_matter(policy, seed, count, world, monkeypatch):
    with monkeypatch.context() as patch:
        # Split even a small crowd, for every kernel.
        for name, value in ("_FEWEST_ITEMS", 1), ("_WORTH_SHARING", 0), ("_SHORTEST_BLOCK", 1e-12):
            patch.setattr(workers, name, value)
        crowd = random_crowd(seed, count, side=10)
        crowd = [replace(agent, start_time=agent.id % 3 * 0.4) for agent in crowd]
        scenario = scene(*crowd, policy=policy, world=world, obstacles=OBSTACLES)
        shuffled = replace(scenario, agents=np.random.default_rng(seed).permutation(crowd))
        expected = state_after(scenario, 25, threads=1, seed=seed)
        assert state_after(scenario, 25, threads=2, seed=seed) == expected
        assert state_after(shuffled, 25, threads=1, seed=seed) == expected


@pytest.mark.filterwarnings("ignore:the default radius", "ignore:.*starts inside an obstacle")
@each_policy
def test_threads_do_not_matter_in_a_large_crowd(policy):
    scenario = scene(*random_crowd(1, 5000, side=70), policy=policy, obstacles=OBSTACLES)
    assert state_after(scenario, 3, threads=1) == state_after(scenario, 3, threads=2)


@each_policy
def test_winding_does_not_matter(policy):
    scenario = scene(*random_crowd(2, 30, side=9), policy=policy, obstacles=OBSTACLES)
    clockwise = replace(scenario, obstacles=[polygon[::-1] for polygon in OBSTACLES])
    assert state_after(scenario, 40) == state_after(clockwise, 40)


def test_the_seed_matters_to_random_sampling():
    scenario = scene(*random_crowd(1, 10, side=9), policy="RVO")
    assert state_after(scenario, 5, seed=1) != state_after(scenario, 5, seed=2)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_go_on():
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    with Simulation(scene(*random_crowd(1, 3000, side=60)), threads=2) as sim:

        def next_checksum():
            sim.step()
            return sim.agents.positions.sum()

        sim.step()
        context.Process(target=lambda: answers.put(next_checksum()), daemon=True).start()
        assert answers.get(timeout=60) == next_checksum()
