"""Many simulations, and long ones. Memory is counted in Python's and numpy's own allocations."""

import gc
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import esper
import numpy as np
from hypothesis import settings

from ecs_umans import Simulation, ToricWorld

from support import box, each_policy, random_crowd, scene, walker


def is_tried_in_full(policy):
    """The others get a shorter trial, unless you pass --hypothesis-profile=long."""
    return policy in ("ORCA", "pedestrian") or settings().max_examples >= 1000


def live_objects():
    gc.collect()
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    return sys.getallocatedblocks()


def bytes_kept_by(action):
    tracemalloc.start()
    action()
    gc.collect()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return kept


@each_policy
def test_1000_simulations_leave_nothing_behind(policy):
    scenario = scene(*random_crowd(1, 20, side=6), policy=policy, obstacles=[box(4, 4, 5, 5)])

    def make_and_drop(count):
        for index in range(count):
            sim = Simulation(scenario, seed=index)
            sim.step()
            if index % 2:
                sim.close()

    make_and_drop(50)
    objects, worlds, threads = live_objects(), esper.list_worlds(), threading.active_count()
    make_and_drop(count := 850 if is_tried_in_full(policy) else 150)
    # One of Python's own tables may happen to grow in one round; a leak shows in both.
    assert min(bytes_kept_by(lambda: make_and_drop(50)) for _ in range(2)) < 100_000
    assert live_objects() - objects < count + 100  # less than one for each
    assert (esper.list_worlds(), threading.active_count()) == (worlds, threads)


def scenarios_of(policy):
    return [scene(*random_crowd(seed, 30, side=6), policy=policy) for seed in range(4)]


def stepped(*simulations):
    for _ in range(100):
        for sim in simulations:
            sim.step()
    return [sim.agents.positions.tobytes() for sim in simulations]


@each_policy
def test_simulations_in_turn_or_in_threads_do_not_disturb_each_other(policy):
    def alone(scenario):
        return stepped(Simulation(scenario))[0]

    scenarios = scenarios_of(policy)
    expected = list(map(alone, scenarios))
    assert stepped(*map(Simulation, scenarios)) == expected
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(alone, scenarios)) == expected


@each_policy
def test_100000_steps_of_a_dense_toric_crowd(policy):
    starts = np.random.default_rng(0).uniform(-1, 1, (12, 2))  # three to a square metre
    agents = [walker(start, (1e9 * (-1) ** i, 0)) for i, start in enumerate(starts)]
    with Simulation(scene(*agents, policy=policy, world=ToricWorld(width=2, height=2))) as sim:
        sim.step(1000)
        objects = live_objects()
        sim.step(98_000 if is_tried_in_full(policy) else 8_000)
        assert bytes_kept_by(lambda: sim.step(1000)) < 20_000
        assert live_objects() - objects < 500
        assert (abs(sim.agents.positions) <= 1).all()
        assert np.isfinite(sim.agents.velocities).all()
