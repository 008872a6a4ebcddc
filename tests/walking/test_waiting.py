"""Waiting in a place, staying there, and getting to it."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import InputError, Simulation
from ecs_umans.navigation import Door, Go, Journey, Journeys, Navigation, Place
from ecs_umans.validation.layouts import crowd

from support import floor_of, paths_of, scene, walker

LOUNGE, EXIT = Place(id="lounge", area=(9, 4, 12, 7)), Place(id="exit", area=(19, 0, 20, 10))


def hall(people, wait=30, journey="visit", policy="pedestrian", **traits):
    visit = Journey(id="visit", legs=[Go(to="lounge", wait=wait), Go(to="exit")])
    return scene(
        policy=policy,
        end_time=200,
        obstacles=floor_of((0, 0, 20, 10)),
        navigation=Navigation(places=[LOUNGE, EXIT], journeys=[visit]),
        sources=[crowd(people, (0, 0, 4, 10), journey, **traits)],
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("people", "by"), [(12, 15), (30, 22)])
def test_those_who_wait_spread_over_the_place_and_let_the_rest_in(people, by, seed):
    with Simulation(hall(people), seed=seed) as sim:
        sim.run(until=by)
        assert sim.world.resource(Journeys).reached["lounge"] == people
        sim.run(until=30)
        spots = sim.agents.positions
        assert spots.mean(axis=0) == pytest.approx((10.5, 5.5), abs=0.4)
        assert min(itertools.starmap(math.dist, itertools.combinations(spots, 2))) > 0.25
        still_looking = (abs(sim.agents.velocities).max(axis=1) > 0.05).sum()
        assert still_looking <= (0 if people == 12 else 3)
        sim.run(until=by + 40)
        assert len(sim.agents) == 0


@pytest.mark.parametrize("policy", ["pedestrian", "ORCA"])
def test_all_who_stay_in_a_place_arrive(policy):
    with Simulation(hall(20, journey="lounge", policy=policy, remove_at_goal=False)) as sim:
        sim.run(until=40)
        assert (sim.arrived, len(sim.agents)) == (20, 20)


def test_each_wait_is_drawn_from_its_distribution():
    times = [
        paths_of(hall(1, wait), seed).last_time
        for wait in (1, "uniform(20, 60)")
        for seed in range(6)
    ]
    waits = np.subtract(times[6:], times[:6])
    assert 17 < waits.min() < waits.max() - 10 < 52


@pytest.mark.parametrize("wait", [-1, "normal(5, 3)"])
def test_a_wait_cannot_be_negative(wait):
    with pytest.raises(InputError, match="must be at least 0"):
        Go(to="lounge", wait=wait)


def test_a_point_behind_a_wall_is_reached_by_the_way_round():
    scenario = scene(
        walker((1, 1.75), journey="desk", radius=0.2, remove_at_goal=True),
        policy="pedestrian",
        end_time=40,
        obstacles=floor_of((0, 0, 10, 1.95), (0, 2.05, 10, 4), (9, 0, 10, 4)),
        navigation=Navigation(places=[Place(id="desk", point=(2, 2.15))]),
    )
    assert 10 < paths_of(scenario).last_time < 13


def two_exits(gate):
    places = [Place(id="east", area=(23, 4, 24, 5)), Place(id="west", area=(-4, 4, -3, 5))]
    leave = Journey(id="leave", legs=[Go(to="east west", shares="1 1")])
    return scene(
        policy="pedestrian",
        end_time=70,
        obstacles=floor_of((0, 0, 20, 10), (-4, 4, 24, 5)),
        navigation=Navigation(places=places, doors=[gate], journeys=[leave]),
        sources=[crowd(30, (12, 0, 19, 10), "leave")],
    )


GATE = Door(id="gate", line=(20, 4, 20, 5), open=False)


@pytest.mark.parametrize(
    ("gate", "east"),
    [(GATE, 0), (replace(GATE, open_at=[20]), 15), (replace(GATE, open=True, close_at=[0.3]), 0)],
)
def test_shares_leave_out_an_exit_that_stays_shut(gate, east):
    with Simulation(two_exits(gate)) as sim:
        sim.run()
        assert sim.world.resource(Journeys).reached == {"east": east, "west": 30 - east}


def test_a_checkpoint_keeps_who_is_settling_where(tmp_path):
    with Simulation(hall(30), seed=1) as sim:
        sim.run(until=8)
        assert 0 < sim.world.resource(Journeys).reached["lounge"] < 30
        sim.save(tmp_path / "saved.zip")
        sim.run(until=25)
        with Simulation.load(tmp_path / "saved.zip") as resumed:
            resumed.run(until=25)
            assert (resumed.agents.positions == sim.agents.positions).all()
