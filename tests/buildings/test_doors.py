"""The choice among doors, one-way doors, and who goes first."""

from dataclasses import replace

import numpy as np
import pytest
from towers import history

from ecs_umans import InputError, Simulation, SimulationWarning, load_scenario
from ecs_umans.navigation import Door, Navigation, Place, Source

from support import SHARED, floor_of, needs_shared, scene, walker

ROOMS = floor_of((0, -8, 14, 0), (0, 0.2, 14, 8), (1, 0, 2, 0.2), (8, 0, 9, 0.2))
WEST, EAST = Door(id="west", line=(1, 0.1, 2, 0.1)), Door(id="east", line=(8, 0.1, 9, 0.1))
PLACES = [Place(id="north", area=(0, 7, 3, 8)), Place(id="south", area=(0, -8, 3, -7))]


def rooms(*doors, sources=(), agents=(), policy="pedestrian", **settings):
    navigation = Navigation(places=PLACES, doors=doors, **settings)
    return scene(
        *agents,
        policy=policy,
        obstacles=ROOMS,
        navigation=navigation,
        sources=sources,
        end_time=150,
    )


def crowd(count, area, journey):
    return Source(area=area, count=count, journey=journey, population="laboratory")


def passages(scenario, y=0.1):
    """Of each who crossed that line: the time, the x, and whether northward. Also the run."""
    with Simulation(scenario, threads=1) as sim:
        tracks = [np.array([row[:2] for row in each]) for each in history(sim).values()]
    found = [
        (0.1 * step, track[step, 0], track[0, 1] < y)
        for track in tracks
        if (track[0, 1] < y) != (track[-1, 1] < y)
        for step in np.flatnonzero(np.diff(track[:, 1] < y))[-1:]
    ]
    return (*np.transpose(found), sim)


def test_a_crowd_spreads_over_the_doors_and_is_out_sooner():
    sources = [crowd(120, (0, -8, 5, -1), "north")]
    _, xs, _, nearest = passages(rooms(WEST, EAST, sources=sources, choose="nearest"))
    assert (xs < 5).all()
    _, xs, _, by_time = passages(rooms(WEST, EAST, sources=sources))
    assert 0.3 < (xs > 5).mean() < 0.5
    assert by_time.cleared < 0.75 * nearest.cleared


def test_without_a_queue_the_nearest_door_is_taken():
    _, xs, _, _ = passages(rooms(WEST, EAST, sources=[crowd(4, (0, -8, 5, -1), "north")]))
    assert (xs < 5).all()


def test_a_door_with_a_low_flow_is_left_to_few():
    sources = [crowd(60, (0, -8, 5, -1), "north")]
    _, xs, _, _ = passages(rooms(replace(WEST, flow=0.3), EAST, sources=sources))
    assert 3 <= (xs < 5).sum() <= 15  # about 0.3 / (0.3 + 1.9) of them


@pytest.mark.parametrize("line", [WEST.line.points, WEST.line.points[::-1]])
def test_a_one_way_door_is_passed_from_its_side_only(line):
    door = replace(WEST, line=line, only_from=(5, -3))
    sources = [crowd(15, (0, -8, 4, -1), "north"), crowd(15, (0, 1, 4, 6), "south")]
    _, xs, northward, sim = passages(rooms(door, sources=sources))
    assert sim.cleared is not None
    assert ((xs < 5) == northward).all()


def test_nobody_is_shoved_back_through_a_one_way_door():
    shoved = walker((1.5, 0.15), velocity=(0, -1.8), radius=0.2)
    for only_from, is_through in ((5, 3), True), ((5, -3), False):
        with Simulation(rooms(replace(WEST, only_from=only_from), agents=[shoved])) as sim:
            sim.step(5)
            assert (sim.agents.positions[0, 1] < 0.1) == is_through


def test_those_on_one_side_go_first():
    shut = replace(EAST, open=False)
    sources = [crowd(20, (0, -4, 4, -1), "north"), crowd(20, (0, 1, 4, 4), "south")]
    for y, is_northward in (-3, True), (3, False):
        door = replace(WEST, first_from=(5, y))
        times, _, northward, sim = passages(rooms(door, shut, sources=sources))
        assert sim.cleared is not None
        assert times[northward == is_northward].max() < times[northward != is_northward].min()


def test_first_from_at_a_door_that_divides_nothing_gets_a_warning():
    with pytest.warns(SimulationWarning, match="first_from has no effect at door west"):
        Simulation(rooms(replace(WEST, first_from=(5, 3)), agents=[walker((5, 5))])).close()


def test_a_side_must_be_a_side():
    with pytest.raises(InputError, match="only_from is in line with it"):
        replace(WEST, only_from=(7, 0.1))


@needs_shared
def test_a_train_empties_by_both_doors_and_fills_again():
    _, xs, boards, _ = passages(load_scenario(SHARED / "faults/buildings/train.xml"), y=5.1)
    alights = boards == 0
    assert alights.sum() == 60
    for door in xs < 20, xs > 20:
        assert (door & alights).sum() >= 12
    assert boards.sum() >= 25
