"""`pedestrian` at doors, outside the cases that `validate` holds."""

from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import (
    InputError,
    Simulation,
    SimulationWarning,
    load_policy,
    load_scenario,
    with_settings,
)
from ecs_umans.costs import TimeGap, Walking
from ecs_umans.navigation import Navigation, Source
from ecs_umans.validation.counterflow import both_ways
from ecs_umans.validation.layouts import crowd, opening
from ecs_umans.validation.paths import steady_flow

from support import floor_of, paths_of, scene, walker

ROOM = -5, -10, 5, 0


def flow_at(width, seeds=2, **traits):
    room = opening(width, 0.2, (10, 10), crowd(120, ROOM, **traits))
    return np.mean([steady_flow(paths_of(room, s).crossing_times(1, 0)) for s in range(seeds)])


@pytest.mark.parametrize("width", [0.8, 1.2, 1.6, 2.0])
def test_a_thin_door_passes_what_laboratories_measure(width):
    """They give 1.8 people for each metre and second at narrow doors, and 2.4 at wide ones."""
    assert 1.6 <= flow_at(width) / width <= 2.5


@pytest.mark.parametrize("width", [0.5, 1.0, 2.0])
def test_the_radius_that_release_1_advised_gives_the_same_flow(width):
    assert flow_at(width, radius=0.1) == pytest.approx(flow_at(width), rel=0.15)


def test_the_default_radius_gets_a_warning_with_the_cure():
    unsized = Source(area=ROOM, count=5, journey="north")
    queue = [walker((0, y), (5, y)) for y in range(10)]
    listed = scene(*queue, policy="pedestrian", obstacles=[[(2, -3), (3, -3), (3, -2)]])
    for scenario in opening(1, 0.2, (10, 10), unsized), listed:
        (warning,) = scenario.warnings
        assert 'population="adults"' in warning
    assert opening(1, 0.2, (10, 10), replace(unsized, radius=0.24)).warnings == []


@pytest.mark.parametrize(("step", "warnings"), [(0.02, 1), (0.05, 0), (0.2, 0), (0.5, 1)])
def test_a_step_that_changes_the_flow_gets_a_warning(step, warnings):
    room = replace(opening(1, 0.2, (10, 10), crowd(5, ROOM)), delta_time=step)
    assert ["delta_time" in each for each in room.warnings] == [True] * warnings


@pytest.mark.parametrize("seed", range(5, 8))
def test_counterflow_does_not_lock_a_narrow_door(seed):
    assert paths_of(both_ways(0.8), seed).last_time < 150


@pytest.mark.parametrize("width", [0.77, 0.8, 0.85])
def test_wheelchairs_pass_any_door_that_routing_accepts(width):
    people = crowd(5, ROOM, population="wheelchair"), crowd(30, ROOM)
    assert paths_of(opening(width, 0.2, (10, 10), *people)).everyone_left


def test_a_door_that_is_too_narrow_for_a_wheelchair_is_refused():
    with pytest.raises(InputError, match=r"cannot reach the place north \(radius 0.38"):
        Simulation(opening(0.7, 0.2, (10, 10), crowd(5, ROOM, population="wheelchair")))


def test_people_turn_to_pass_a_gap_as_wide_as_their_shoulders():
    assert paths_of(opening(0.4, 0.2, (10, 10), crowd(30, ROOM))).last_time < 60


@pytest.mark.parametrize("radius", [0.1, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_a_walker_goes_round_bystanders(radius, seed):
    bystanders = [walker((7, y), radius=radius) for y in (0.25, 0.55, 0.85)]
    hurried = walker((1, 0.3), (13, 0.3), radius=radius, remove_at_goal=True)
    corridor = floor_of((0, 0, 14, 3))
    scenario = scene(
        hurried, *bystanders, policy="pedestrian", obstacles=corridor, navigation=Navigation()
    )
    with Simulation(scenario, seed=seed) as sim:
        sim.run(until=12)
        np.testing.assert_array_equal(sim.agents.positions, [each.position for each in bystanders])


@pytest.mark.parametrize("radius", [0.1, 0.2])
def test_a_source_fills_a_landing_no_denser_than_people_stand(radius):
    landing = opening(1, 9, (2, 3), crowd(150, (-1, -3, 1, 0), radius=radius), exit_at=0.5)
    paths = paths_of(landing)
    assert paths.everyone_left
    assert paths.inside((-1, -3, 1, 0)).sum(axis=1).max() / 6 <= 7.5


@pytest.mark.parametrize("path", ["policy.TimeGap.timeGap", "policy.0.timegap.time_gap"])
def test_a_path_of_release_1_gets_the_model_of_release_1(path):
    scenario = with_settings(load_scenario("office"), {path: 0.5})
    assert scenario.policies == (
        replace(load_policy("TimeGap"), cost_functions=[TimeGap(time_gap=0.5)]),
    )
    with pytest.warns(SimulationWarning, match="in place of pedestrian's Walking"):
        Simulation(scenario).close()
    assert load_policy("pedestrian").cost_functions == (Walking(),)
